// Every parser that reads untrusted bytes, with what must hold of it for any input. libFuzzer and the
// property tests share this table.
#pragma once

#include <random>

#include "core/embedded.h"
#include "ortvet/snapshot.h"

namespace ortvet {

struct FuzzedParser {
  std::string name;
  /// Says whether the input was accepted, and throws if a property does not hold. What is accepted goes on
  /// through diagnosis and every format.
  bool (*check)(std::string_view bytes);
  Strings (*seeds)();
};

const std::vector<FuzzedParser>& fuzzed_parsers();

/// Each environment of the released snapshot, on a machine of its own. The first is healthy.
const std::vector<Snapshot>& recorded_machines();

/// Some of the files in tests/fixtures.
EmbeddedFiles embedded_fixtures();

Strings elf_seeds();
Strings pe_seeds();
Strings onnx_seeds();
Strings snapshot_seeds();
Strings requirements_seeds();
Strings version_seeds();
Strings build_seeds();
Strings log_seeds();

/// With a few changes, some of them taken from `other`. A JSON object mostly stays one.
std::string mutated(std::string bytes, std::string_view other, std::mt19937& random);

}  // namespace ortvet
