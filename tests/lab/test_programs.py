"""Real programs on real libraries. ortvet's verdict must be what running the program shows.

The .NET directories are constructed, around a real library.
"""

import json
import shutil

import pytest

from lab.test_run import cplusplus_program
from support.applications import Application, relu_model
from support.environments import call, install, virtual_environment
from support.program import ids, states
from support.watching import C_PROGRAM, wheel_library

full = pytest.mark.full

BUNDLED = """
import sys, numpy, onnxruntime
open("started", "w").close()
session = onnxruntime.InferenceSession("relu.onnx", providers=[sys.argv[1]])
session.run(None, {"x": numpy.zeros((1, 8), "f4")})
sys.exit(session.get_providers()[0] != sys.argv[1])
"""


@pytest.fixture(scope="module")
def other_release(tmp_path_factory):
    """A directory with another real release."""
    library = wheel_library(
        virtual_environment(tmp_path_factory.mktemp("old"), "3.11", "onnxruntime==1.22.1", manager="uv")
    )
    (library.parent / "libonnxruntime.so.1").symlink_to(library.name)
    return library.parent


@pytest.fixture
def sdk(ortvet, openvino_python):
    """Laid out as ONNX Runtime's own archive is."""
    folder = ortvet.home / "app/onnxruntime-linux-x64/lib"
    folder.mkdir(parents=True)
    (folder / "libonnxruntime.so.1").symlink_to(wheel_library(openvino_python))
    return folder


def linked(ortvet, sdk, *flags):
    folder = ortvet.home / "app/build"
    folder.mkdir()
    call("cc", "-o", folder / "program", C_PROGRAM, sdk / "libonnxruntime.so.1", *flags)
    relu_model(folder / "relu.onnx")
    return Application(
        ortvet, ["--program", folder / "program"], "./program relu.onnx CPU 1 1", folder, dict(ortvet.env)
    )


def fixes(report):
    return [fix["commands"] for fix in report["findings"][0]["fixes"]]


def test_a_healthy_program(ortvet, sdk):
    app = linked(ortvet, sdk, "-Wl,-rpath,$ORIGIN/../onnxruntime-linux-x64/lib")
    assert app.is_healthy()["environments"][0]["application"]["library"] == f"{sdk}/libonnxruntime.so.1"
    assert ortvet.check("--library", app.cwd / "program")["status"] == "ok"
    assert ortvet.check(*app.flags, "--no-run")["status"] == "ok"
    (trial,) = ortvet.report("try", app.cwd / "relu.onnx", *app.flags, "--require", "cpu")["trials"]
    assert trial["state"] == "ran"
    assert ids(app.check("--model", relu_model(app.cwd / "new.onnx", ir=14, opset=21))) == [
        "model.ir-too-new"
    ]


def test_a_library_that_the_loader_does_not_find(ortvet, sdk):
    app = linked(ortvet, sdk)
    report = app.is_broken("ort.library-not-found")
    assert [commands[0].split()[0] for commands in fixes(report)] == ["export", "patchelf", "echo"]
    assert f"-Wl,--disable-new-dtags,-rpath,{sdk}" in report["findings"][0]["fixes"][1]["summary"]
    app.follow_plan(report)


def test_an_older_library_through_ld_library_path(ortvet, sdk, other_release):
    app = linked(ortvet, sdk, f"-Wl,--enable-new-dtags,-rpath,{sdk}")
    app.is_healthy()
    app.env["LD_LIBRARY_PATH"] = str(other_release)
    report = app.is_broken("ort.api-version-mismatch")
    assert report["summary"] == "program needs ONNX Runtime 1.24.1, and the loader gives it 1.22.1."
    app.follow_plan(report)


@full
@pytest.mark.parametrize("through", ["RPATH", "LD_LIBRARY_PATH"])
def test_the_link_flag_and_patchelf(ortvet, sdk, other_release, through):
    call("bash", "-c", 'source "$0"; need_debian patchelf', C_PROGRAM.parents[2] / "scripts/lib/common.sh")
    wrong = [f"-Wl,--disable-new-dtags,-rpath,{other_release}"] if through == "RPATH" else []
    app = linked(ortvet, sdk, *wrong)
    app.env["LD_LIBRARY_PATH"] = str(other_release)
    fix = app.is_broken("ort.api-version-mismatch")["findings"][0]["fixes"][0 if wrong else 1]
    app.type_in(fix["commands"])
    app.is_healthy()
    call(
        "cc",
        "-o",
        app.cwd / "program",
        C_PROGRAM,
        sdk / "libonnxruntime.so.1",
        fix["summary"].split("`")[1],
        *wrong,
    )
    app.is_healthy()


