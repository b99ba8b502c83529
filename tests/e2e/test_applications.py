"""What a user may give for an application. The files here are constructed; tests/lab has real ones."""

import gzip
import json
import zipfile

import pytest

from support.environments import call
from support.program import ids

NATIVE = "ai/onnxruntime/native"


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("flag", ["--library", "--program"])
@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("onnxruntime-1.20.0-cp311-cp311-win_amd64.whl", None, "--install"),
        ("microsoft.ml.onnxruntime.1.20.0.nupkg", None, "dotnet publish"),
        ("onnxruntime-android.aar", None, "Android"),
        ("onnxruntime-linux-x64.tgz", gzip.compress(b"x"), "unpack it"),
        ("libonnxruntime.a", b"!<arch>\n", "give the shared library"),
        ("ort-wasm.wasm", b"\0asm\1\0\0\0", "WebAssembly"),
    ],
)
def test_a_sound_file_of_another_kind_is_a_wrong_call(ortvet, flag, name, content, advice):
    if content:
        (ortvet.cwd / name).write_bytes(content)
    else:
        zipped(ortvet.cwd / name, {"a": "b"})
    assert advice in ortvet.refusal(flag, name)


def test_no_flag_starts_an_application(ortvet):
    call(
        "cc",
        "-o",
        ortvet.cwd / "app",
        "-xc",
        "-",
        input='#include <stdio.h>\nint main(void) { fopen("started", "w"); }',
    )
    (ortvet.cwd / "start.sh").write_text("#!/bin/sh\ntouch started\npython3 app.py\n")
    (ortvet.cwd / "start.sh").chmod(0o755)
    assert "--program" in ortvet.refusal("--python", "./app")
    assert "give the Python that runs it" in ortvet.refusal("--python", "./start.sh")
    assert "ortvet run" in ortvet.refusal("--program", "start.sh")
    assert "ONNX Runtime" in ortvet.refusal("--program", "app")
    assert not (ortvet.cwd / "started").exists()


def test_a_jar_for_another_platform_and_one_that_is_cut_short(ortvet):
    members = {"ai/onnxruntime/OrtEnvironment.class": "", f"{NATIVE}/win-x64/onnxruntime.dll": "MZ" * 999}
    jar = zipped(ortvet.cwd / "app.jar", members)
    assert ids(ortvet.check("--library", jar)) == ["ort.library-not-found"]
    jar.write_bytes(jar.read_bytes()[:-60])
    assert ids(ortvet.check("--library", jar)) == ["ort.broken-install"]


def test_a_jar_past_a_limit_is_not_called_broken(ortvet):
    inner = zipped(ortvet.home / "inner.jar", {"ai/onnxruntime/OrtEnvironment.class": ""}).read_bytes()
    jar = zipped(ortvet.cwd / "app.jar", {f"lib/onnxruntime-{number}.jar": inner for number in range(9)})
    done = ortvet.run("--library", jar)
    assert done.returncode in (2, 3)
    assert "more than 8 jars" in done.stdout + done.stderr


def node_project(ortvet, packages):
    root = {"name": "app", "dependencies": {"onnxruntime-node": "1.14.0"}}
    (ortvet.cwd / "package.json").write_text(json.dumps(root))
    (ortvet.cwd / "package-lock.json").write_text(
        json.dumps({"lockfileVersion": 3, "packages": {"": root, **packages}})
    )


def test_a_lock_with_thousands_of_packages_is_read_before_an_install(ortvet):
    others = {f"node_modules/p{number}": {"version": "1.0.0"} for number in range(5000)}
    node_project(ortvet, others | {"node_modules/onnxruntime-node": {"version": "1.14.0"}})
    assert ids(ortvet.check()) == ["ort.not-installed"]
    (environment,) = ortvet.snapshot("--project", ".")["facts"]["environments"]
    assert [copy["version"] for copy in environment["application"]["listed"]] == ["1.14.0"]


@pytest.mark.parametrize("name", ["package.json", "package-lock.json", "pom.xml"])
def test_a_file_that_cannot_be_read_is_named_and_never_ok(ortvet, name):
    if name != "pom.xml":
        node_project(ortvet, {})
    (ortvet.cwd / name).write_text('<project>{"onnxruntime-node": ')
    done = ortvet.run("--project", ".")
    assert done.returncode != 0
    assert name in done.stdout + done.stderr
