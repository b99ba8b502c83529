// conda's environment.yml. Its `pip:` list holds the lines of a requirements file.
#include "formats/project/readers.h"
#include "formats/project/spellings.h"
#include "formats/python/requirements_file.h"

namespace ortvet {
namespace {

/// "conda-forge::numpy=1.26", or "numpy >=1.26 py312*".
void add_conda_spec(const Document& item, const std::string& marker, ManifestBuilder& builder) {
  std::string_view spec = item.text;
  if (const auto channel = spec.rfind("::"); channel != std::string_view::npos)
    spec.remove_prefix(channel + 2);
  const auto end = std::min(spec.find_first_of(" <>=!~["), spec.size());
  builder.add_conda(item, spec.substr(0, end), spec.substr(end), marker, {});
}

void add_pip_line(const Document& item, ManifestBuilder& builder) {
  Manifest& manifest = builder.manifest();
  if (!item.text.starts_with('-') || item.text.starts_with("-e ")) {
    // Options such as --hash may follow a requirement.
    builder.add(builder.parse(item, item.text.substr(0, item.text.find(" --"))), {});
    return;
  }
  const auto include = [&](const std::string& path, bool constraints,
                           InstallCommand& /*command*/) -> Result<> {
    (constraints ? manifest.constraints_files : manifest.requirements_files)
        .push_back(path.starts_with("file:") ? path.substr(5) : path);
    return {};
  };
  InstallCommand command;
  if (const auto read = read_requirements(item.text, "pip", false, include, command); !read)
    builder.reject(item, read.error().message);
  manifest.other_sources = manifest.other_sources || command.other_sources;
  // An editable package, or a requirements file at a URL.
  if (!command.lines.empty()) builder.add(builder.parse(item, "."), {});
}

}  // namespace

void read_environment_yml(const Document& file, ManifestBuilder& builder) {
  if (!file["dependencies"])
    builder.reject({},
                   "it has no `dependencies` list, so it is not a conda environment file; give an "
                   "environment.yml, or another dependency file");
  for (const Document& item : builder.list(file["dependencies"])) {
    if (item.is_text()) add_conda_spec(item, "", builder);
    for (const Document& inner : item.items) {
      if (inner.key == "pip") {
        for (const Document& line : builder.list(inner)) {
          if (line) add_pip_line(line, builder);
        }
      } else if (inner.key.starts_with("sel(")) {
        add_conda_spec(inner, marker_of_conda_platform(text_after(inner.key, "(", ")")), builder);
      } else {
        builder.reject(inner, "a dependency must be a package such as numpy=1.26, or the `pip:` list");
      }
    }
  }
}

}  // namespace ortvet
