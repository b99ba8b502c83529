#include "ortvet/build.h"

namespace ortvet {

const BuildFlag* BuildCommand::find(std::string_view name) const {
  const BuildFlag* last = nullptr;
  for (const BuildFlag& flag : flags) {
    if (flag.name == name && !name.empty()) last = &flag;
  }
  return last;
}

std::string BuildCommand::value(std::string_view name) const {
  const BuildFlag* flag = find(name);
  return flag == nullptr || flag->values.empty() ? "" : flag->values.front();
}

std::optional<std::string> BuildCommand::define(std::string_view name) const {
  std::optional<std::string> found;
  for (const BuildFlag& flag : flags) {
    for (const std::string& pair : flag.name == "--cmake_extra_defines" ? flag.values : Strings{}) {
      if (text_after(pair, "", ":=") == name) found = text_after(pair, "=", "");
    }
  }
  return found;
}

std::string BuildCommand::home(std::string_view flag, const std::string& variable) const {
  return !value(flag).empty() ? value(flag) : variables.contains(variable) ? variables.at(variable) : "";
}

std::string BuildCommand::named_tool(std::string_view tool) const {
  if (tool == "cc") return define("CMAKE_C_COMPILER").value_or(home("", "CC"));
  if (tool == "c++") return define("CMAKE_CXX_COMPILER").value_or(home("", "CXX"));
  if (tool == "c++ for nvcc") return define("CMAKE_CUDA_HOST_COMPILER").value_or(home("", "CUDAHOSTCXX"));
  if (tool == "protoc") return value("--path_to_protoc_exe");
  return tool == "cmake" ? value("--cmake_path") : "";
}

}  // namespace ortvet