@full
def test_the_ldconfig_line(ortvet, sdk):
    """In a mount namespace, with a copy of /etc."""
    app = linked(ortvet, sdk)
    (line,) = fixes(app.is_broken("ort.library-not-found"))[2]
    copy = f"cp -a /etc {ortvet.home}/etc; mount --bind {ortvet.home}/etc /etc; "
    copy += "mount -t tmpfs none /var/cache/ldconfig"
    check = f"{ortvet.command[0]} --program program"
    call("unshare", "--mount", "bash", "-ec", f"{copy}; {line}; {app.command}; {check}", cwd=app.cwd)


def test_the_library_of_a_wheel_needs_a_link(ortvet, sdk):
    app = linked(ortvet, sdk)
    (sdk / "libonnxruntime.so.1").rename(sdk / "libonnxruntime.so.1.24.1")
    app.follow_plan(app.is_broken("ort.library-not-found"))


def test_a_runtime_behind_another_library(ortvet, sdk):
    engine = ortvet.home / "app/libengine.so"
    call(
        "cc",
        "-shared",
        "-fPIC",
        "-Dmain=infer",
        "-o",
        engine,
        C_PROGRAM,
        sdk / "libonnxruntime.so.1",
        "-Wl,-soname,libengine.so",
    )
    source = "int infer(int, char**); int main(int count, char** words) { return infer(count, words); }"
    folder = engine.parent
    call("cc", "-o", folder / "program", "-xc", "-", "-xnone", engine, f"-Wl,-rpath-link,{sdk}", input=source)
    relu_model(folder / "relu.onnx")
    app = Application(
        ortvet, ["--program", folder / "program"], "./program relu.onnx CPU 1 1", folder, dict(ortvet.env)
    )
    app.type_in(app.is_broken("system.library-missing")["plan"][0]["commands"])
    report = app.is_broken("ort.library-not-found")
    assert report["summary"].startswith("libengine.so needs ONNX Runtime 1.24.1")
    app.follow_plan(report)


def test_a_program_that_opens_the_library_itself_is_not_called_ok(ortvet, sdk):
    call("cc", "-DOPEN_LIBRARY", "-o", ortvet.cwd / "program", C_PROGRAM, "-ldl")
    assert ortvet.check("--program", "program")["status"] == "unknown"
    report = ortvet.check("--program", "program", env={"ORT_DYLIB_PATH": sdk / "libonnxruntime.so.1"})
    assert (report["status"], states(report)["CPU"]) == ("unknown", "verified")


@full
def test_a_cplusplus_program_on_condas_library(ortvet):
    (program,) = cplusplus_program(ortvet.cwd, None)
    relu_model(ortvet.cwd / "relu.onnx")
    Application(ortvet, ["--program", program], "./program", ortvet.cwd, dict(ortvet.env)).is_healthy()


@pytest.fixture(scope="module")
def pyinstaller(tmp_path_factory):
    python = virtual_environment(
        tmp_path_factory.mktemp("pyinstaller"), "3.11", "onnxruntime-openvino==1.24.1"
    )
    install(python, "pyinstaller==6.22.3")
    return python.parent / "pyinstaller"


def bundle(ortvet, pyinstaller, *flags):
    (ortvet.cwd / "app.py").write_text(BUNDLED)
    relu_model(ortvet.cwd / "relu.onnx")
    call(pyinstaller, "--noconfirm", "--clean", *flags, "app.py", cwd=ortvet.cwd)
    program = "dist/app" if "--onefile" in flags else "dist/app/app"
    return Application(
        ortvet,
        ["--program", program, "--require", "openvino"],
        f"{program} OpenVINOExecutionProvider",
        ortvet.cwd,
        dict(ortvet.env),
    )


