// Reads the manifests and locks of Python projects. A file's name says which format it has.
#pragma once

#include <memory>
#include <string_view>

#include "core/result.h"
#include "core/units.h"
#include "formats/python/wheel_tag.h"
#include "ortvet/dependencies.h"

namespace ortvet {

inline constexpr std::size_t kMaxManifestSize = kMiB;
inline constexpr std::size_t kMaxLockSize = 16 * kMiB;

/// What to install besides the defaults, as with `uv sync --extra gpu --group test`.
struct Selection {
  Strings extras;
  /// For pixi, these are environments.
  Strings groups;

  bool empty() const { return extras.empty() && groups.empty(); }
};

// Each takes a path or a file's name.
bool is_manifest_name(std::string_view file_name);
bool is_lock_name(std::string_view file_name);
/// For a well-known file that ortvet does not read, such as a Dockerfile: what to give instead.
std::optional<std::string> advice_for_other_file(std::string_view file_name);

/// Reads a pyproject.toml, pixi.toml, Pipfile or environment.yml. A selected requirement has `is_default`.
Result<Manifest> parse_manifest(std::string_view file_name, std::string_view bytes,
                                const Selection& selection = {});

/// Reads a uv.lock, poetry.lock, pdm.lock, pylock.toml, pixi.lock or Pipfile.lock.
///
/// Pass the bytes of the pyproject.toml beside the lock, if there is one. uv.lock and poetry.lock do not say
/// which groups a plain sync installs, and an older poetry.lock lacks the markers of the project's own
/// requirements.
Result<std::shared_ptr<const Lock>> parse_lock(std::string_view file_name, std::string_view bytes,
                                               std::string_view pyproject = {},
                                               const Selection& selection = {});

/// What a plain sync installs from the lock, for the interpreter that `tag` describes. Fails if the lock is
/// not for that interpreter.
Result<std::vector<PinnedPackage>> pinned_packages(const Lock& lock, const WheelTag& tag,
                                                   const std::string& python_version);

/// Whether a specifier allows this Python. A patch number of 99 stands for any patch release. A specifier
/// that cannot be read allows every Python.
bool allows_python(std::string_view specifier, const std::string& python_version);

}  // namespace ortvet
