#include "checks/packages/install_prediction.h"

#include <set>
#include <span>

#include "checks/packages/missing_wheel.h"
#include "checks/packages/unjudged.h"
#include "packages/app_solver.h"

namespace ortvet {
namespace {

InstallVerdict verdict_on(std::string requirement, const Candidate& candidate) {
  InstallVerdict verdict{std::move(requirement),
                         candidate.release == nullptr                  ? InstallState::installed
                         : candidate.compiled || candidate.pure_source ? InstallState::source
                                                                       : InstallState::wheel,
                         candidate.version->str()};
  verdict.pure_source = candidate.pure_source;
  if (candidate.pure_source) verdict.reason = "it is pure Python, so pip builds it without a compiler";
  return verdict;
}

bool has_extra(const Candidate& candidate, const std::string& extra) {
  const auto is_for_extra = [&](const std::string& text) {
    return contains(text, "extra == '" + extra + "'");
  };
  return candidate.release != nullptr && std::ranges::any_of(candidate.release->requirements, is_for_extra);
}

class InstallPredictor {
 public:
  explicit InstallPredictor(const Inventory& inventory)
      : inventory_(inventory),
        context_(inventory.view()),
        knowledge_(context_.knowledge),
        tag_(inventory.wheel_tag().value_or(WheelTag{})),
        simulator_(inventory) {}

  InstallPrediction run(const InstallRequest& request) {
    for (const InstallCommand& command : request.commands) {
      command_ = &command;
      first_verdict_ = prediction_.verdicts.size();
      if (auto verdict = verdict_on_interpreter(command, context_)) prediction_.verdicts.push_back(*verdict);
      if (command.uninstalls) {
        uninstall();
      } else {
        install();
      }
    }
    return prediction_;
  }

 private:
  void install() {
    constraints_ = constraints();
    std::ranges::copy(constraints_, std::back_inserter(prediction_.constraints));
    simulator_.begin(*command_, constraints_);
    note_other_sources();
    for (const RequirementLine& entry : command_->lines) {
      if (entry.kind != RequirementLine::Kind::constraint) prediction_.verdicts.push_back(judge(entry));
    }
    std::set<std::string> listed;
    for (const InstallVerdict& verdict : prediction_.verdicts) listed.insert(verdict.requirement);
    for (const InstallVerdict& verdict : std::exchange(lacking_, {})) {
      if (listed.insert(verdict.requirement).second) prediction_.verdicts.push_back(verdict);
    }
    resolve_together();
    unlisted_.clear();
    built_from_source_.clear();
    std::ranges::copy(std::exchange(requested_, {}), std::back_inserter(prediction_.requested));
  }

  /// An app gets the package that a file, a repository or another index has provided, whatever the tables
  /// list.
  void note_other_sources() {
    for (const RequirementLine& entry : command_->lines) {
      if (entry.kind > RequirementLine::Kind::other || !inventory_.applies({.marker = entry.marker}))
        continue;
      const auto file = WheelName::parse(entry.text);
      const std::string name =
          file ? file->package : Requirement::parse(entry.text).value_or(Requirement{}).name;
      if (entry.kind == RequirementLine::Kind::requirement) {
        from_elsewhere_.erase(name);
      } else if (entry.kind != RequirementLine::Kind::constraint) {
        from_elsewhere_.insert(name);
      }
    }
    for (const std::string& name : from_elsewhere_) simulator_.stop_following(name);
  }

