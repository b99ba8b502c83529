#include "render/fact_rows.h"

#include "render/wording.h"

namespace ortvet {
namespace {

std::string limits_text(std::string_view verb, std::optional<int> ir, std::optional<int> opset) {
  return ir && opset ? fmt::format("{} IR {} and opset {}", verb, *ir, *opset) : "";
}

std::string file_size_text(std::int64_t bytes) {
  if (bytes < 1024) return counted(static_cast<std::size_t>(bytes), "byte");
  double size = static_cast<double>(bytes) / 1024;
  std::string_view units = "KMGT";
  for (; size >= 1024 && units.size() > 1; units.remove_prefix(1)) size /= 1024;
  return fmt::format("{:.1f} {}iB", size, units.front());
}

FactRow list_row(std::string label, Strings items, std::string phrase) {
  return {.label = std::move(label), .items = std::move(items), .phrase = std::move(phrase)};
}

std::string python_text(const PythonSummary& python, const HostSummary& host) {
  const bool can_emulate = host.system.os != "linux" && !host.is_target_platform;
  return listed({host.is_target_platform ? "" : python.version, python.manager, python.wheel_tag,
                 python.emulated ? "emulated"
                 : can_emulate   ? "native"
                                 : ""});
}

std::string loader_text(const Library& library, const std::string& path, const System& system) {
  return fmt::format("a program that asks for {}, and has no {}, gets {}", library.soname,
                     system.is_windows() ? "copy next to it" : "RPATH",
                     library.loader_picks == path ? "this file" : library.loader_picks.value_or("nothing"));
}

FactRows runtime_rows(const RuntimeSummary& runtime) {
  const std::string limits = limits_text("reads up to", runtime.max_ir_version, runtime.max_opset);
  return {fact_row("Runtime", listed({runtime.title(), limits})),
          fact_row("Features", listed({runtime.training == true ? "training" : "",
                                       runtime.dlpack == true ? "DLPack" : ""}))};
}

std::string project_text(const ProjectSummary& project) {
  return listed({project.directory, project.manager == ProjectManager::pip ? "" : project.manager.text,
                 project.manifest_file.value_or(""), project.lock_file.value_or(""),
                 project.has_environment ? "" : "no environment yet"});
}

FactLines application_lines(const ApplicationSummary& application) {
  FactLines lines;
  if (const auto& launcher = application.launcher) {
    const std::string text =
        listed({launcher->version, launcher->path.value_or(application.packaging == Packaging::pyinstaller
                                                               ? "bundled by PyInstaller"
                                                               : "not found")});
    lines.push_back({lower(launcher->name), {fact_row(launcher->name, text)}});
  }
  Strings titles;
  for (const RuntimeCopy& copy : application.copies)
    titles.push_back(copy.title() + (copy.declared_in || copy.required_by.empty()
                                         ? ""
                                         : fmt::format(" (for {})", listed(copy.required_by))));
  if (titles.size() > 1 || (titles.size() == 1 && titles.front() != application.copies.front().title()))
    lines.push_back({"packages", {list_row("Packages", titles, listed(titles))}});
  lines.push_back({"library", {fact_row("Library", application.library.value_or(""))}});
  return lines;
}

FactRows context_rows(const Context& context) {
  Strings variables;
  Strings unusual;
  for (const auto& [name, value] : context.env) {
    variables.push_back(fmt::format("{}={}", name, value));
    if (name != "ORT_DISABLE_TELEMETRY") unusual.push_back(variables.back());
  }
  return {fact_row("Run as", context.user.empty() ? "" : fmt::format("{}, in {}", context.user, context.cwd)),
          list_row("Variables", variables, listed(unusual)),
          fact_row("Checked", context.preload_dlls ? "after preload_dlls()" : "")};
}

}  // namespace

std::string FactLine::text() const {
  Strings phrases;
  for (const FactRow& row : rows) {
    if (!row.phrase.empty()) phrases.push_back(row.phrase);
  }
  return join(phrases, separator);
}

FactRows rows_of(const FactLines& lines) {
  FactRows rows;
  for (const FactLine& line : lines) {
    for (const FactRow& row : line.rows) {
      const bool names_something = (row.tone == FactTone::strong && !row.label.empty()) || !row.path.empty();
      if (names_something || !row.value.empty() || !row.items.empty()) rows.push_back(row);
    }
  }
  return rows;
}

FactRow fact_row(std::string label, std::string value, std::string_view prefix, std::string_view suffix) {
  std::string phrase = value.empty() ? "" : fmt::format("{}{}{}", prefix, value, suffix);
  return {.label = std::move(label), .value = std::move(value), .phrase = std::move(phrase)};
}

FactLines model_facts(const ModelSummary& model) {
  if (model.ort_format_version)
    return {{"format", {fact_row("Format", fmt::format("ORT format {}", *model.ort_format_version))}}};
  Strings versions{fmt::format("IR {}", model.ir_version)};
  Strings operators;
  for (const auto& [domain, names] : model.operators) {
    for (const std::string& name : names)
      operators.push_back(domain == "ai.onnx" ? name : fmt::format("{}.{}", domain, name));
    if (model.opsets.contains(domain))
      versions.push_back(fmt::format("{} opset {}", domain, model.opsets.at(domain)));
  }
  const Strings& files = model.external_files;
  return {{"format", {fact_row("Format", listed(versions)), detail_row("Size", file_size_text(model.size))}},
          {"uses",
           {list_row("Operators", operators, counted(operators.size(), "operator")),
            list_row("Data types", model.data_types, join(model.data_types, " ")),
            list_row("External files", files, files.empty() ? "" : counted(files.size(), "external file"))},
           "; "}};
}

FactLines environment_facts(const EnvironmentVerdict& environment, const HostSummary& host, bool verbose) {
  FactLines lines{{"chosen", {fact_row("Chosen", choice_text(environment))}}};
  if (const auto& project = environment.project)
    lines.push_back({"project", {fact_row("Project", project_text(*project))}});
  if (const auto& python = environment.python)
    lines.push_back({"python", {fact_row("Python", python_text(*python, host))}});
  if (environment.application)
    std::ranges::move(application_lines(*environment.application), std::back_inserter(lines));
  if (const auto& library = environment.library; library && (verbose || environment.status != Status::ok))
    lines.push_back({"loader", {fact_row("Loader", loader_text(*library, environment.path, host.system))}});
  if (const auto& runtime = environment.runtime) {
    lines.push_back({"runtime", runtime_rows(*runtime)});
    if (const auto& loaded = runtime->vc_runtime)
      lines.push_back({"c++ runtime", {fact_row("C++ runtime", listed({loaded->version, loaded->path}))}});
  } else {
    lines.push_back({"runtime", {detail_row("Runtime", "no ONNX Runtime")}});
  }
  if (const auto& onnx = environment.onnx) {
    const std::string limits = limits_text("writes", onnx->ir_version, onnx->opset);
    lines.push_back({"onnx", {fact_row("onnx", listed({onnx->version, limits}))}});
  }
  lines.push_back({"providers", {text_only(provider_list(environment, verbose))}});
  const Strings& denied = environment.denied_devices;
  lines.push_back({"may not use", {list_row("May not use", denied, listed(denied))}});
  lines.push_back({"run as", context_rows(environment.context)});
  return lines;
}

}  // namespace ortvet
