#include "events/policies.h"

#include <spdlog/spdlog.h>

#include "core/hash.h"
#include "core/json_codec.h"
#include "events/question_fault.h"
#include "formats/project/lock.h"
#include "platform/files.h"

namespace ortvet {
namespace {

/// Of what the checks see, so that it is the same on hubs that each have a copy of the files.
std::string hash_of_files(const Goal& goal) {
  std::string text;
  for (const Model& model : goal.models) {
    text += fmt::format("{} {} {}\n", model.size, model.ir_version, dump_json(encode(model.opsets)));
    for (const OperatorUse& use : model.operators) text += use.name + " ";
  }
  for (const InstallCommand& command : goal.install.value_or(InstallRequest{}).commands) {
    for (const RequirementLine& line : command.lines) text += line.text + "\n";
    if (command.lock == nullptr) continue;
    for (const LockedPackage& package : command.lock->packages)
      text += fmt::format("{} {}\n", package.name, package.version);
  }
  return sha256_hex(text);
}

}  // namespace

Policy Policies::read(const std::string& name) const {
  Policy policy{name, name.empty() ? GoalOptions{} : with_profile({}, name, profiles_).value_or({})};
  policy.labels = parse_labels(policy.words.labels).value_or({});
  const auto note = [&](const std::string& path) {
    policy.files.try_emplace(path, file_info(path).value_or({}));
  };
  std::ranges::for_each(policy.words.model_paths(), note);
  std::ranges::for_each(policy.words.requirements, note);
  policy.parts = read_goal_parts(policy.words, knowledge_, host_, TypedFiles::read);
  if (policy.parts) {
    for (const Model& model : policy.parts->models) {
      note(model.name);
      for (const auto& [location, file] : model.external_files)
        note(path_in(parent_of(model.name), location));
    }
    policy.fault = fault_in_question(*policy.parts, knowledge_);
    policy.hashes = {sha256_hex(dump_json(encode(policy.words))), hash_of_files(*policy.parts)};
  }
  if (!policy.can_be_judged())
    spdlog::warn("the profile {} raises no events for now: {}", name,
                 printable(policy.fault ? policy.fault->title : policy.parts.error().message));
  return policy;
}

std::shared_ptr<const Policy> Policies::up_to_date(const std::string& name) {
  const auto has_changed = [](const auto& file) { return file_info(file.first).value_or({}) != file.second; };
  const std::scoped_lock lock(mutex_);
  auto& policy = read_[name];
  if (policy == nullptr || std::ranges::any_of(policy->files, has_changed))
    policy = std::make_shared<const Policy>(read(name));
  return policy;
}

Policies::List Policies::current() {
  List all{up_to_date("")};
  for (const auto& [name, words] : profiles_) all.push_back(up_to_date(name));
  return all;
}

std::shared_ptr<const Policy> Policies::find(const std::string& name) {
  return profiles_.contains(name) ? up_to_date(name) : nullptr;
}

}  // namespace ortvet