  void uninstall() {
    for (const RequirementLine& entry : command_->lines) {
      const auto requirement =
          entry.kind == RequirementLine::Kind::requirement ? Requirement::parse(entry.text) : std::nullopt;
      if (!requirement) {
        prediction_.verdicts.push_back(verdict_on_unjudged(entry));
        continue;
      }
      const std::string& name = requirement->name;
      simulator_.note_uninstalled(name);
      from_elsewhere_.erase(name);
      const bool arrived = std::erase_if(prediction_.installs, [&](const PlannedInstall& one) {
                             return one.package_version.name == name;
                           }) > 0;
      if (arrived) supersede(name, nullptr);
      if (!arrived && context_.environment.package(name) == nullptr) continue;
      add_once(prediction_.removed, name);
      for (PlannedInstall& planned : prediction_.installs)
        planned.files_deleted =
            planned.files_deleted || (planned.slot == kRuntime && inventory_.slot_of(name) == kRuntime);
    }
  }

  /// This command moves a package to another release, or removes it, whatever the earlier ones asked for.
  void supersede(const std::string& name, const Version* version) {
    std::erase_if(prediction_.requested, [&](const RequestedPackage& requested) {
      return requested.requirement.name == name && requested.lacking.empty() &&
             (version == nullptr || !requested.requirement.specifier.allows(*version));
    });
    for (InstallVerdict& verdict : std::span(prediction_.verdicts).first(first_verdict_)) {
      if (verdict.version && package_of(verdict) == name)
        verdict.reason =
            "a later command " + (version == nullptr ? "uninstalls it" : "installs " + version->str());
    }
  }

  static std::string package_of(const InstallVerdict& verdict) {
    return text_after(verdict.requirement, "", "[<>=!~");
  }

  std::vector<Requirement> constraints() const {
    std::vector<Requirement> found;
    for (const RequirementLine& entry : command_->lines) {
      const auto requirement =
          entry.kind == RequirementLine::Kind::constraint ? Requirement::parse(entry.text) : std::nullopt;
      if (requirement && inventory_.applies({.marker = entry.marker})) found.push_back(*requirement);
    }
    return found;
  }

  InstallVerdict judge(const RequirementLine& entry) {
    if (!inventory_.applies({.marker = entry.marker}))
      return {entry.text, InstallState::skipped, {}, "only where " + entry.marker};
    if (const auto file =
            entry.kind == RequirementLine::Kind::wheel_file ? WheelName::parse(entry.text) : std::nullopt)
      return judge_file(entry.text, *file);
    const auto typed =
        entry.kind == RequirementLine::Kind::requirement ? Requirement::parse(entry.text) : std::nullopt;
    if (!typed) return verdict_on_unjudged(entry);
    const auto requirement = simulator_.overridden(*typed);
    if (!requirement)
      return {entry.text, InstallState::skipped, {}, "an override or an exclusion keeps it out"};
    if (simulator_.follows(requirement->name)) return judge_listed(*requirement, entry.origin);
    unlisted_.push_back({*requirement, entry.origin});
    if (!knowledge_.wheels_of(requirement->name).of(requirement->name).empty())
      return verdict_on_unjudged({RequirementLine::Kind::other, entry.text});
    return verdict_on_unknown_package(entry.text, requirement->name, knowledge_.wheels());
  }

  InstallVerdict judge_file(const std::string& name, const WheelName& file) {
    const bool fits = std::ranges::any_of(file.tags, [&](const WheelTag& tag) { return tag_.accepts(tag); });
    if (fits) {
      prediction_.wheel_files.push_back(file);
      InstallVerdict verdict{name, InstallState::wheel, file.version, "only its tags were checked"};
      verdict.unexamined = !is_runtime_wheel(file, knowledge_);
      return verdict;
    }
    prediction_.wrong_wheels.push_back(name);
    return {name, InstallState::none, {}, "its tags do not fit this Python"};
  }

