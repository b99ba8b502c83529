// The readers of manifests and locks. An input's first line is the file's name, and the rest is its content.
#include "project_files.h"

#include <stdexcept>

#include "formats/project/lock.h"
#include "formats/project/manifest_command.h"
#include "formats/project/manifest_edit.h"
#include "formats/project/resolver_output.h"

namespace ortvet {
namespace {

void require(bool is_true, const char* property) {
  if (!is_true) throw std::logic_error(fmt::format("this does not hold: {}", property));
}

Selection selection_for(std::string_view bytes) {
  return bytes.size() % 4 == 0 ? Selection{.extras = {"gpu"}} : Selection{};
}

/// An edit is made or refused, and it keeps every comment.
void try_edits(const std::string& name, std::string_view content) {
  const auto check = [&](const auto& edit) {
    const auto edited = edit_manifest(content, edit);
    require(edited || !edited.error().message.empty(), "a refused edit gives its reason");
    require(!edited || !contains(content, " # kept\n") || contains(content, R"(""")") ||
                contains(content, "'''") || contains(*edited, "# kept"),
            "an edit keeps a comment");
  };
  check(EditToml{name, {"tool", "uv"}, "override-dependencies", EditToml::Action::append, "'six'"});
  check(EditToml{name, {"tool", "uv"}, "override-dependencies", EditToml::Action::remove, "onnxruntime"});
  for (const std::string& file : {name, std::string("requirements.txt")}) {
    check(EditRequirement{file, 2, "onnxruntime", "onnxruntime-gpu<2"});
    check(EditRequirement{file, 3, "magika"});
    check(EditRequirement{file, 0, "", "numpy<2"});
  }
}

}  // namespace

std::optional<InstallCommand> fuzzed_manifest(std::string_view bytes) {
  const std::string name = text_after(bytes, "", "\n");
  try_edits(name, bytes.substr(name.size()));
  const auto manifest = parse_manifest(name, bytes.substr(name.size()), selection_for(bytes));
  require(manifest || !manifest.error().message.empty(), "a refusal gives its reason");
  if (!manifest) return std::nullopt;
  for (const auto* list : {&manifest->requirements, &manifest->constraints, &manifest->overrides}) {
    for (const DeclaredRequirement& declared : *list) {
      const auto requirement = Requirement::parse(declared.text);
      require(requirement && requirement->url.empty(), "a requirement reads back, and has no URL");
      require(!contains(declared.wheel, "/"), "a wheel has no path");
    }
  }
  InstallCommand command;
  const auto include = [](const std::string& /*path*/, bool /*constraints*/, InstallCommand& /*command*/) {
    return Result<>();
  };
  return add_manifest(*manifest, name, include, command) ? std::optional(command) : std::nullopt;
}

std::optional<InstallCommand> fuzzed_lock(std::string_view bytes) {
  const std::string name = text_after(bytes, "", "\n");
  const std::string_view content = bytes.substr(name.size());
  if (!is_lock_name(name)) {
    ResolverRun run;
    read_resolver_error(content, run);
    static_cast<void>(parse_pip_report(content));
    return std::nullopt;
  }
  const auto lock = parse_lock(name, content, "", selection_for(bytes));
  require(lock || !lock.error().message.empty(), "a refusal gives its reason");
  if (!lock) return std::nullopt;
  for (const char* platform : {"manylinux_2_28_x86_64", "win_amd64"}) {
    Strings names;
    for (const PinnedPackage& package :
         pinned_packages(**lock, WheelTag::of_cpython("3.11", platform), "3.11.99").value_or({})) {
      require(!is_in(package.name, names), "a package is installed once");
      require(Requirement::parse(package.name).has_value(), "a package has a valid name");
      names.push_back(package.name);
    }
  }
  return InstallCommand{.lock = *lock};
}

Strings manifest_seeds() {
  return {R"(pyproject.toml
[project]
name = "demo"
requires-python = ">=3.10"
dependencies = ["magika>=0.6; os_name == 'posix'", "torch", "tool @ git+https://git.example/tool"]
optional-dependencies = { gpu = ["onnxruntime-gpu"], all = ["demo[gpu]; sys_platform == 'linux'"] }
[dependency-groups]
dev = ["demo[all]", { include-group = "lint" }]
lint = ["ruff"] # kept
[tool.uv]
override-dependencies = ["onnxruntime; sys_platform == 'never'"]
sources = { torch = [{ index = "cu" }, { path = "torch-2.4.0-cp311-cp311-linux_aarch64.whl", marker = "os_name == 'posix'" }] }
)",
          R"(pyproject.toml
[tool.poetry.dependencies]
python = "^3.9 || ~3.8.1"
numpy = [{ version = "^1.24", python = "<3.12" }, { version = ">= 2.0 <3", platform = "linux" }]
onnxruntime-gpu = { version = "1.18.*", optional = true, source = "feed" }
[tool.poetry.extras]
gpu = ["onnxruntime-gpu"]
[tool.poetry.group.dev.dependencies]
onnx = "~1.16"
)",
          R"(pyproject.toml
project = { dependencies = ["onnxruntime"] }
[tool.pdm]
dev-dependencies = { test = ["-e file:///src#egg=mine"] }
resolution = { excludes = ["sympy"], overrides = { numpy = "1.26.4" } }
)",
          R"(pixi.toml
