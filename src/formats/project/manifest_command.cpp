#include "formats/project/manifest_command.h"

#include "formats/project/manifest_builder.h"

namespace ortvet {
namespace {

RequirementLine line_of_declared(const DeclaredRequirement& declared, RequirementLine::Kind kind,
                                 const std::string& path) {
  return {kind, kind == RequirementLine::Kind::wheel_file ? declared.wheel : declared.text, declared.marker,
          declared.line == 0 ? path : fmt::format("{}:{}", path, declared.line)};
}

Result<> add_declared(const DeclaredRequirement& declared, const std::string& path, InstallCommand& command) {
  const std::string name = declared_name(declared);
  if (declared.conda && name == "pip") return {};
  command.other_sources = command.other_sources || declared.own_index;
  const auto kind = declared.conda                           ? RequirementLine::Kind::conda_package
                    : !declared.direct || declared.own_index ? RequirementLine::Kind::requirement
                    : declared.wheel.empty()                 ? RequirementLine::Kind::other
                                                             : RequirementLine::Kind::wheel_file;
  // pip keeps conda's release of a package. Its bounds still matter to the packages that pip adds.
  if (declared.conda && declared.text != name && !name.starts_with("onnxruntime")) {
    ORTVET_TRY(add_line(line_of_declared(declared, RequirementLine::Kind::constraint, path), command));
  }
  // A dependency on such a package takes nothing from the index.
  if (kind != RequirementLine::Kind::requirement && declared.marker.empty() &&
      (!declared.conda || name.starts_with("onnxruntime")))
    command.excluded.push_back(name);
  return add_line(line_of_declared(declared, kind, path), command);
}

}  // namespace

Result<> add_manifest(const Manifest& manifest, const std::string& path, const IncludeFile& include,
                      InstallCommand& command) {
  command.manifest_file = path;
  command.requires_python = manifest.requires_python;
  command.other_sources = command.other_sources || manifest.other_sources;
  std::ranges::copy(manifest.excluded, std::back_inserter(command.excluded));
  for (const DeclaredRequirement& declared : manifest.requirements) {
    if (declared.is_default) {
      ORTVET_TRY(add_declared(declared, path, command));
    } else {
      command.unselected.push_back(declared);
    }
  }
  for (const DeclaredRequirement& declared : manifest.constraints)
    ORTVET_TRY(add_line(line_of_declared(declared, RequirementLine::Kind::constraint, path), command));
  for (const DeclaredRequirement& declared : manifest.overrides) {
    if (declared.direct && !declared.own_index) {
      ORTVET_TRY(add_declared(declared, path, command));
    } else {
      command.overrides.push_back(line_of_declared(declared, RequirementLine::Kind::requirement, path));
    }
  }
  for (const std::string& file : manifest.requirements_files) ORTVET_TRY(include(file, false, command));
  for (const std::string& file : manifest.constraints_files) ORTVET_TRY(include(file, true, command));
  if (manifest.dynamic)
    return fail("its dependencies are computed by the build backend; give a lock or a requirements file");
  return {};
}

}  // namespace ortvet
