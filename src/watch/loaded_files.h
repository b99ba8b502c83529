// Tells which of a process's files have to do with ONNX Runtime.
#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/run.h"
#include "platform/file_system.h"

namespace ortvet {

bool is_python_binding(const std::string& path);
/// libonnxruntime.so under any version, and not a provider or a language's binding.
bool is_runtime_library(const std::string& path);

/// Empty unless the library is a provider, or one that providers use.
std::optional<LoadedLibrary> as_provider_library(const Knowledge& knowledge, const std::string& path);

/// The version of a runtime that has not said it.
std::optional<std::string> version_on_disk(const FileSystem& files, const std::string& path);

/// Fills `loaded_with` for the runtimes of one process, and counts that process.
void note_same_process(const Strings& paths, std::vector<LoadedRuntime>& runtimes);

}  // namespace ortvet
