// Reads the manifests and locks of Python projects. A file's name says which format it has.
#pragma once

#include <memory>
#include <string_view>

#include "core/result.h"
#include "formats/python/wheel_tag.h"
#include "ortvet/dependencies.h"

namespace ortvet {

/// Reads a pyproject.toml, pixi.toml, Pipfile or environment.yml.
Result<Manifest> parse_manifest(std::string_view file_name, std::string_view bytes);

/// Reads a uv.lock, poetry.lock, pdm.lock, pylock.toml, pixi.lock or Pipfile.lock.
Result<std::shared_ptr<const Lock>> parse_lock(std::string_view file_name, std::string_view bytes);

/// What a plain sync installs from the lock, for the interpreter that `tag` describes. Fails if the lock is not
/// for that interpreter.
Result<std::vector<PinnedPackage>> pinned_packages(const Lock& lock, const WheelTag& tag,
                                                   const std::string& python_version);

}  // namespace ortvet