@full
@pytest.mark.parametrize("kind", ["--onedir", "--onefile"])
def test_a_bundle_without_its_providers(ortvet, pyinstaller, kind):
    # PyInstaller's hook for onnxruntime is from 2024. This empty one stands for a build without it.
    (ortvet.home / "hook-onnxruntime.py").touch()
    flags = [kind, "--additional-hooks-dir", ortvet.home]
    app = bundle(ortvet, pyinstaller, *flags)
    assert "give it with --program" in ortvet.refusal("--python", app.flags[1])
    assert ids(app.check("--no-run")) == ["ep.library-missing"]
    finding = app.check()["findings"][0]
    assert not (ortvet.cwd / "started").exists()
    app.is_broken("ep.library-missing")
    assert "libonnxruntime_providers_openvino.so" in finding["evidence"][0]

    app = bundle(ortvet, pyinstaller, *flags, *finding["fixes"][0]["summary"].split("`")[1].split())
    assert states(app.is_healthy())["OpenVINO"] == "verified"
    trials = ortvet.report("try", "relu.onnx", *app.flags)["trials"]
    assert [one["state"] for one in trials] == ["ran", "ran"]
    files_only = ortvet.check("--program", "dist/app", "--no-run", "--model", "relu.onnx")
    assert (files_only["status"], files_only["environments"][0]["runtime"]["version"]) == ("ok", "1.24.1")
    assert ortvet.snapshot(*app.flags[:2])["facts"] == ortvet.snapshot(*app.flags[:2])["facts"]


@full
def test_a_bundles_program_that_was_copied_alone(ortvet, pyinstaller):
    app = bundle(ortvet, pyinstaller)
    app.is_healthy()
    (ortvet.cwd / "dist/app/_internal").rename(ortvet.home / "_internal")
    assert "copy all of it" in app.is_broken("ort.broken-install")["plan"][0]["summary"]
    (ortvet.home / "_internal").rename(ortvet.cwd / "dist/app/_internal")
    app.is_healthy()


def dotnet_folder(ortvet, other_release, packages, runtime_id=None):
    """`packages` gives the platforms of each native package."""
    target = ".NETCoreApp,Version=v8.0" + (f"/{runtime_id}" if runtime_id else "")
    entries = {"App/1.0.0": {}, "Microsoft.ML.OnnxRuntime.Managed/1.22.1": {}}
    for package, platforms in packages.items():
        paths = {
            platform: f"runtimes/{platform}/native/"
            + ("onnxruntime.dll" if "win" in platform else "libonnxruntime.so")
            for platform in platforms
        }
        assets = {path: {"rid": platform, "assetType": "native"} for platform, path in paths.items()}
        entries[package] = {"native": {paths[runtime_id]: {}}} if runtime_id else {"runtimeTargets": assets}
        if "linux-x64" in paths:
            library = ortvet.cwd / "publish" / ("libonnxruntime.so" if runtime_id else paths["linux-x64"])
            library.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(other_release / "libonnxruntime.so.1", library)
    (ortvet.cwd / "publish").mkdir(exist_ok=True)
    (ortvet.cwd / "publish/App.dll").write_bytes(b"MZ")
    (ortvet.cwd / "publish/App.deps.json").write_text(
        json.dumps({"runtimeTarget": {"name": target}, "targets": {target: entries}})
    )


CPU = "Microsoft.ML.OnnxRuntime/1.22.1"


@pytest.mark.parametrize(
    ("packages", "runtime_id", "findings"),
    [
        ({CPU: ["linux-x64", "win-x64"]}, None, []),
        ({CPU: ["linux-x64"]}, "linux-x64", []),
        ({CPU: ["win-x64"]}, "win-x64", ["ort.library-not-found"]),
        (
            {"Microsoft.ML.OnnxRuntime.DirectML/1.22.1": ["win-x64", "win-arm64"]},
            None,
            ["ort.library-not-found"],
        ),
        ({}, None, ["ort.not-installed"]),
        (
            {CPU: ["linux-x64"], "Microsoft.ML.OnnxRuntime.Gpu.Linux/1.22.1": ["linux-x64"]},
            None,
            ["ort.conflicting-packages"],
        ),
        ({"Microsoft.ML.OnnxRuntime/1.20.0": ["linux-x64"]}, None, ["ort.api-version-mismatch"]),
    ],
)
def test_constructed_dotnet_directories(ortvet, other_release, packages, runtime_id, findings):
    dotnet_folder(ortvet, other_release, packages, runtime_id)
    for given in ("publish", "publish/App.dll"):
        report = ortvet.check("--program", given)
        assert (ids(report), bool(report["plan"])) == (findings, bool(findings))
    if not findings:
        assert states(report)["CPU"] == "verified"
        next(ortvet.cwd.rglob("libonnxruntime.so")).unlink()
        assert ids(ortvet.check("--program", "publish")) == ["ort.broken-install"]
