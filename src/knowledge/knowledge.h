// What ortvet knows about things that are not installed, as opposed to what it measures.
#pragma once

#include <future>
#include <map>
#include <string>

#include "core/embedded.h"
#include "core/result.h"
#include "core/version.h"
#include "knowledge/accelerators.h"
#include "knowledge/apps.h"
#include "knowledge/artifacts.h"
#include "knowledge/builds.h"
#include "knowledge/log_forms.h"
#include "knowledge/operators.h"
#include "knowledge/signatures.h"
#include "knowledge/tables.h"
#include "knowledge/wheels.h"

namespace ortvet {

inline constexpr const char* kCpuProvider = "CPUExecutionProvider";

/// config/knowledge/*.toml, as they were at build time.
EmbeddedFiles embedded_knowledge();

class Knowledge {
 public:
  /// Parses the embedded tables, each replaced by the text of the same name in `newer`. Only those in `newer`
  /// are validated here; the unit tests validate the embedded ones.
  static Result<Knowledge> load(const std::map<std::string, std::string>& newer = {});

  CpuTable cpu;
  BoardsTable boards;
  ProvidersTable providers;
  ReleasesTable releases;
  AcceleratorsTable accelerators;
  BuildsTable builds;

  // The large tables. The embedded ones are parsed on first use, which never happens on a healthy machine.
  const FindingsTable& findings() const { return findings_.get(); }
  const WheelsTable& wheels() const { return wheels_.get(); }
  const Apps& apps() const { return apps_.get(); }
  const ArtifactsTable& artifacts() const { return artifacts_.get(); }
  const CudaBuildsTable& cuda_builds() const { return cuda_builds_.get(); }
  const Operators& operators() const { return operators_.get(); }
  const SignaturesTable& signatures() const { return signatures_.get(); }
  const SignaturesTable& known_bugs() const { return known_bugs_.get(); }
  const LogFormsTable& log_forms() const { return log_forms_.get(); }
  const ErrorCodesTable& error_codes() const { return error_codes_.get(); }

  /// Whether `wheels()` lists this package. The answer does not parse the embedded table.
  bool has_wheels_of(const std::string& package) const;
  /// Null unless `apps()` lists this package. Only then is the embedded table parsed.
  const AppPackage* app_package(const std::string& package) const;
  /// A table that lists this package, if either `wheels()` or `apps()` does.
  const WheelsTable& wheels_of(const std::string& package) const;
  const CatalogueEntry* finding(std::string_view id) const;
  Strings finding_ids() const;
  /// Accepts any spelling: "cuda", "CUDAExecutionProvider".
  const Provider* provider(std::string_view name) const;
  const Plugin* plugin(const std::string& distribution) const;
  const CpuFeature* cpu_feature(std::string_view name) const;
  /// Null unless this release is a whole ONNX Runtime, as opposed to a plugin.
  const Distribution* distribution(std::string_view name, std::string_view version) const;
  /// The known package that ships a module, such as "protobuf" for "google.protobuf.internal".
  std::optional<std::string> package_of_module(std::string_view module) const;
  std::string conda_name(const std::string& package) const;
  std::optional<OnnxVersions> runtime_reads(const Version& version) const;
  std::optional<OnnxVersions> onnx_writes(const Version& version) const;

 private:
  std::shared_future<FindingsTable> findings_;
  std::shared_future<WheelsTable> wheels_;
  bool has_embedded_wheels_ = true;
  std::shared_future<Apps> apps_;
  bool has_embedded_apps_ = true;
  std::shared_future<ArtifactsTable> artifacts_;
  std::shared_future<CudaBuildsTable> cuda_builds_;
  std::shared_future<Operators> operators_;
  std::shared_future<SignaturesTable> signatures_;
  std::shared_future<SignaturesTable> known_bugs_;
  std::shared_future<LogFormsTable> log_forms_;
  std::shared_future<ErrorCodesTable> error_codes_;
};

/// "CUDA" for "CUDAExecutionProvider".
std::string short_provider_name(std::string_view name);

/// Lower case, without punctuation, so that "AVX-512_VNNI" and "avx512vnni" are one word.
std::string spelling_key(std::string_view word);

}  // namespace ortvet
