// The shape of config/knowledge/builds.toml, which says what each field means.
#pragma once

#include <map>
#include <vector>

#include "core/strings.h"
#include "ortvet/fields.h"

namespace ortvet {

struct BuildTag {
  std::string version;
  std::string pythons;
  ORTVET_FIELDS(version, pythons)
};

struct ToolNeed {
  std::string tool;
  std::string versions;
  std::string needs;
  bool stated = false;
  std::string on;
  std::string with;
  std::string gcc;
  bool warning = false;
  std::string why;
  ORTVET_FIELDS(tool, versions, needs, stated, on, with, gcc, warning, why)
};

struct CompilerWarns {
  std::string versions;
  std::string gcc;
  ORTVET_FIELDS(versions, gcc)
};

struct Implication {
  std::string flag;
  std::string implies;
  std::string versions;
  std::string tensorrt;
  ORTVET_FIELDS(flag, implies, versions, tensorrt)
};

struct FlagFix {
  Strings drop;
  Strings add;
  ORTVET_FIELDS(drop, add)
};

struct FlagConflict {
  Strings flags;
  Strings without;
  std::string versions;
  std::string why;
  std::vector<FlagFix> fixes;
  ORTVET_FIELDS(flags, without, versions, why, ORTVET_AS(cures) fixes)
};

struct SdkKind {
  std::string kind;
  std::string name;
  std::string flag;
  std::string home;
  std::string variable;
  std::string not_on;
  bool anywhere = false;
  Strings marks;
  Strings folders;
  std::string header;
  Strings macros;
  ORTVET_FIELDS(kind, name, flag, home, variable, not_on, anywhere, marks, folders, header, macros)
};

struct GpuSupport {
  std::vector<int> architectures;
  std::string cuda;
  ORTVET_FIELDS(architectures, cuda)
};

struct DefaultGpu {
  std::string on;
  std::string versions;
  int architecture = 0;
  ORTVET_FIELDS(on, versions, architecture)
};

struct BuildMemory {
  double least_per_job = 1;
  double ample_per_job = 1;
  double least_per_nvcc_thread = 1;
  double ample_per_nvcc_thread = 1;
  ORTVET_FIELDS(least_per_job, ample_per_job, least_per_nvcc_thread, ample_per_nvcc_thread)
};

struct BuildDisk {
  double release = 0;
  double debug_or_cuda = 0;
  ORTVET_FIELDS(release, debug_or_cuda)
};

struct BuiltWheel {
  std::string flag;
  std::string name;
  std::string versions;
  ORTVET_FIELDS(flag, name, versions)
};

struct StaleDownload {
  std::string name;
  std::string versions;
  Strings hashes;
  std::string fix;
  std::vector<Strings> run;
  std::vector<Strings> add;
  ORTVET_FIELDS(name, versions, hashes, ORTVET_AS(cure) fix, run, add)
};

struct KnownFlag {
  std::string takes = "0";
  std::string versions;
  std::string only_on;
  Strings choices;
  std::string instead;
  ORTVET_FIELDS(takes, versions, only_on, choices, instead)
};

struct BuildsTable {
  std::string source;
  std::string date;
  std::string read;
  std::string repository;
  std::vector<BuildTag> tag;
  std::string trains;
  std::string generator;
  std::string generator_in;
  std::vector<ToolNeed> need;
  std::vector<CompilerWarns> warns;
  std::vector<Implication> implies;
  std::vector<FlagConflict> conflict;
  std::vector<SdkKind> sdk;
  std::vector<GpuSupport> gpu;
  std::vector<DefaultGpu> default_gpu;
  BuildMemory memory;
  std::string nvcc_takes_four;
  BuildDisk disk;
  std::vector<BuiltWheel> wheel;
  Strings cross;
  std::vector<StaleDownload> stale;
  std::map<std::string, KnownFlag> flags;
  std::map<std::string, std::string> debian_libraries;
  ORTVET_FIELDS(source, date, read, repository, tag, trains, generator, generator_in, need, warns, implies,
                conflict, sdk, gpu, default_gpu, memory, nvcc_takes_four, disk, wheel, cross, stale, flags,
                debian_libraries)
};

}  // namespace ortvet