  InstallVerdict judge_listed(const Requirement& requirement, const std::string& origin) {
    const std::string& name = requirement.name;
    const std::vector<Candidate>& candidates = simulator_.candidates({requirement});
    InstallVerdict verdict = candidates.empty() ? InstallVerdict{requirement.str(), InstallState::none}
                                                : verdict_on(requirement.str(), candidates.front());
    const Version newest = version_or_zero(knowledge_.wheels_of(name).of(name).back().version);
    const std::string likely = verdict.version.value_or(requirement.specifier.pin().value_or(newest).str());
    RequestedPackage requested{requirement, origin, verdict.state,
                               knowledge_.distribution(name, likely) != nullptr ? kRuntime : name};
    requested.reinstalled = covers_package(command_->reinstalled, name);
    requested.is_in_apps_table = knowledge_.app_package(name) != nullptr;
    if (candidates.empty() || candidates.front().compiled) {
      if (candidates.empty()) requested.lacking = name;
      if (const std::string doubt = why_a_wheel_may_exist(inventory_, *command_, requirement); !doubt.empty())
        return leave_open(requested, doubt);
      Requirement compiled = requirement;
      if (verdict.version)
        compiled.specifier = Specifier::parse("==" + *verdict.version).value_or(Specifier());
      verdict.reason = requested.reason = why_no_wheel(inventory_, compiled);
    }
    if (verdict.pure_source) {
      // A fix installs only wheels, so it leaves this package to the user, like one that ortvet does not
      // know.
      built_from_source_.push_back(std::move(requested));
    } else if (candidates.empty() || note_dependencies(requested, verdict)) {
      requested_.push_back(std::move(requested));
    } else if (command_->other_sources) {
      prediction_.left_to_other_source.push_back(std::move(requested));
    }
    return verdict;
  }

  /// For a requirement that a release which the tables do not list may meet.
  InstallVerdict leave_open(const RequestedPackage& requested, const std::string& doubt) {
    const Requirement& requirement = requested.requirement;
    unlisted_.push_back(requested);
    const AppPackage* package = knowledge_.app_package(requirement.name);
    const bool is_local = !requirement.specifier.pin().value_or(Version{}).local.empty();
    const bool has_advice = command_->other_sources && !is_local && (package == nullptr || package->app);
    if (has_advice) prediction_.left_to_other_source.push_back(requested);
    // Some package of a long list is always newer than the tables. That is like a package that they lack.
    InstallVerdict verdict{requirement.str(), InstallState::unknown, {}, doubt};
    verdict.unexamined = package != nullptr && !has_advice;
    if (verdict.unexamined) verdict.state = InstallState::not_judged;
    return verdict;
  }

  /// False if the package cannot be judged, because the tables cannot judge one of its dependencies.
  bool note_dependencies(RequestedPackage& requested, InstallVerdict& verdict) {
    const Resolution alone = simulator_.resolve({requested.requirement});
    const bool is_app = requested.is_in_apps_table;
    if (is_app) requested.runtimes = runtimes_in(alone, knowledge_);
    if (alone.unmet.empty()) return true;
    const Dependency& dependency = alone.unmet.back();
    const Requirement& needed = dependency.requirement;
    const bool constrained = find_by(constraints_, &Requirement::name, needed.name) != nullptr;
    // This case is a conflict, which shows when all requirements are resolved together.
    if (constrained || !simulator_.follows(needed.name) || !simulator_.candidates(dependency).empty())
      return true;
    const std::string doubt = why_a_wheel_may_exist(inventory_, *command_, needed);
    const std::string reason = doubt.empty() ? why_no_wheel(inventory_, needed) : doubt;
    verdict.reason = "but it needs " + needed.str();
    lacking_.push_back({needed.str(),
                        doubt.empty() ? InstallState::none : InstallState::unknown,
                        {},
                        reason,
                        dependency.by});
    requested.lacking = needed.name;
    const bool is_direct = dependency.owner == requested.requirement.name;
    requested.reason =
        fmt::format("{}{}: {}", needed.str(), is_direct ? "" : ", for " + dependency.by, reason);
    if (is_app && inventory_.slot_of(needed.name) == kRuntime) requested.runtimes = {needed.name};
    return doubt.empty();
  }

