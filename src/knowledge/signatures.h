// The shape of config/knowledge/signatures.toml, which says what each field means.
#pragma once

#include <map>
#include <vector>

#include "core/bounded_cache.h"
#include "core/strings.h"
#include "ortvet/fields.h"

namespace ortvet {

ORTVET_ENUM(LogCheck, none, import, provider, install, limits, tool, release)

/// The failures that the checks look for in what a probe printed.
ORTVET_ENUM(FailureTag, numpy_1_module, numpy_mismatch, numpy_too_old, numpy_baseline, missing_module,
            other_runtime, minimal_build, other_architecture, no_such_file, old_glibc, old_libstdcxx,
            old_system, executable_stack, unreadable_cpus, offline_cores, thread_affinity, dll_not_loaded,
            dll_not_started, plugin_incompatible, provider_not_addable, no_device, driver_has_no_device,
            driver_start_error, old_driver, no_code_for_gpu, out_of_memory, logged_error, failed_node,
            dynamic_shapes)

/// What patterns found in a log, by the name of the group.
using LogValues = std::map<std::string, std::string>;

inline std::string value_in(const LogValues& values, const std::string& name) {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

struct Signature;

struct TaggedLine {
  std::string line;
  /// The pattern's named groups.
  LogValues values;
  /// Points into the table that holds the tags.
  const Signature* signature = nullptr;
};
using FailureTags = std::map<FailureTag, TaggedLine>;

/// A fix for some settings only.
struct SignatureFix {
  std::string when;
  std::string text;
  std::vector<Strings> run;
  ORTVET_FIELDS(when, text, run)
};

struct Signature {
  /// Empty if the signature is not a cause in a log, and only gives values or a tag.
  std::string id;
  std::optional<FailureTag> tag;
  Strings phrases;
  Strings faults;
  std::string when;
  std::string match;
  std::string near;
  std::string unless;
  LogValues gives;
  int rank = 0;
  std::string title;
  std::string note;
  std::vector<SignatureFix> fix;
  Strings fixes;
  Strings needs;
  std::vector<Strings> run;
  LogCheck check = LogCheck::none;
  std::string require;
  std::string tool;
  Strings related_ids;
  bool is_mistake = false;
  bool is_family = false;
  bool if_confirmed = false;
  /// Only for a known bug.
  std::string releases;
  std::string source;
  std::string date;
  ORTVET_FIELDS(id, tag, ORTVET_AS(says) phrases, faults, when, match, near, unless, gives, rank, title, note,
                fix, fixes, needs, run, check, require, tool, ORTVET_AS(kin) related_ids, is_mistake,
                is_family, if_confirmed, releases, source, date)

  /// The log shows where it fails, and no finding id fits that.
  bool is_unrecognised() const { return id == "log.unrecognised"; }
  bool is_harmless() const { return id == "log.not-environment"; }
};

struct SignaturesTable {
  std::string source;
  std::string date;
  std::vector<Signature> signature;
  /// A cache, keyed by the hash of a text. The devices of a fleet fail in the same few ways.
  BoundedCache<FailureTags> tags_found{2048};
  ORTVET_FIELDS(source, date, signature)
};

}  // namespace ortvet
