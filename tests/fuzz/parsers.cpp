#include "parsers.h"

#include <numeric>

#include "../unit/support.h"
#include "app/anonymous.h"
#include "app/build.h"
#include "app/goal.h"
#include "app/model.h"
#include "application_files.h"
#include "diagnose/diagnose.h"
#include "diagnose/target_platform.h"
#include "diff/diff.h"
#include "explain/explain.h"
#include "formats/binary/cuda_code.h"
#include "formats/binary/elf.h"
#include "formats/binary/loader_cache.h"
#include "formats/binary/pe.h"
#include "formats/build/files.h"
#include "formats/python/marker.h"
#include "formats/python/metadata.h"
#include "formats/python/pip_command.h"
#include "formats/python/requirement.h"
#include "formats/python/requirements_file.h"
#include "formats/text/encoding.h"
#include "formats/text/toml.h"
#include "hook_records.h"
#include "hub/messages.h"
#include "image_files.h"
#include "project_files.h"
#include "render/render.h"
#include "trial_files.h"

namespace ortvet {
namespace {

constexpr const char* kNow = "2026-12-25T12:00:00Z";

void holds(bool is_true, std::string_view property) {
  if (!is_true) throw std::logic_error(fmt::format("this does not hold: {}", property));
}

template <class T>
bool accepted(const Result<T>& result) {
  holds(result || !result.error().message.empty(), "a refusal gives its reason");
  return static_cast<bool>(result);
}

/// Chooses by the input's length, so that mutation tries them all.
template <class T>
const T& one_of(const std::vector<T>& choices, std::string_view bytes) {
  return choices[bytes.size() % choices.size()];
}

/// A diagnosis takes a hundred times as long as parsing, so only some inputs get one.
bool goes_on(std::string_view bytes) { return std::accumulate(bytes.begin(), bytes.end(), 0U) % 4 == 0; }

template <class Answer>
void check_formats(const Answer& answer) {
  for (const Format<Answer>& format : formats<Answer>()) {
    const std::string text = format.render(answer, {});
    holds(format.name != "json" || parse_json(text), "JSON can be read back");
    holds(std::ranges::none_of(text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }),
          format.name + " has no control character");
  }
}

void check_report(const Report& report) {
  holds(!report.summary.empty(), "a report has a summary");
  for (const Finding& finding : report.findings)
    holds(built_in().finding(finding.id) != nullptr, finding.id + " is in the catalogue");
  check_formats(report);
  static_cast<void>(render_script(report, {}));
}

/// A file's own numbers must not decide how much is read.
ReadAt metered(std::string_view bytes) {
  return [read = reader_of(bytes), total = std::size_t{0}](std::uint64_t offset, std::size_t size) mutable {
    std::string piece = read(offset, size);
    holds((total += piece.size()) < 64 * kMiB, "reading is bounded");
    return piece;
  };
}

bool check_elf(std::string_view bytes) {
  static_cast<void>(read_cuda_code(metered(bytes)));
  static_cast<void>(parse_loader_cache(bytes));
  const auto elf = read_elf(metered(bytes));
  holds(!elf || bytes.starts_with("\177ELF"), "an ELF file has its magic");
  return accepted(elf);
}

bool check_pe(std::string_view bytes) {
  static_cast<void>(read_cuda_code(metered(bytes)));
  const auto pe = read_pe(metered(bytes));
  holds(!pe || bytes.starts_with("MZ"), "a PE file has its magic");
  return accepted(pe);
}

bool check_onnx_file(std::string_view bytes) {
  const Goal goal{.models = {summarize_model(FileBytes(bytes), "model.onnx", built_in())}};
  const bool is_onnx = goal.models.front().kind == Model::Kind::onnx;
  if (!goes_on(bytes)) return is_onnx;
  const Report report = diagnose(recorded_machines().front(), goal, built_in());
  holds(is_onnx || report.status >= Status::unknown, "what is no model does not pass");
  if (is_onnx) check_report(report);
  return is_onnx;
}

bool check_snapshot_file(std::string_view bytes) {
  const auto delivery = read_snapshot_message(
      fmt::format(R"({{"sequence":1,"nonce":"a","name":"a","interval":60,"snapshot":{}}})", bytes));
  const auto snapshot = read_uploaded_snapshot(bytes);
  if (!accepted(snapshot)) return false;
  const std::string written = to_json(*snapshot);
  holds(to_json(parse_snapshot(written).value_or({})) == written, "a snapshot reads back as it was written");
  if (delivery && delivery->facts)
    holds(delivery->facts.value().environments.size() == snapshot->facts.environments.size(),
          "a hub reads the same");

  static const std::vector<GoalOptions> kAsked{
      {},
      {.require = {"cuda,avx2"}},
      {.require = {"cpu,dlpack,training"}},
      {.install = {"onnx"}},
      {.build = "--use_cuda --build_wheel", .ort_version = "1.19.2"}};
  const GoalOptions& words = one_of(kAsked, bytes);
  const Goal goal =
      *parse_goal(words, built_in(), snapshot->facts, *read_goal_parts(words, built_in(), nullptr));
  check_report(diagnose(*snapshot, goal, built_in()));
  if (words.require.empty() && !goal.is_install_or_build()) {
    holds(compare(*snapshot, *snapshot, goal, built_in()).same, "a snapshot does not differ from itself");
    check_formats(compare(recorded_machines().front(), *snapshot, goal, built_in()));
    check_report(diagnose_anonymously(*snapshot, goal, built_in()));
  }
  return true;
}

bool check_requirements(std::string_view bytes) {
  InstallRequest typed;
  if (accepted(read_typed_requirements(bytes, typed)) && goes_on(bytes))
    check_report(diagnose(recorded_machines().front(), {.install = typed}, built_in()));
  if (const auto one = Requirement::parse(bytes)) {
    holds(Requirement::parse(one->str()).value_or(Requirement{}).str() == one->str(),
          "a requirement reads back");
    static_cast<void>(
        evaluate_marker(one->marker, marker_values(WheelTag::of_cpython("3.12", "win_arm64"), "3.12.1")));
  }
  const auto text = decode_text(bytes);
  InstallRequest request;
  const auto include = [](const std::string& /*path*/, bool /*constraints*/, InstallCommand& /*command*/) {
    return Result<>();
  };
  if (!accepted(text) ||
      !accepted(read_requirements(*text, "requirements.txt", false, include, open_command(request))))
    return false;
  if (!goes_on(bytes)) return true;
  static const std::vector<Snapshot> kMachines{
      recorded_machines().front(), *target_platform_snapshot("win_arm64", "3.12", kNow),
      *target_platform_snapshot("manylinux2014_aarch64", "3.9", kNow)};
  check_report(diagnose(one_of(kMachines, bytes), {.install = request}, built_in()));
  return true;
}

bool check_install_command(const std::optional<InstallCommand>& command, std::string_view bytes) {
  static const std::vector<Snapshot> kMachines{recorded_machines().front(),
                                               *target_platform_snapshot("win_amd64", "3.11", kNow)};
  if (command && goes_on(bytes))
    check_report(diagnose(one_of(kMachines, bytes), {.install = InstallRequest{{*command}}}, built_in()));
  return command.has_value();
}

bool check_manifest(std::string_view bytes) { return check_install_command(fuzzed_manifest(bytes), bytes); }
bool check_lock_file(std::string_view bytes) { return check_install_command(fuzzed_lock(bytes), bytes); }

/// And the other small formats: tags, package metadata, TOML and queries.
bool check_versions(std::string_view bytes) {
  std::vector<Version> versions;
  std::vector<Specifier> specifiers;
  for (const std::string& line : split(bytes.substr(0, 400), "\n")) {
    if (const auto version = Version::parse(line)) versions.push_back(*version);
    if (const auto specifier = Specifier::parse(line)) specifiers.push_back(*specifier);
    for (const WheelTag& tag : WheelName::parse(line).value_or(WheelName{}).tags) {
      static_cast<void>(tag.accepts(WheelTag::of_cpython("3.11", "manylinux_2_28_x86_64")));
      static_cast<void>(WheelTag::of_cpython("3.13t", "macosx_14_0_arm64").accepts(tag));
      accepted(target_platform_snapshot(tag.platform, tag.python, kNow));
    }
  }
  versions.resize(std::min<std::size_t>(versions.size(), 6));
  for (const Version& a : versions) {
    holds(Version::parse(a.str()) == a, "a version reads back");
    for (const Specifier& one : specifiers)
      holds(Specifier::parse(one.str()).value().allows(a) == one.allows(a), "a specifier reads back");
    for (const Version& b : versions) {
      holds((a < b) == (b > a), "the order is antisymmetric");
      for (const Version& c : versions) holds(a > b || b > c || a <= c, "the order is transitive");
    }
  }
  static_cast<void>(header_values(bytes, "Requires-Dist"));
  static_cast<void>(parse_egg_requirements(bytes));
  static_cast<void>(parse_record(bytes));
  static_cast<void>(parse_pairs(bytes));
  static_cast<void>(protobuf_gencode_version(bytes));
  accepted(parse_toml(bytes));
  static_cast<void>(toml_lines(bytes));
  return !versions.empty();
}

bool check_build_flags(std::string_view bytes) {
  static_cast<void>(build_floors(bytes, bytes.size() % 2 == 0));
  static_cast<void>(argparse_flags(bytes));
  static_cast<void>(macro_number(bytes, "CUDNN_MAJOR"));
  static_cast<void>(newest_host_compilers(bytes));
  const auto request =
      parse_build_request(std::string(bytes), one_of(Strings{"1.14.1", "1.19.2", "1.30.0"}, bytes));
  if (!accepted(request)) return false;
  if (goes_on(bytes)) check_report(diagnose(recorded_machines().front(), {.build = *request}, built_in()));
  return true;
}

Result<LogSummary> read_in_pieces(std::string_view bytes, std::size_t size) {
  LogScanner reading(built_in());
  for (std::size_t at = 0; at < bytes.size(); at += size) ORTVET_TRY(reading.add(bytes.substr(at, size)));
  return reading.finish();
}

bool check_log(std::string_view bytes) {
  const auto whole = read_in_pieces(bytes, bytes.size());
  if (!accepted(whole)) return false;
  if (!goes_on(bytes)) return true;
  const Snapshot* machine =
      bytes.size() % 2 == 0 ? &one_of(recorded_machines(), bytes.substr(bytes.size() / 2)) : nullptr;
  const Report report = explain(*whole, machine, {}, built_in(), kNow);
  check_report(report);
  if (bytes.size() % 5 == 0) {
    holds(explain(read_in_pieces(bytes, 7).value_or({}), machine, {}, built_in(), kNow).summary ==
              report.summary,
          "it does not matter in what pieces a log comes");
  }
  return true;
}

}  // namespace

const std::vector<FuzzedParser>& fuzzed_parsers() {
  static const std::vector<FuzzedParser> kParsers{{"elf", check_elf, elf_seeds},
                                                  {"pe", check_pe, pe_seeds},
                                                  {"onnx", check_onnx_file, onnx_seeds},
                                                  {"snapshot", check_snapshot_file, snapshot_seeds},
                                                  {"requirements", check_requirements, requirements_seeds},
                                                  {"versions", check_versions, version_seeds},
                                                  {"build", check_build_flags, build_seeds},
                                                  {"logs", check_log, log_seeds},
                                                  {"manifests", check_manifest, manifest_seeds},
                                                  {"locks", check_lock_file, lock_seeds},
                                                  {"outlines", check_outline, outline_seeds},
                                                  {"tensors", check_tensor_file, tensor_seeds},
                                                  {"records", check_hook_records, hook_record_seeds},
                                                  {"jars", check_jar, jar_seeds},
                                                  {"bundles", check_bundle, bundle_seeds},
                                                  {"java", check_java_build, java_build_seeds},
                                                  {"node", check_node_files, node_seeds},
                                                  {"images", check_image, image_seeds}};
  return kParsers;
}

}  // namespace ortvet