  void resolve_together() {
    std::vector<Requirement> requirements;
    std::map<std::string, std::string> labels;
    const auto add = [&](const RequestedPackage& requested) {
      if (labels.emplace(requested.requirement.str(), requested.label()).second)
        requirements.push_back(requested.requirement);
    };
    for (const RequestedPackage& requested : requested_) {
      if (requested.lacking.empty()) add(requested);
    }
    std::ranges::for_each(built_from_source_, add);
    const bool has_apps = std::ranges::any_of(requested_, &RequestedPackage::is_in_apps_table);
    std::set<std::string> judged;
    for (const Requirement& requirement : requirements) judged.insert(requirement.name);
    for (const RequestedPackage& requested : unlisted_) {
      if (judged.contains(requested.requirement.name)) continue;
      add(requested);
      // A fix must not choose an app that this bound rules out.
      if (has_apps && requested.slot.empty() && !requested.requirement.specifier.empty())
        prediction_.constraints.push_back({requested.requirement.name, requested.requirement.specifier});
      simulator_.stop_following(requested.requirement.name);
      from_elsewhere_.insert(requested.requirement.name);
    }
    const Resolution resolution = simulator_.resolve(requirements);
    prediction_.gave_up = prediction_.gave_up || resolution.gave_up;
    if (resolution.gave_up) return;
    if (!resolution.unmet.empty()) {
      note_conflict(resolution, labels);
      return;
    }
    const auto reasons = reasons_for_older_apps(resolution, requirements, labels);
    note_unexamined(resolution);
    for (const auto& [name, candidate] : resolution.chosen) add_install(name, candidate, resolution);
    for (InstallVerdict& verdict : std::span(prediction_.verdicts).subspan(first_verdict_)) {
      const auto reason = reasons.find(package_of(verdict));
      if (reason != reasons.end() && verdict.version) verdict.reason = reason->second;
    }
    std::ranges::copy(bounds_of_apps(inventory_, resolution.dependencies),
                      std::back_inserter(prediction_.app_bounds));
  }

  Strings describe_unmet(const Resolution& resolution,
                         const std::map<std::string, std::string>& labels) const {
    Strings lines;
    for (const Dependency& dependency : resolution.unmet) {
      const std::string text = dependency.requirement.str();
      if (!dependency.by.empty()) lines.push_back(dependency.by + " needs " + text);
      if (dependency.by.empty() && labels.contains(text)) lines.push_back("you ask for " + labels.at(text));
    }
    const std::string& name = resolution.unmet.front().requirement.name;
    for (const Requirement& constraint : constraints_) {
      if (constraint.name == name) lines.push_back("a constraint says " + constraint.str());
    }
    return lines;
  }

  void note_conflict(const Resolution& resolution, const std::map<std::string, std::string>& labels) {
    const std::string& name = resolution.unmet.front().requirement.name;
    prediction_.conflicting.push_back(Subject::package(name));
    std::ranges::copy(describe_unmet(resolution, labels), std::back_inserter(prediction_.conflict));
    std::ranges::copy(resolution.blamed, std::back_inserter(prediction_.blamed));
    const bool is_constrained = find_by(constraints_, &Requirement::name, name) != nullptr;
    if (!is_constrained && simulator_.follows(name) && have_a_common_release(resolution.unmet, knowledge_))
      prediction_.conflict.push_back(
          fmt::format("no such release of {} can be installed for {}", name, python_and_platform(context_)));
    Strings others;
    for (const RequestedPackage& requested : requested_) {
      if (is_in(requested.requirement.name, resolution.blamed) && requested.requirement.name != name &&
          requested.is_in_apps_table && !requested.requirement.specifier.pin())
        add_once(others, requested.label());
    }
    if (!others.empty())
      prediction_.conflict.push_back("no other release of " + prose_list(others, "or") + " helps");
  }

