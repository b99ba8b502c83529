#pragma once

#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

// See `EcosystemProbe::read` and `EcosystemProbe::run`.
Environment read_python(const Host& host, const Target& target, const Knowledge& knowledge);
Environment run_python(const ScanContext& scan, Target target);
Result<OpenRuntime> open_python(const Host& host, const Target& target, const Environment& environment,
                                const Knowledge& knowledge);

/// Whether the user's own Python has ONNX Runtime, working or not.
bool has_runtime_installed(const Host& host, const std::string& python);

/// The interpreter's path for a name, path or directory, whether or not the interpreter exists.
std::string interpreter_path(const Host& host, const std::string& given);

/// Like `interpreter_path`, for the value of --python. Fails if the value is not a Python.
Result<std::string> resolve_python(const Host& host, const std::string& given);

/// The Python that the user's shell would run.
std::optional<std::string> default_python(const Host& host);

}  // namespace ortvet
