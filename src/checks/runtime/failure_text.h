// Reads failures. The rules for onnxruntime and for onnx share these functions, because both packages fail in
// the same ways.
#pragma once

#include "checks/goal_needs.h"

namespace ortvet {

/// A package that did not work, with everything that it printed on the way.
struct FailureText {
  /// "onnxruntime 1.16.3", "onnx 1.21.0".
  std::string component;
  Subject subject;
  std::string module;
  Import import;
  Failure failure;
  std::string text;
  /// The import succeeded, but running a model failed.
  bool at_run = false;
  std::shared_ptr<const FailureTags> tags = std::make_shared<FailureTags>();

  bool has(FailureTag tag) const { return tags->contains(tag); }
  /// The value of a named group in the signature with that tag. Empty if there is no such value.
  std::string value(FailureTag tag, const std::string& name) const;
  /// The signature that gave the tag. Null if the text has no such tag.
  const Signature* signature(FailureTag tag) const { return has(tag) ? tags->at(tag).signature : nullptr; }
  /// Whether the text contains a name from the facts, such as a library name. Fixed phrases belong in
  /// config/knowledge/signatures.toml.
  bool names(std::string_view name) const { return contains(text, name); }
  /// A one-line summary of the failure, then the line with this tag if that line is different.
  Strings evidence(std::optional<FailureTag> tag = std::nullopt) const;
};

/// One line of an error, without C++ source locations, and cut to a length that suits a report.
std::string short_error_line(std::string line);

FailureText failure_text_of(const Knowledge& knowledge, std::string component, Subject subject,
                            std::string module, const Import& import, const Failure& failure);

/// The failure of the import, or else the failure of the proof on the CPU.
std::optional<FailureText> runtime_failure(const CheckContext& context);

/// The known package that the failure came from, judged by the innermost frame that is in a known package.
std::optional<std::string> package_at_fault(const CheckContext& context, const FailureText& failure_text);

/// A minimal build reads only .ort files, so it refuses our models although it is not broken.
bool is_minimal_build(const CheckContext& context);

/// The installed wheel's tags do not fit this Python.
bool has_foreign_wheel(const CheckContext& context);

/// Lines of evidence that list the package's missing and changed files.
Strings damaged_files(const Package& package);

bool plugin_installed(const CheckContext& context, const std::string& provider);

/// One of several conflicting distributions has this provider, and was overwritten by another.
bool overwritten_by_other_runtime(const CheckContext& context, const std::string& provider);

// Causes that can stop either package. An `id` parameter gives the finding id to report.
std::optional<Issue> illegal_instruction(const CheckContext& context, const FailureText& failure_text);
std::optional<Issue> shadowed_dependency(const CheckContext& context, const FailureText& failure_text,
                                         const std::string& id);
std::optional<Issue> missing_dependency(const CheckContext& context, const FailureText& failure_text,
                                        const std::string& id);
Issue unexplained(const CheckContext& context, const FailureText& failure_text, const std::string& id);

/// onnx.newer-than-runtime.
Issue onnx_too_new(const Goal& goal, const std::string& onnx, const OnnxVersions& writes,
                   const std::string& runtime, const Subject& runtime_package, const OnnxVersions& reads,
                   bool trains);

/// probe.failed, for a failure that says nothing about the code under test.
Issue inconclusive(const std::string& doing, const Failure& failure);

}  // namespace ortvet
