"""How an image is read. The images are constructed, around a fake runtime; tests/lab has real ones."""

import gzip
import json
import os
import subprocess
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import models
from support.environments import call
from support.hub import answer
from support.image_files import Layout, entry, link, tar_of
from support.native_libraries import build
from support.program import ids

GOOD, TOO_NEW = models.model(), models.model(ir=99)
LIBRARY = "opt/ort/libonnxruntime.so.1.22.1"


def shared_library(path, source, *flags):
    return build(path, "-nostdlib", *flags, source=source)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A runtime that needs one library, which is larger than the part of a file that is kept."""
    folder = tmp_path_factory.mktemp("built")
    needed = shared_library(folder / "libneeded.so.1", "const char filler[40 << 20] = {1};")
    runtime = shared_library(
        folder / "libonnxruntime.so.1", "void *OrtGetApiBase(void) { return 0; }", needed
    )
    base = tar_of(
        {
            "etc/passwd": b"app:x:1000:1000::/home/app:/bin/sh\n",
            LIBRARY: runtime,
            "usr/lib/libneeded.so.1": needed,
        }
    )
    return SimpleNamespace(base=base, runtime=runtime)


def saved(ortvet, *layers, **options):
    return Layout().add(*layers, **options).save(ortvet.cwd / "app.tar")


def model_verdict(ortvet, archive, path):
    done = ortvet.run("--image", archive, "--model", f"image:{path}")
    return {0: "good", 1: "too new", 2: "absent"}[done.returncode]


@pytest.mark.parametrize(
    "compress",
    [bytes, gzip.compress, lambda data: subprocess.check_output(["zstd"], input=data)],
    ids=["plain", "gzip", "zstd"],
)
def test_layers_lie_on_each_other(ortvet, built, compress):
    lower = {
        f"app/{name}.onnx": TOO_NEW
        for name in ("replaced", "deleted", "opaque/old", "gone/old", "was-folder/old", "source")
    }
    upper = tar_of(
        {
            "app/replaced.onnx": GOOD,
            "app/opaque/new.onnx": GOOD,
            "app/opaque/.wh..wh..opq": b"",
            "app/.wh.deleted.onnx": b"",
        },
        {"app/.wh.gone": b"", "app/was-folder": b"", "./app/modèle.onnx": GOOD, "app/by-link/new.onnx": GOOD},
        link("app/hard.onnx", "app/source.onnx", tarfile.LNKTYPE),
        {"app/source.onnx": GOOD},
        link("app/soft.onnx", "../../../app/replaced.onnx"),
        link("app/outside.onnx", str(ortvet.cwd / "outside.onnx")),
        link("app/loop.onnx", "loop.onnx"),
    )
    (ortvet.cwd / "outside.onnx").write_bytes(GOOD)
    archive = saved(
        ortvet,
        built.base,
        tar_of(lower, link("app/by-link", "/usr/lib")),
        b"",
        upper,
        compress=compress,
        WorkingDir="/app",
    )
    expected = {
        "good": ["replaced", "opaque/new", "source", "soft", "modèle", "/usr/lib/new"],
        "too new": ["hard"],
        "absent": ["deleted", "opaque/old", "gone/old", "was-folder/old", "outside", "loop"],
    }
    for verdict, names in expected.items():
        assert [model_verdict(ortvet, archive, f"{name}.onnx") for name in names] == [verdict] * len(names)


def test_a_part_that_was_not_kept_is_read_in_a_second_pass(ortvet, built):
    large = models.field(6, os.urandom(3 << 20).hex()) + TOO_NEW
    archive = saved(ortvet, built.base, tar_of({"blobs/3f9a": large}, link("model.onnx", "blobs/3f9a")))
    assert ids(ortvet.check("--image", archive, "--model", "image:/model.onnx")) == ["model.ir-too-new"]


def test_a_finding_names_its_layers_and_no_secret(ortvet, built):
    history = [
        "/bin/sh -c #(nop) ADD file:" + "a" * 64 + " in / ",
        "RUN |1 PASS=hunter2 /bin/sh -c API_TOKEN=hunter2 rm /usr/lib/* # buildkit",
        "ENV KEY=hunter2",
    ]
    archive = saved(
        ortvet,
        built.base,
        tar_of({"usr/lib/.wh.libneeded.so.1": b""}),
        history=history,
        Env=["KEY=hunter2"],
        Cmd=["/" + LIBRARY, "--token", "hunter2"],
    )
    (finding,) = ortvet.check("--image", archive)["findings"]
    assert finding["evidence"][-2:] == [
        "layer 1 of 2 added libonnxruntime.so.1.22.1: ADD ... /",
        "layer 2 of 2 removed libneeded.so.1: RUN API_TOKEN=... rm /usr/lib/*",
    ]
    assert "hunter2" not in ortvet.run("snapshot", "--image", archive).stdout


def test_a_path_of_the_image_cannot_add_an_instruction(ortvet, built):
    folder = "opt/a\nRUN touch started"
    archive = saved(
        ortvet,
        built.base,
        tar_of({f"{folder}/run": b"#!/bin/true\n"}, entry(f"{folder}/run", content=b"x", mode=0o644)),
        Cmd=[f"/{folder}/run"],
    )
    lines = [
        line
        for line in ortvet.run("fix", "--image", archive).stdout.splitlines()
        if line and not line.startswith("#")
    ]
    assert len(lines) == 1
    assert lines[0].startswith("RUN chmod a+x ")


def test_every_form_gives_the_same_environment_and_leaves_no_file(ortvet, built):
    config = {"os": "linux", "architecture": "amd64", "rootfs": {"diff_ids": ["a", "a"]}}
    manifest = [{"Config": "c.json", "RepoTags": None, "Layers": ["1/layer.tar", "2/layer.tar"]}]
    old = tar_of(
        {"1/layer.tar": built.base, "c.json": json.dumps(config).encode()},
        link("2/layer.tar", "../1/layer.tar"),
        {"manifest.json": json.dumps(manifest).encode()},
    )
    for name, content in {"old.tar": old, "old.tgz": gzip.compress(old, 1), "export.tar": built.base}.items():
        (ortvet.cwd / name).write_bytes(content)
    for folder, archive in {"root": "export.tar", "layout": saved(ortvet, built.base)}.items():
        (ortvet.cwd / folder).mkdir()
        call("tar", "-xf", archive, "-C", folder, cwd=ortvet.cwd)
    env = {"TMPDIR": ortvet.home}
    with subprocess.Popen(["cat", ortvet.cwd / "old.tgz"], stdout=subprocess.PIPE) as pipe:
        reports = [ortvet.check("--image", "-", stdin=pipe.stdout, env=env)]
    reports += [
        ortvet.check("--image", name, env=env)
        for name in ("app.tar", "layout", "old.tar", "old.tgz", "export.tar", "root")
    ]
    assert {(one["summary"], one["environments"][0]["path"]) for one in reports} == {
        ("The files of onnxruntime 1.22.1 show no known problem, and nothing was run.", "/" + LIBRARY)
    }
    assert list(ortvet.home.iterdir()) == []
    assert "set TMPDIR" in ortvet.refusal("--image", "app.tar", env={"TMPDIR": "/proc"})


def test_choosing_among_images(ortvet, built):
    layout = (
        Layout()
        .add(built.base)
        .add(built.base, platform="linux/arm64")
        .add(tar_of(), name="docker.io/library/web:2")
    )
    layout.add(tar_of(), name="windows", platform="windows/amd64")
    layout.manifests.append(
        {"digest": "sha256:" + "0" * 64, "platform": {"os": "linux", "architecture": "s390x"}}
    )
    layout.save(ortvet.cwd / "all.tar")
    assert "linux/amd64 and linux/arm64; choose one with --platform" in ortvet.refusal(
        "--image", "all.tar:app:1"
    )
    assert "PATH:NAME, from app:1 and docker.io/library/web:2" in ortvet.refusal(
        "--image", "all.tar", "--platform", "amd64"
    )
    assert "no image for linux/s390x" in ortvet.refusal("--image", "all.tar", "--platform", "linux/s390x")
    assert "only Linux images" in ortvet.refusal("--image", "all.tar:windows")
    assert ortvet.check("--image", "all.tar:app:1", "--platform", "linux/amd64")["status"] == "ok"
    assert ids(ortvet.check("--image", "all.tar:web:2")) == ["ort.not-installed"]
    assert ids(
        ortvet.check("--image", "all.tar", "--platform", "linux/arm64/v8", "--library", "/" + LIBRARY)
    ) == ["cpu.arch-mismatch"]


def huge_file_header(size):
    return entry("zeros", size=size)[0].tobuf(tarfile.GNU_FORMAT) + bytes(4096)


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (tar_of({"a/../../etc/passwd": b"x"}), "leads out of the archive"),
        (tar_of(link("a", "../b", tarfile.LNKTYPE)), "leads out of the archive"),
        (tar_of(link("a", "b", tarfile.LNKTYPE)), "hard link to /b, which is no file"),
        (tar_of(link("a", "b"), link("b", "a"), {"a/c": b""}), "form a loop"),
        (tar_of({"a": b"", "a/b": b""}), "which is not a directory"),
        (tar_of({"a/" * 3000: b""}), "longer than 4096 bytes"),
        (tar_of({f"{number}/" + "a/" * 2000 + "b": b"" for number in range(30)}), "more than 64 MiB"),
        (huge_file_header(40 << 30), "more than 1 GiB plus 100 times its own size"),
        (huge_file_header(1 << 20), "cut short"),
        (b"text\n" * 400, "cut short or damaged"),
    ],
    ids=range(10),
)
def test_a_bad_layer_is_refused(ortvet, layer, message):
    refusal = ortvet.refusal("--image", saved(ortvet, tar_of({"etc/a": b""}), layer))
    assert "app.tar: layer 2: " in refusal
    assert message in refusal


def test_an_archive_that_is_cut_short_anywhere_is_refused(ortvet):
    whole = saved(ortvet, tar_of({"etc/a": os.urandom(3000), "usr/b": b""})).read_bytes().rstrip(b"\0")
    for form in (whole, gzip.compress(whole)):
        for size in (*range(512, len(form), 512), 700, len(form) - 20):
            (ortvet.cwd / "app.tar").write_bytes(form[:size])
            assert "cut short" in ortvet.refusal("--image", "app.tar"), size
    cut = saved(
        ortvet, tar_of({"etc/a": os.urandom(300_000)}), compress=lambda data: gzip.compress(data)[:200_000]
    )
    assert "layer 1: it is cut short" in ortvet.refusal("--image", cut)


def test_an_index_that_leads_back_to_itself_is_refused(ortvet):
    index = json.dumps({"manifests": [{"digest": "sha256:a"}]}).encode()
    (ortvet.cwd / "app.tar").write_bytes(tar_of({"index.json": index, "blobs/sha256/a": index}))
    assert "leads back to itself" in ortvet.refusal("--image", "app.tar")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["--image", "example.test/app:1"],
            "`docker save example.test/app:1 -o image.tar` or `skopeo copy docker://example.test/app:1 ",
        ),
        (["--image", "app.tar"], "app.tar does not exist"),
        (["--image", "Dockerfile"], "not a tar archive"),
        (["--image", "."], "no root file system"),
        (["--image", ".", "--install", "onnx"], "judged as it is"),
        (["--model", "image:/a.onnx"], "needs --image"),
        (["fix", "--apply", "--image", "."], "cannot change an image"),
        (["snapshot", "--platform", "linux/arm64"], "needs --image"),
    ],
)
def test_wrong_calls(ortvet, arguments, message):
    (ortvet.cwd / "Dockerfile").write_text("FROM scratch\n")
    assert message in ortvet.refusal(*arguments)


def test_a_hub_says_which_devices_can_run_an_image(ortvet, hub, built):
    for name, architecture in {"server": "x86_64", "board": "aarch64"}.items():
        hub.add(
            name,
            {
                "schema": 1,
                "facts": {"hostname": name, "cpu": {"architecture": architecture}, "system": {"os": "linux"}},
            },
        )
    snapshot = ortvet.snapshot("--image", saved(ortvet, built.base))
    fleet = answer(hub.post("fleet?image=true", snapshot))
    assert (fleet["counts"]["ok"], [cause["id"] for cause in fleet["causes"]]) == (1, ["cpu.arch-mismatch"])
    assert [one["name"] for one in answer(hub.post("devices?image=true&status=ok", snapshot))["items"]] == [
        "server"
    ]
    assert hub.post("fleet/gate?image=true", snapshot).status == 412
    assert "snapshot of a machine" in hub.post("fleet?image=true", {"schema": 1, "facts": {}}).text


def test_glibc_is_found_when_the_loader_is_a_copy_in_another_directory(ortvet, built):
    libc = Path(call("cc", "-print-file-name=libc.so.6").strip()).resolve()
    files = {"lib64/ld-linux-x86-64.so.2": built.runtime, "usr/lib/x86_64-linux-gnu/libc.so.6": libc}
    report = ortvet.run("--image", saved(ortvet, built.base, tar_of(files))).stdout
    assert os.confstr("CS_GNU_LIBC_VERSION") in report
