"""Real Node.js projects and managers. ortvet's verdict must be what running the program shows."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from support.applications import Application, relu_model
from support.daemon import eventually
from support.environments import INSTALLING, call
from support.hub import pushed
from support.kept import kept
from support.program import ids, states

TRANSFORMERS = {"@huggingface/transformers": "4.3.2"}
# Each manager's package, and its command for a clean install from the lock.
MANAGERS = {
    "npm": ("npm@11.19.1", "npm ci"),
    "npm-10": ("npm@10.9.4", "npm ci"),
    "pnpm": ("pnpm@12.31.0", "pnpm install --frozen-lockfile --config.strict-dep-builds=false"),
    "pnpm-10": ("pnpm@10.34.11", "pnpm install --frozen-lockfile"),
    "yarn-1": ("yarn@1.22.22", "yarn install --frozen-lockfile"),
    "yarn-4": ("@yarnpkg/cli-dist@4.19.0", "yarn install --immutable"),
}
SKIP = "ONNXRUNTIME_NODE_INSTALL=skip ONNXRUNTIME_NODE_INSTALL_CUDA=skip"
PROGRAM = """
for (const name of process.argv.slice(4)) require(name);
const ort = require("onnxruntime-node");
ort.InferenceSession.create(process.argv[2], { executionProviders: [process.argv[3]] })
  .then(async (session) => {
  const { y } = await session.run({ x: new ort.Tensor("float32", new Float32Array(8).fill(2), [1, 8]) });
  if (y.data[0] !== 2) throw new Error("wrong result");
});
"""

full = pytest.mark.full
every_manager = pytest.mark.parametrize("manager", MANAGERS)


def manager_folder(manager):
    folder = kept(manager, lambda new: call("npm", "install", "--prefix", new, MANAGERS[manager][0]))
    return folder / "node_modules/.bin"


def project(ortvet, dependencies, manager=None, imports=(), install=True, model="relu.onnx", **manifest):
    folder = ortvet.home / "my appé"
    folder.mkdir()
    content = {"name": "app", "version": "1.0.0", "private": True, "dependencies": dependencies, **manifest}
    (folder / "package.json").write_text(json.dumps(content, indent=2))
    (folder / "app.js").write_text(PROGRAM)
    relu_model(folder / "relu.onnx")
    relu_model(folder / "new.onnx", ir=10, opset=21)
    node = "yarn node" if manager == "yarn-4" else "node"
    flags = ["--project", folder, "--model", folder / model]
    app = Application(ortvet, flags, f"{node} app.js {model} cpu {' '.join(imports)}", folder)
    app.env |= {"YARN_ENABLE_TELEMETRY": "0", "YARN_ENABLE_IMMUTABLE_INSTALLS": "false"}
    if manager:
        app.env["PATH"] = f"{manager_folder(manager)}:{INSTALLING['PATH']}"
    if manager == "yarn-4":
        (folder / "yarn.lock").touch()
        if imports:
            # transformers.js imports a package that it does not declare, which Plug'n'Play refuses.
            app.env["YARN_NODE_LINKER"] = "node-modules"
    if install:
        lenient = "--config.strict-dep-builds=false" if manager == "pnpm" else ""
        app.shell(f"{SKIP} {(manager or 'npm').partition('-')[0]} install {lenient}")
    return app


def install_again(app, manager):
    app.shell(f"rm -rf node_modules .yarn .pnp.cjs; {SKIP} {MANAGERS[manager][1]}")


def native_folder(app):
    return Path(app.check()["environments"][0]["application"]["library"]).parent


def test_an_old_release_and_a_newer_model(ortvet, serve, hub):
    app = project(ortvet, {"onnxruntime-node": "1.14.0"})
    package = app.cwd / "node_modules/onnxruntime-node"
    report = app.is_healthy()
    assert report["environments"][0]["application"]["launcher"]["name"] == "Node.js"
    for given in (package, package / "bin/napi-v3/linux/x64"):
        assert ortvet.check("--library", given)["environments"][0]["id"] == report["environments"][0]["id"]
    (trial,) = ortvet.report("try", app.cwd / "relu.onnx", "--project", app.cwd)["trials"]
    assert trial["state"] == "ran"

    daemon = serve("--project", app.cwd)
    assert daemon.get("gate").status == 200
    binding = next(package.glob("bin/*/linux/x64/*.node"))
    binding.rename(ortvet.home / "binding")
    eventually(lambda: daemon.get("gate").status == 412)
    app.is_broken("ort.broken-install")
    assert ids(ortvet.check("--library", binding.parent)) == ["ort.broken-install"]
    pushed(ortvet, hub.url, "--project", app.cwd, "--name", "kiosk")
    assert hub.names("cause=ort.broken-install") == ["kiosk"]
    (ortvet.home / "binding").rename(binding)
    eventually(lambda: daemon.get("gate").status == 200)
    assert len(daemon.history()) == 3

    (step,) = ortvet.check("--project", app.cwd, "--model", app.cwd / "new.onnx")["plan"]
    assert step["commands"][1:] == [
        "npm pkg set dependencies.onnxruntime-node=1.18.0",
        "ONNXRUNTIME_NODE_INSTALL_CUDA=skip npm install",
    ]


@full
@every_manager
def test_the_upgrade_for_a_model_lasts(ortvet, manager):
    app = project(ortvet, {"onnxruntime-node": "1.14.0"}, manager, model="new.onnx")
    app.is_broken("model.ir-too-new")
    before = (app.cwd / "package.json").read_text()
    assert (app.apply().returncode, (app.cwd / "package.json").read_text()) == (1, before)
    assert app.apply("--edit-project").returncode == 0
    app.is_healthy()
    install_again(app, manager)
    app.is_healthy()


@full
@every_manager
def test_a_second_copy_from_transformers(ortvet, manager):
    app = project(ortvet, {"onnxruntime-node": "1.24.3", **TRANSFORMERS}, manager, imports=TRANSFORMERS)
    app.follow_plan(app.is_broken("ort.conflicting-packages"))
    install_again(app, manager)
    assert [copy["version"] for copy in app.is_healthy()["environments"][0]["application"]["copies"]] == [
        "1.30.0"
    ]


@full
@every_manager
def test_a_missing_binding(ortvet, manager):
    app = project(ortvet, {"onnxruntime-node": "1.22.0"}, manager)
    app.is_healthy()
    (native_folder(app) / "onnxruntime_binding.node").unlink()
    app.is_broken("ort.broken-install")
    assert app.apply().returncode == 0
    app.is_healthy()


@full
@pytest.mark.parametrize(
    ("damage", "finding"),
    [
        ("rm -r node_modules/onnxruntime-node/bin/*/linux", "ort.library-not-found"),
        (
            "truncate -s 1M node_modules/onnxruntime-node/bin/*/linux/x64/libonnxruntime.so.1",
            "ort.broken-install",
        ),
        ("rm -r node_modules/onnxruntime-common", "ort.broken-install"),
        ("rm -r node_modules/onnxruntime-node/dist package-lock.json", "ort.broken-install"),
        ("rm -r node_modules", "ort.not-installed"),
    ],
)
def test_other_damage(ortvet, damage, finding):
    app = project(ortvet, {"onnxruntime-node": "1.31.1"})
    app.shell(damage)
    app.is_broken(finding)
    assert app.apply().returncode == 0
    app.is_healthy()


@full
@pytest.mark.parametrize("platform", ["--os=darwin --cpu=arm64", "--libc=musl"])
def test_node_modules_from_another_platform(ortvet, platform):
    app = project(ortvet, TRANSFORMERS, imports=TRANSFORMERS, install=False)
    app.shell(f"{SKIP} npm install {platform}")
    app.follow_plan(app.is_broken("ort.library-not-found"))


@full
@pytest.mark.parametrize(("other", "loads"), [("1.16.3", True), ("1.18.0", False)])
def test_copies_with_different_library_names(ortvet, other, loads):
    """1.18 and 1.20 both import, and the process then aborts."""
    source = ortvet.home / "package"
    source.mkdir()
    (source / "package.json").write_text(
        json.dumps({"name": "other", "version": "1.0.0", "dependencies": {"onnxruntime-node": other}})
    )
    (source / "index.js").write_text("require('onnxruntime-node').InferenceSession.create('relu.onnx');")
    with tarfile.open(ortvet.home / "other.tgz", "w:gz") as archive:
        archive.add(source, "package")
    app = project(ortvet, {"onnxruntime-node": "1.20.1", "other": "file:../other.tgz"}, imports=["other"])
    if loads:
        assert ids(app.is_healthy(), "info") == ["ort.conflicting-packages"]
    else:
        app.follow_plan(app.is_broken("ort.conflicting-packages"))


@full
def test_the_lock_is_read_before_an_install(ortvet):
    app = project(ortvet, {"onnxruntime-node": "1.24.3", **TRANSFORMERS}, imports=TRANSFORMERS, install=False)
    app.shell("npm install --package-lock-only")
    report = app.is_broken("ort.not-installed", "ort.conflicting-packages")
    assert len(report["plan"]) == 1
    assert app.apply("--edit-project").returncode == 0
    app.is_healthy()


@full
def test_a_fix_that_is_not_saved_is_reported(ortvet):
    app = project(ortvet, {"onnxruntime-node": "1.14.0"}, model="new.onnx")
    app.shell(f"{SKIP} npm install --no-save onnxruntime-node@1.22.0")
    assert (app.runs(), ids(app.check())) == (True, ["project.lock-broken"])
    assert app.apply("--edit-project").returncode == 0
    install_again(app, "npm")
    app.is_healthy()


@full
@pytest.mark.parametrize("manager", ["npm", "pnpm", "yarn-1"])
def test_members_of_a_workspace_are_programs_of_their_own(ortvet, manager):
    app = project(ortvet, {}, manager, install=False, workspaces=["packages/*"])
    (app.cwd / "pnpm-workspace.yaml").write_text("packages:\n  - packages/*\n" if manager == "pnpm" else "")
    for name, dependencies in {
        "a": {"onnxruntime-node": "1.22.0"},
        "b": {"onnxruntime-node": "1.20.1"},
        "web": {},
    }.items():
        (app.cwd / "packages" / name).mkdir(parents=True)
        (app.cwd / "packages" / name / "package.json").write_text(
            json.dumps({"name": name, "version": "1.0.0", "dependencies": dependencies})
        )
        shutil.copy(app.cwd / "app.js", app.cwd / "packages" / name)
    app.shell(
        f"{SKIP} {manager.partition('-')[0]} install "
        f"{'--config.strict-dep-builds=false' * (manager == 'pnpm')}"
    )
    app.command = "node packages/a/app.js relu.onnx cpu && node packages/b/app.js relu.onnx cpu"
    assert [one["runtime"]["version"] for one in app.is_healthy()["environments"]] == ["1.22.0", "1.20.1"]

    app.flags = [
        "--project",
        app.cwd / "packages/b",
        "--model",
        relu_model(app.cwd / "newer.onnx", ir=11, opset=23),
    ]
    app.command = "node packages/b/app.js newer.onnx cpu"
    app.is_broken("model.ir-too-new")
    assert app.apply("--edit-project").returncode == 0
    app.is_healthy()
    assert "1.22.0" in (app.cwd / "packages/a/package.json").read_text()


@full
def test_webgpu_is_proven_and_tried_through_node(ortvet, lavapipe):
    app = project(ortvet, {"onnxruntime-node": "1.31.1"})
    app.flags += ["--require", "webgpu"]
    app.command = "node app.js relu.onnx webgpu"
    assert (app.runs(), app.check()["status"]) == (False, "error")
    app.env |= lavapipe
    assert states(app.is_healthy())["WebGpu"] == "verified"
    trials = ortvet.report("try", app.cwd / "relu.onnx", "--project", app.cwd, env=app.env)["trials"]
    assert [(one["state"], one["nodes"]["on_provider"]) for one in trials[:2]] == [("ran", 1), ("ran", 1)]


# In place of the install script's download, the provider's files come from a local directory.
LOCAL_DOWNLOAD = """
if (/script.install/.test(process.argv[1] ?? "")) {
  const fs = require("fs"), path = require("path");
  require(path.resolve("script/install-utils.js")).installPackages = (_, files) => {
    for (const { filepath } of files)
      fs.copyFileSync(path.join(process.env.PROVIDERS, path.basename(filepath)), filepath);
  };
}
"""


@full
@pytest.mark.parametrize("manager", ["npm", "pnpm", "pnpm-10", "yarn-1", "yarn-4"])
def test_a_skipped_install_script_on_the_simulated_gpu(ortvet, manager, java_cuda):
    """The provider's files are those of the GPU jar of the same release."""
    app = project(ortvet, {"onnxruntime-node": "1.29.0"}, manager)
    (ortvet.home / "download.cjs").write_text(LOCAL_DOWNLOAD)
    app.env |= java_cuda.variables | {
        "PROVIDERS": java_cuda.folder,
        "NODE_OPTIONS": f"--require {ortvet.home}/download.cjs",
    }
    app.is_healthy()
    app.flags += ["--require", "cuda"]
    app.command = app.command.replace(" cpu", " cuda")
    report = app.is_broken("ep.library-missing")
    assert "install script" in report["findings"][0]["evidence"][-1]
    assert states(app.follow_plan(report))["CUDA"] == "verified"
