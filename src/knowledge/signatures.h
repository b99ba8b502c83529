// The shape of config/knowledge/signatures.toml, which says what each field means.
#pragma once

#include <map>
#include <vector>

#include "core/bounded_cache.h"
#include "core/strings.h"
#include "ortvet/fields.h"

namespace ortvet {

ORTVET_ENUM(LogCheck, none, import, provider, install, limits, tool)

/// The failures that the checks look for in what a probe printed.
ORTVET_ENUM(FailureTag, numpy_1_module, numpy_mismatch, numpy_too_old, numpy_baseline, missing_module,
            other_runtime, minimal_build, other_architecture, no_such_file, old_glibc, old_libstdcxx,
            old_system, executable_stack, unreadable_cpus, offline_cores, thread_affinity, dll_not_loaded,
            dll_not_started, plugin_incompatible, provider_not_addable, no_device, driver_has_no_device,
            driver_start_error, old_driver, no_code_for_gpu, out_of_memory, logged_error, failed_node,
            dynamic_shapes)

struct Signature;

struct TaggedLine {
  std::string line;
  /// The pattern's named groups.
  std::map<std::string, std::string> values;
  /// Points into the table that holds the tags.
  const Signature* signature = nullptr;
};
using FailureTags = std::map<FailureTag, TaggedLine>;

struct Signature {
  /// Empty if the signature is not a cause in a log, and only gives values or a tag.
  std::string id;
  std::optional<FailureTag> tag;
  Strings phrases;
  std::string match;
  std::string near;
  std::string unless;
  int rank = 0;
  std::string title;
  Strings fixes;
  Strings needs;
  std::vector<Strings> run;
  LogCheck check = LogCheck::none;
  std::string require;
  std::string tool;
  Strings related_ids;
  bool is_mistake = false;
  bool if_confirmed = false;
  ORTVET_FIELDS(id, tag, ORTVET_AS(says) phrases, match, near, unless, rank, title, fixes, needs, run, check,
                require, tool, ORTVET_AS(kin) related_ids, is_mistake, if_confirmed)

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