dependencies = { python = "3.11.*", numpy = { version = ">=1.26,<2|2.1" } }
target.win-64.pypi-dependencies = { onnxruntime-directml = "*" }
feature.gpu.pypi-dependencies = { onnxruntime-gpu = { version = ">=1.18", extras = ["cuda"] } }
environments = { default = ["gpu"] }
pypi-options.dependency-overrides.onnxruntime = { version = "*", env-markers = "os_name == 'never'" }
)",
          R"(Pipfile
packages = { onnxruntime = "==1.18.0", pywin32 = { version = "*", sys_platform = "== 'win32'" } }
requires = { python_version = "3.11" }
)",
          R"(environment.yml
name: &name onnx
dependencies:
  - python=3.11 # kept
  - *name
  - conda-forge::numpy >=1.26 py311*
  - sel(win): pywin32
  - pip: [onnxruntime==1.18.0, -r more.txt, "--extra-index-url https://index.example/gpu"]
)"};
}

Strings lock_seeds() {
  return {R"(uv.lock
version = 1
requires-python = ">=3.10"
[[package]]
name = "demo"
source = { virtual = "." }
dependencies = [{ name = "onnxruntime", version = "1.17.3", marker = "os_name == 'posix'" }]
optional-dependencies = { gpu = [{ name = "numpy", extra = ["a"] }] }
[[package]]
name = "onnxruntime"
version = "1.17.3"
source = { registry = "https://index.example/simple" }
dependencies = [{ name = "numpy" }]
wheels = [{ url = "https://index.example/onnxruntime-1.17.3-cp311-cp311-manylinux_2_28_x86_64.whl" }]
[[package]]
name = "numpy"
version = "2.2.6"
source = { registry = "https://index.example/simple" }
sdist = {}
)",
          R"(poetry.lock
extras = { gpu = ["onnxruntime-gpu"] }
[[package]]
name = "onnxruntime-gpu"
version = "1.18.0"
groups = ["main", "dev"]
markers = { main = "extra == 'gpu'" }
python-versions = ">=3.8"
files = [{ file = "onnxruntime_gpu-1.18.0-cp311-cp311-win_amd64.whl" }]
)",
          R"(poetry.lock
metadata = { lock-version = "1.1", files = { magika = [{ file = "magika-0.5.1.tar.gz" }] } }
[[package]]
name = "magika"
version = "0.5.1"
dependencies = { onnxruntime = [{ version = "^1.17", optional = true }] }
extras = { cpu = ["onnxruntime>=1.17"] }
)",
          R"(pdm.lock
metadata = { groups = ["default", "gpu"], targets = [{ requires_python = ">=3.9", platform = "windows_amd64" }] }
package = [{ name = "magika", version = "0.5.1", dependencies = ["onnxruntime>=1; os_name == 'nt'"] },
  { name = "magika", version = "0.5.1", extras = ["a"] }, { name = "onnxruntime", version = "1.18.0" }]
)",
          R"(pylock.toml
lock-version = "1.0"
extras = ["gpu"]
packages = [{ name = "onnxruntime", archive = { path = "onnxruntime-1.18.0-py3-none-any.whl" } },
  { name = "onnxruntime-gpu", version = "1.18.0", marker = "'gpu' in extras", wheels = [{ name = "a-1-cp311-abi3-win_amd64.whl" }] }]
)",
          R"(pixi.lock
environments:
  default:
    packages:
      linux-64:
      - conda: &python https://conda.example/linux-64/python-3.11.9-h0_0.conda
      - pypi: ./onnxruntime-1.18.0-cp311-cp311-linux_x86_64.whl
packages:
- conda: *python
- pypi: ./onnxruntime-1.18.0-cp311-cp311-linux_x86_64.whl
  name: onnxruntime
  version: 1.18.0
  requires_dist: [numpy]
)",
          R"(Pipfile.lock
{"_meta": {"requires": {"python_version": "3.11"}}, "default": {"onnxruntime": {"version": "==1.17.3"},
 "numpy": {"version": "==2.2.6", "markers": "os_name == 'posix'"}}, "develop": {"mine": {"path": "."}}}
)",
          R"(pip's report
{"install": [{"metadata": {"name": "a", "version": "1"}, "download_info": {"url": "a-1-py3-none-any.whl"}}]}
)",
          R"(uv's error
error: No solution found when resolving dependencies
  cause: Because all versions of docopt have no usable wheels and you require docopt, we can conclude that
hint: Wheels are required for `docopt`
)"};
}

}  // namespace ortvet
