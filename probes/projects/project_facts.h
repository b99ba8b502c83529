// Reads what a project's manifest and lock say about one environment.
#pragma once

#include "knowledge/knowledge.h"
#include "probes/projects/location.h"

namespace ortvet {

/// Never fails: a file that cannot be read is one of the facts.
Project read_project(const Host& host, const ProjectLocation& location, const Environment& environment,
                     const Knowledge& knowledge);

/// Stands for the environment that the project's first sync will make.
Environment missing_environment(const Host& host, const Target& target, const ProjectLocation& location,
                                const Knowledge& knowledge);

/// The paths of the manifest and the lock, and of the files that the manifest includes.
Strings project_watched_files(const FileSystem& files, const Project& project);

}  // namespace ortvet
