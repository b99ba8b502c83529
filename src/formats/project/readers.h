// The reader of each format. project_file.cpp chooses one by the file's name.
#pragma once

#include "formats/project/lock.h"
#include "formats/project/manifest_builder.h"

namespace ortvet {

void read_pyproject(const Document& file, ManifestBuilder& builder);
void read_pixi_toml(const Document& file, ManifestBuilder& builder);
void read_pipfile(const Document& file, ManifestBuilder& builder);
void read_environment_yml(const Document& file, ManifestBuilder& builder);

// The parts of a pyproject.toml. Each tool's tables are read after the standard ones.
void read_standard_tables(const Document& file, ManifestBuilder& builder);
void read_uv_tables(const Document& uv, ManifestBuilder& builder);
void read_poetry_tables(const Document& file, ManifestBuilder& builder);

/// The groups that `uv sync` installs, of those that the project has.
Strings uv_default_groups(const Document& uv, const Strings& groups);

struct LockInput {
  const Document& file;
  /// An empty table if there is none.
  const Document& pyproject;
  const Selection& selection;
};

Result<Lock> read_uv_lock(const LockInput& input);
Result<Lock> read_poetry_lock(const LockInput& input);
Result<Lock> read_pdm_lock(const LockInput& input);
Result<Lock> read_pylock(const LockInput& input);
Result<Lock> read_pixi_lock(const LockInput& input);
Result<Lock> read_pipfile_lock(const LockInput& input);

/// Fails for a name that the file does not have.
Result<> check_selection(const Selection& selection, const Selection& offered);

}  // namespace ortvet
