// Reads the files that the hooks leave. Each process that looked for ONNX Runtime has a pair for each hook.
//
// NAME.records is a list of records. A record is its kind and then its fields, as "name=value". Each of these
// ends with a zero byte, and one more zero byte ends the record. So a hook needs no escaping and no library.
//
// NAME.counters is mapped into the process, so that a run costs no system call and a crash loses nothing. It
// has 512 slots of 8 native 64-bit numbers. A session's record names its slot, and slot 0 counts for the
// sessions that have no record. In the native hook's file, the record of the loader's unfinished search
// follows.
#pragma once

#include <cstdint>
#include <optional>

#include "core/strings.h"

namespace ortvet {

struct HookRecord {
  std::string kind;
  std::vector<std::pair<std::string, std::string>> fields;

  /// The first value of that name.
  std::optional<std::string> text(std::string_view name) const;
  /// Only a number from 0 up.
  std::optional<std::int64_t> number(std::string_view name) const;
  Strings all(std::string_view name) const;
  /// The value as an absolute path, if the record gives a working directory.
  std::optional<std::string> path(std::string_view name) const;
};

struct SlotCounts {
  std::int64_t key = 0;
  std::int64_t created = 0;
  std::int64_t released = 0;
  std::int64_t replaced = 0;
  std::int64_t load_ns = 0;
  std::int64_t runs = 0;
  std::int64_t run_ns = 0;
  std::int64_t failed_runs = 0;
};

struct HookFiles {
  std::vector<HookRecord> records;
  /// Empty if the file is too short.
  std::vector<SlotCounts> slots;
};

/// Takes any bytes. A record that was cut off is dropped.
HookFiles parse_hook_files(std::string_view records, std::string_view counters);

}  // namespace ortvet
