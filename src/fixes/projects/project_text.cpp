#include "fixes/projects/project_text.h"

#include <array>

#include "fixes/solution_text.h"
#include "fixes/stub_wheel.h"
#include "formats/java/build_edit.h"

namespace ortvet {
namespace {

/// The common platforms on which a release has no wheel for this Python version.
Strings platforms_without_wheel(const Inventory& inventory, const PackageVersion& runtime) {
  constexpr std::array<std::pair<const char*, const char*>, 4> kPlatforms{
      {{"manylinux_2_39_x86_64", "Linux on x86-64"},
       {"manylinux_2_39_aarch64", "Linux on ARM"},
       {"win_amd64", "Windows"},
       {"macosx_15_0_arm64", "macOS"}}};
  const std::string& python = inventory.view().python().version;
  const Release* release =
      find_by(inventory.view().knowledge.wheels().of(runtime.name), &Release::version, runtime.version.str());
  Strings names;
  for (const auto& [platform, name] : kPlatforms) {
    if (release != nullptr &&
        !release->has_wheel(WheelTag::of_cpython(version_or_zero(python).series(), platform), python))
      names.emplace_back(name);
  }
  return names;
}

bool only_gets_a_bound(const RequirementChange& change) {
  const Requirement before = Requirement::parse(change.declared->text).value_or(Requirement{});
  const Requirement after = Requirement::parse(change.text).value_or(Requirement{});
  return before.name == after.name && before.specifier.empty() && !after.specifier.empty();
}

Strings describe_requirements(const ProjectChanges& changes) {
  Strings parts;
  for (const RequirementChange& change : changes.requirements) {
    const DeclaredRequirement* declared = change.declared;
    if (declared == nullptr || only_gets_a_bound(change)) {
      parts.push_back("require " + change.text);
    } else if (change.text.empty()) {
      parts.push_back("remove " + declared->text);
    } else if (change.text != declared->text) {
      parts.push_back(fmt::format("change {} to {}", declared->text, change.text));
    }
  }
  for (const Exclusion& exclusion : changes.kept_out) {
    parts.push_back(fmt::format("keep {} out{}", exclusion.name,
                                exclusion.required_by.empty()
                                    ? ""
                                    : ", although it is required by " + prose_list(exclusion.required_by)));
  }
  if (changes.let_in) parts.insert(parts.begin(), "allow " + changes.let_in->name + " again");
  return parts;
}

Strings diff_lines(const EditToml& edit) {
  const auto entry = [&](const std::string& value) { return edit.key + " = " + value; };
  Strings lines{fmt::format("@@ [{}] @@", join(edit.table, "."))};
  if (edit.action == EditToml::Action::erase) {
    lines.push_back("-" + entry("..."));
  } else if (edit.action == EditToml::Action::remove) {
    lines.insert(lines.end(), {"-" + entry("[..., \"" + edit.value + "\"]"), "+" + entry("[...]")});
  } else if (edit.action == EditToml::Action::append) {
    if (!edit.before.empty()) lines.push_back("-" + entry("[" + edit.before + "]"));
    lines.push_back("+" + entry("[" + edit.before + (edit.before.empty() ? "" : ", ") + edit.value + "]"));
  } else {
    if (!edit.before.empty()) lines.push_back("-" + entry(edit.before));
    lines.push_back("+" + entry(edit.value));
  }
  return lines;
}

Strings diff_lines(const EditJavaDependency& edit) {
  const bool excludes = edit.action == EditJavaDependency::Action::exclude;
  Strings lines{!excludes ? "@@ dependencies @@"
                : edit.is_for_maven()
                    ? fmt::format("@@ <exclusions> of the dependency {} @@", edit.brought_by)
                    : "@@ end of the file @@"};
  const Strings before = edit.old_version.empty() ? Strings() : declaration_lines(edit, edit.old_version);
  const Strings after =
      edit.action == EditJavaDependency::Action::remove ? Strings() : declaration_lines(edit, edit.version);
  for (std::size_t i = 0; i < std::max(before.size(), after.size()); ++i) {
    const bool is_kept = i < before.size() && i < after.size() && before[i] == after[i];
    if (i < before.size()) lines.push_back((is_kept ? " " : "-") + before[i]);
    if (i < after.size() && !is_kept) lines.push_back("+" + after[i]);
  }
  return lines;
}

Strings diff_lines(const EditRequirement& edit) {
  const bool is_pips_in_conda = !edit.conda && (edit.file.ends_with(".yml") || edit.file.ends_with(".yaml"));
  Strings lines{edit.line > 0      ? fmt::format("@@ line {} @@", edit.line)
                : is_pips_in_conda ? "@@ dependencies, under pip @@"
                                   : "@@ dependencies @@"};
  if (!edit.before.empty()) lines.push_back("-" + edit.before);
  if (!edit.after.empty())
    lines.push_back("+" + edit.after + (edit.marker.empty() ? "" : " ; " + edit.marker));
  return lines;
}

}  // namespace

std::string describe_project_changes(const Inventory& inventory, const Project& project,
                                     const ManagerTraits& traits, const ProjectChanges& changes,
                                     const Solution& solution) {
  const bool changes_environment = traits.has_commands && !solution.changes.empty();
  const std::string manifest = project.manifest_file.value_or("");
  Strings sentences;
  if (changes_environment) sentences.push_back(describe_changes(solution));
  if (const Strings parts = describe_requirements(changes); parts.empty()) {
    sentences.push_back(
        fmt::format("Update {}, which does not match {}.", project.lock_file.value_or("the lock"), manifest));
  } else {
    sentences.push_back(fmt::format("{} {}: {}.",
                                    solution.changes.empty() ? "Edit" : "To make the fix last, edit",
                                    manifest, prose_list(parts)));
  }
  if (changes.python)
    sentences.push_back(fmt::format("The project then needs Python {} or later.", changes.python->str()));
  if (traits.needs_stub && !changes.kept_out.empty())
    sentences.push_back(
        fmt::format("A stub wheel with no files takes that package's place, so commit the directory {} too.",
                    kStubDirectory));
  const PackageVersion* runtime = runtime_after(inventory, solution);
  if (changes.new_runtime == ProjectChanges::NewRuntime::here) {
    sentences.emplace_back("Other platforms keep their runtime.");
  } else if (changes.new_runtime == ProjectChanges::NewRuntime::everywhere && runtime != nullptr) {
    if (const Strings lacking = platforms_without_wheel(inventory, *runtime); !lacking.empty())
      sentences.push_back(fmt::format("{} has no wheel for {}, so the project will not install there.",
                                      runtime->name, prose_list(lacking, "or")));
  }
  if (changes_environment) std::ranges::copy(describe_cautions(solution), std::back_inserter(sentences));
  return join(sentences, " ");
}

std::optional<std::string> diff_of(const Operations& operations) {
  Strings lines;
  std::string file;
  std::string header;
  const auto add = [&](const auto* edit) {
    if (edit == nullptr) return;
    if (std::exchange(file, edit->file) != edit->file)
      lines.insert(lines.end(), {"--- " + file, "+++ " + file});
    Strings hunk = diff_lines(*edit);
    if (std::exchange(header, hunk.front()) == hunk.front()) hunk.erase(hunk.begin());
    std::ranges::copy(hunk, std::back_inserter(lines));
  };
  for (const Operation& operation : operations) {
    add(std::get_if<EditToml>(&operation));
    add(std::get_if<EditRequirement>(&operation));
    add(std::get_if<EditJavaDependency>(&operation));
  }
  return lines.empty() ? std::nullopt : std::optional(join(lines, "\n"));
}

}  // namespace ortvet
