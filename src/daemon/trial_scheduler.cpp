#include "daemon/trial_scheduler.h"

#include <spdlog/spdlog.h>

#include "app/given_inputs.h"
#include "app/goal.h"
#include "app/model_files.h"
#include "app/trial_requests.h"
#include "core/hash.h"

namespace ortvet {
namespace {

constexpr std::size_t kTrialIdDigits = 16;
constexpr std::chrono::hours kIdleWait{1};

/// Everything in the profile that can change a trial's outcome.
std::string conditions_of(const GoalOptions& words, const TrialRequest& request) {
  Strings parts{words.profile, request.model.id, base_name(request.model.name),
                request.inputs ? "" : request.inputs.error().message,
                fmt::format("{} {} {} {}", words.tolerance.value_or(-1), words.runs.value_or(0),
                            request.timeout.count(), request.memory_limit.value_or(0))};
  for (const Strings* list : {&words.require, &words.dim, &words.shape, &words.option})
    parts.push_back(join(*list, " "));
  for (const Tensor& given : request.given)
    parts.push_back(given.name + shape_text(given.shape) + sha256_hex(given.bytes));
  return join(parts, "\n");
}

/// A busy machine may have caused such a result.
bool was_cut_short(const ModelTrial& trial) {
  return std::ranges::any_of(trial.results, [](const TrialResult& result) {
    return result.failure && result.failure->inconclusive();
  });
}

}  // namespace

bool has_trial_profiles(const Settings& settings) {
  return std::ranges::any_of(settings.profile, [](const auto& entry) { return entry.second.try_; });
}

void TrialScheduler::recall(const Snapshot& stored) {
  const std::scoped_lock lock(mutex_);
  for (const Environment& environment : stored.facts.environments) {
    for (const ModelTrial& trial : environment.trials) {
      const auto readings = stored.readings.trials.find(trial.id);
      if (readings == stored.readings.trials.end()) continue;
      TrialRecord& record =
          finished_[{trial.profile, environment.id, trial.model}] = {trial, readings->second};
      record.trial.is_outdated = false;
    }
  }
}

std::vector<TrialScheduler::Job> TrialScheduler::jobs_of(const std::string& name,
                                                         const std::shared_ptr<const Scan>& scan,
                                                         Strings& watched) const {
  const Facts& facts = scan->snapshot.facts;
  const GoalOptions words = with_profile({}, name, settings_.profile).value_or({});
  std::ranges::copy(words.model_paths(), std::back_inserter(watched));
  std::ranges::copy(given_input_files(words.inputs), std::back_inserter(watched));
  // A gate reports what is wrong with the profile's files or words.
  auto parts = read_goal_parts({.models = words.model_paths(), .try_ = true}, knowledge_, &host_);
  const auto goal = parts ? goal_for(words, *std::move(parts), knowledge_, facts) : parts.error();
  if (!goal) return {};
  auto requests = read_trial_requests(words, goal->models, settings_, knowledge_);
  std::vector<Job> jobs;
  Strings names;
  for (std::size_t i = 0; i < goal->models.size(); ++i) {
    const Model& model = goal->models[i];
    std::ranges::copy(files_of(model), std::back_inserter(watched));
    // A new model may appear beside this one.
    if (!is_in(model.name, words.model_paths())) watched.push_back(parent_of(model.name));
    const auto request = std::make_shared<const TrialRequest>(
        requests ? std::move((*requests)[i]) : TrialRequest{model, requests.error()});
    // Models in different directories may have the same name.
    names.push_back(base_name(model.name));
    const auto number = std::ranges::count(names, names.back());
    const std::string shown = number == 1 ? names.back() : fmt::format("{} ({})", names.back(), number);
    for (const Environment& environment : facts.environments) {
      const bool is_selected = goal->environments.empty() || is_in(environment.id, goal->environments);
      if (!environment.chosen || !is_selected || !can_try(environment, model)) continue;
      const std::string place =
          facts_hash({.cpu = facts.cpu, .environments = {environment}, .devices = facts.devices});
      jobs.push_back({{name, environment.id, shown},
                      sha256_hex(place + shown + conditions_of(words, *request)).substr(0, kTrialIdDigits),
                      scan,
                      request,
                      providers_to_try(*goal)});
    }
  }
  return jobs;
}

void TrialScheduler::add_trials(Scan& scan, Scanner::Depth depth) {
  const auto began = wall_clock_ns();
  const auto without_trials = std::make_shared<const Scan>(scan);
  std::vector<Job> jobs;
  Strings watched;
  for (const auto& [name, profile] : settings_.profile) {
    if (profile.try_) std::ranges::move(jobs_of(name, without_trials, watched), std::back_inserter(jobs));
  }
  scan.fingerprint.merge(Fingerprint::take(host_.files, watched, began));

  const std::scoped_lock lock(mutex_);
  queued_.clear();
  incomplete_.clear();
  std::map<Slot, TrialRecord> earlier = std::exchange(finished_, {});
  for (Job& job : jobs) {
    const auto& [profile, environment_id, model] = job.slot;
    const auto known = earlier.find(job.slot);
    const bool is_current = known != earlier.end() && known->second.trial.id == job.id;
    if (known != earlier.end()) {
      TrialRecord record = finished_[job.slot] = known->second;
      record.trial.is_outdated = !is_current;
      add_trial(std::move(record),
                *std::ranges::find(scan.snapshot.facts.environments, environment_id, &Environment::id),
                scan.snapshot.readings);
    }
    if (!is_current) add_once(incomplete_, profile);
    const bool is_due =
        !is_current || (depth == Scanner::Depth::routine && was_cut_short(known->second.trial));
    const bool is_being_installed =
        find_by(scan.installs, &PendingInstall::environment_id, environment_id) != nullptr;
    if (is_due && !is_being_installed && !(running_ && running_->id == job.id))
      queued_.push_back(std::move(job));
  }
  changed_.notify_all();
}

Monitor::Probe TrialScheduler::watching(Monitor::Probe probe) {
  return [this, probe = std::move(probe)](Scanner::Depth depth, const std::stop_token& stop,
                                          const Scanner::Progress& progress) {
    Scan scan = probe(depth, stop, progress);
    if (!stop.stop_requested() && scan.is_complete) add_trials(scan, depth);
    return scan;
  };
}

TrialRecord TrialScheduler::run_job(const Job& job, const std::stop_token& stop) const {
  const auto& [profile, environment_id, model] = job.slot;
  const Snapshot& snapshot = job.scan->snapshot;
  const Environment& environment = *find_by(snapshot.facts.environments, &Environment::id, environment_id);
  spdlog::info("trying {} in {}, for the profile {}", printable(model), printable(environment.path), profile);
  Host host = host_;
  host.stop = stop;
  TrialRecord record = run_trial(
      {host, knowledge_, snapshot, environment, job.scan->targets.at(environment_id), job.providers},
      *job.request);
  record.trial.id = job.id;
  record.trial.profile = profile;
  record.trial.model = model;
  return record;
}

bool TrialScheduler::run_next(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (queued_.empty()) return false;
  const Job job = running_.emplace(std::move(queued_.front()));
  queued_.erase(queued_.begin());
  lock.unlock();
  TrialRecord record = run_job(job, stop);
  // An installer may have removed a file during the trial, and put the same file back since.
  const auto has_failed = [](const TrialResult& result) { return result.failure.has_value(); };
  const bool is_suspect =
      std::ranges::any_of(record.trial.results, has_failed) && !job.scan->fingerprint.holds();
  lock.lock();
  running_.reset();
  // Only once, because some file may never stop changing.
  const bool is_repeated = is_suspect && std::exchange(repeated_[job.slot], job.id) != job.id;
  if (!is_repeated && !stop.stop_requested()) finished_[job.slot] = std::move(record);
  return true;
}

std::jthread TrialScheduler::start(Monitor& monitor) {
  std::jthread thread([this, &monitor](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (run_next(stop)) monitor.refresh();
      std::unique_lock lock(mutex_);
      changed_.wait_until(lock, stop, Clock::now() + kIdleWait, [&] { return !queued_.empty(); });
    }
  });
  const std::scoped_lock lock(mutex_);
  stop_ = thread.get_stop_token();
  return thread;
}

void TrialScheduler::wait_for(const std::string& profile, Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  const std::stop_token stop = stop_;
  changed_.wait_until(lock, stop, deadline, [&] { return !is_in(profile, incomplete_); });
}

}  // namespace ortvet