  /// By name, for each requested app that does not get its newest release.
  std::map<std::string, std::string> reasons_for_older_apps(
      const Resolution& resolution, std::vector<Requirement> requirements,
      const std::map<std::string, std::string>& labels) {
    std::map<std::string, std::string> reasons;
    for (const RequestedPackage& requested : requested_) {
      const std::string& name = requested.requirement.name;
      const AppPackage* package = knowledge_.app_package(name);
      if (package == nullptr || !package->app || !requested.lacking.empty() || reasons.contains(name))
        continue;
      const Candidate first = simulator_.candidates({requested.requirement}).front();
      const Version& newest = *first.version;
      if (newest <= *resolution.chosen.at(name).version) continue;
      requirements.push_back({name, Specifier::parse("==" + newest.str()).value_or(Specifier())});
      const Resolution forced = simulator_.resolve(requirements);
      requirements.pop_back();
      if (forced.unmet.empty() || forced.unmet.front().requirement.name == name) continue;
      Strings lines = describe_unmet(forced, labels);
      if (lines.size() == 1) lines.front() += ", which cannot be installed here";
      reasons[name] = fmt::format("{} does not fit, because {}", newest.str(), prose_list(lines));
      const Candidate& chosen = resolution.chosen.at(name);
      for (const std::string& extra : requested.requirement.extras) {
        if (has_extra(first, extra) && chosen.release != nullptr && !has_extra(chosen, extra))
          prediction_.missing_extras.push_back(
              {requested.requirement, extra, *chosen.version, newest, reasons[name]});
      }
    }
    return reasons;
  }

  /// Lists what the chosen releases need that the tables do not have.
  void note_unexamined(const Resolution& resolution) {
    std::set<std::string> listed;
    for (const InstallVerdict& verdict : prediction_.verdicts) listed.insert(package_of(verdict));
    for (const Dependency& dependency : resolution.dependencies) {
      const Requirement& requirement = dependency.requirement;
      if (const AppPackage* package = knowledge_.app_package(requirement.name)) {
        for (const std::string& extra : requirement.extras) {
          const std::string text = fmt::format("{}[{}]", requirement.name, extra);
          if (!is_in(extra, package->extras) && !command_->no_deps && listed.insert(text).second)
            prediction_.verdicts.push_back(
                unexamined(text, "ortvet does not know this extra", dependency.by));
        }
      }
      if (simulator_.follows(requirement.name) || from_elsewhere_.contains(requirement.name)) continue;
      const auto installed = simulator_.installed(requirement.name);
      if (!(installed && requirement.specifier.allows(*installed->version)) &&
          listed.insert(requirement.name).second)
        prediction_.verdicts.push_back(
            unexamined(requirement.name, "ortvet does not know this package", dependency.by));
    }
  }

