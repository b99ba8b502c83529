"""A real runtime, with a provider that start-up code makes misbehave."""

import shutil

import pytest

from support.daemon import eventually
from support.disk import Disk
from support.environments import site_packages, virtual_environment
from support.program import ids, states

# It lists two more providers. Each runs on the CPU, after doing what the test gives it to do.
SHIM = """
import json, os, onnxruntime as ort

ort.get_available_providers = lambda: ["OneExecutionProvider", "TwoExecutionProvider", "CPUExecutionProvider"]

class Session(ort.InferenceSession):
    def __init__(self, model, options=None, providers=None, **more):
        self.name, self.shown, self.offset = providers[0], providers[0], 0
        if self.name == "OneExecutionProvider":
            {}
        super().__init__(model, options, providers=["CPUExecutionProvider"])
    def get_providers(self):
        return [self.name]
    def run(self, *arguments):
        return [super().run(*arguments)[0] + self.offset]
    def end_profiling(self):
        path = super().end_profiling()
        text = open(path).read().replace("CPUExecutionProvider", self.shown)
        open(path, "w").write(text)
        return path

ort.InferenceSession = Session
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return virtual_environment(
        tmp_path_factory.mktemp("proofs") / "env", "3.11", "onnxruntime==1.31.1", manager="uv"
    )


def misbehave(python, code):
    (site_packages(python) / "shim.py").write_text(SHIM.format(code))
    (site_packages(python) / "shim.pth").write_text("import shim\n")


@pytest.mark.parametrize(
    ("code", "state", "stage", "words"),
    [
        ("pass", "verified", None, ""),
        ("os.abort()", "broken", "session", "crashes"),
        ("self.name = 'CPUExecutionProvider'", "broken", "session", "fails to start"),
        ("self.offset = 1", "broken", "output", "wrong result"),
        ("raise RuntimeError('out of memory')", "broken", "session", "free memory"),
        ("self.shown = 'CPUExecutionProvider'", "unverified", None, "nodes ran on CPU"),
    ],
)
def test_an_unlisted_provider_gets_the_proof_and_hides_no_other(ortvet, python, code, state, stage, words):
    misbehave(python, code)
    (ortvet.home / "tmp").mkdir()
    report = ortvet.check("--python", python, "--require", "one", env={"TMPDIR": ortvet.home / "tmp"})
    assert states(report) == {"CPU": "verified", "Two": "verified", "One": state}
    one = report["environments"][0]["providers"][-1]
    assert (one["stage"], words in (one["reason"] or "")) == (stage, True)
    assert report["status"] == {"verified": "ok", "broken": "error", "unverified": "unknown"}[state]
    assert list((ortvet.home / "tmp").iterdir()) == []


def test_a_full_temporary_folder_is_no_providers_fault(ortvet, launch, python):
    misbehave(python, "pass")
    disk = launch(Disk)
    disk.fill()
    report = ortvet.check("--python", python, env={"TMPDIR": disk.path})
    assert states(report) == {"CPU": "verified", "Two": "verified", "One": "verified"}


@pytest.mark.full
def test_the_daemon_does_not_occupy_a_device_again_unless_something_changed(ortvet, serve, python):
    uses = ortvet.cwd / "uses"
    misbehave(python, "open('uses', 'a').write('x')")
    daemon = serve("--python", python, env={"ORTVET_SCAN_INTERVAL": "1", "ORTVET_LOG_LEVEL": "debug"})
    eventually(lambda: "still holds" in daemon.log())
    before, scans = uses.read_text(), daemon.log().count("still holds")
    eventually(lambda: daemon.log().count("still holds") >= scans + 2)
    assert uses.read_text() == before
    (site_packages(python) / "new-1.0.dist-info").mkdir()
    assert ids(daemon.get("report").json) == []
    assert uses.read_text() != before


def test_a_plugin_with_the_names_of_onnxruntime_ep_mlx_is_tried(ortvet, python):
    misbehave(python, "pass")
    module = site_packages(python) / "onnxruntime_ep_mlx"
    module.mkdir()
    library = module / "libonnxruntime_mlx_ep.so"
    library.write_text("This stands in for the plugin's library.")
    (module / "__init__.py").write_text(
        f"ep_name = lambda: 'MLXExecutionProvider'\nlibrary_path = lambda: {str(library)!r}\n"
    )
    try:
        assert states(ortvet.check("--python", python))["MLX"] == "broken"
    finally:
        shutil.rmtree(module)