  void add_install(const std::string& name, const Candidate& candidate, const Resolution& resolution) {
    const auto first = std::ranges::find(resolution.dependencies, name, [](const Dependency& dependency) {
      return dependency.requirement.name;
    });
    const std::string version = candidate.version->str();
    // A requirement may get a different release when it is resolved together with the others.
    for (InstallVerdict& verdict : std::span(prediction_.verdicts).subspan(first_verdict_)) {
      if (verdict.version != version && verdict.version && package_of(verdict) == name)
        verdict = verdict_on(verdict.requirement, candidate);
    }
    if (candidate.release == nullptr) return;
    const auto earlier = std::ranges::find(
        prediction_.installs, name, [](const PlannedInstall& one) { return one.package_version.name; });
    if (earlier != prediction_.installs.end() && earlier->package_version.version == *candidate.version) {
      if (covers_package(command_->reinstalled, name)) earlier->files_deleted = false;
      return;
    }
    if (earlier != prediction_.installs.end()) prediction_.installs.erase(earlier);
    supersede(name, candidate.version);
    std::erase(prediction_.removed, name);
    simulator_.note_installed(name, candidate);
    const bool is_runtime = knowledge_.distribution(name, version) != nullptr;
    prediction_.installs.push_back({inventory_.version_of_release(name, *candidate.release),
                                    is_runtime ? kRuntime : name, candidate.compiled, first->by,
                                    command_->no_deps});
    PackageVersion& planned = prediction_.installs.back().package_version;
    const AppPackage* package = knowledge_.app_package(name);
    std::erase_if(planned.constraints, [&](const Constraint& constraint) {
      // Of two runtimes, the slot holds only one. They are a finding of their own.
      return !constraint.undeclared && (simulator_.is_overridden(constraint.name) ||
                                        (package != nullptr && constraint.slot == kRuntime &&
                                         runtimes_in(resolution, knowledge_).size() > 1));
    });
    if (!first->by.empty()) {
      InstallVerdict& verdict = prediction_.verdicts.emplace_back(verdict_on(name, candidate));
      verdict.needed_by = first->by;
      verdict.is_routine = package != nullptr && !package->app && verdict.state == InstallState::wheel;
    }
    const std::string feed = name == kCudaDistribution ? feed_for_another_cuda(planned.cuda) : "";
    for (InstallVerdict& verdict : std::span(prediction_.verdicts).subspan(first_verdict_)) {
      if (!verdict.version || package_of(verdict) != name) continue;
      if (candidate.release->unread && !command_->no_deps) {
        verdict.unexamined = true;
        verdict.is_routine = false;
        if (!verdict.reason) verdict.reason = "ortvet does not know what this release needs";
      }
      if (feed.empty()) continue;
      verdict.state = InstallState::unknown;
      verdict.reason = fmt::format(
          "the request names Microsoft's feed for CUDA {}, which was not checked; the package index has {} "
          "for "
          "CUDA {}",
          knowledge_.releases.cuda_feeds.at(feed), version, planned.cuda);
    }
    if (!feed.empty()) forget_cuda_build(planned);
  }

  /// Empty unless the command names a feed that has the GPU wheel for another CUDA than this one.
  std::string feed_for_another_cuda(int cuda) const {
    const auto& feeds = knowledge_.releases.cuda_feeds;
    for (const std::string& feed : command_->feeds) {
      if (cuda != 0 && feeds.contains(feed) && feeds.at(feed) != cuda) return feed;
    }
    return {};
  }

  static void forget_cuda_build(PackageVersion& runtime) {
    runtime.cuda = runtime.cudnn = 0;
    runtime.cuda_build.reset();
    runtime.gpu_misfit.reset();
  }

  const Inventory& inventory_;
  const EnvironmentView& context_;
  const Knowledge& knowledge_;
  WheelTag tag_;
  InstallPrediction prediction_;
  PipSimulator simulator_;
  /// The packages that do not come from the releases in the tables.
  std::set<std::string> from_elsewhere_;
  // The state of the command that is being predicted.
  const InstallCommand* command_ = nullptr;
  std::size_t first_verdict_ = 0;
  std::vector<Requirement> constraints_;
  std::vector<RequestedPackage> requested_;
  std::vector<RequestedPackage> built_from_source_;
  /// The requirements that the tables cannot judge. Their bounds still count.
  std::vector<RequestedPackage> unlisted_;
  std::vector<InstallVerdict> lacking_;
};

}  // namespace

InstallPrediction predict_install(const Inventory& inventory, const InstallRequest& request) {
  return InstallPredictor(inventory).run(request);
}

bool is_runtime_wheel(const WheelName& file, const Knowledge& knowledge) {
  return knowledge.distribution(file.package, file.version) != nullptr &&
         find_by(file.tags, &WheelTag::platform, "any") == nullptr;
}

std::string python_and_platform(const EnvironmentView& context) {
  const WheelTag tag = context.wheel_tag().value_or(WheelTag{});
  return fmt::format("Python {}{} on {}", version_or_zero(context.python().version).series(),
                     tag.abi.ends_with('t') ? "t" : "", tag.platform);
}

}  // namespace ortvet
