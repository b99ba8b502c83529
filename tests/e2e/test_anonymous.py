"""On a real snapshot, into which names and serial numbers are put."""

import json

import pytest

from support.program import FIXTURES, ids

SERIAL = "GPU-8a1b2c3d-1111-2222-3333-444455556666"


def personal(ortvet, user, host):
    text = (FIXTURES / "healthy.json").read_text().replace("/srv/app", f"/home/{user}/app")
    snapshot = json.loads(text)
    facts = snapshot["facts"]
    facts["hostname"] = host
    facts["devices"]["files"] = [{"path": "/dev/nvidia0", "group": user}]
    (environment,) = facts["environments"]
    environment["context"] |= {
        "user": user,
        "env": {"CUDA_VISIBLE_DEVICES": SERIAL, "LD_LIBRARY_PATH": f"/home/{user}/site-packages/nvidia/cuda"},
    }
    environment["runtime"]["providers"].insert(0, "CUDAExecutionProvider")
    message = f"CUDA failure 100: no CUDA-capable device is detected ; hostname={host} ; Serial Number: X9Z"
    environment["runtime"]["proofs"].append(
        {
            "provider": "CUDAExecutionProvider",
            "failed_stage": "session",
            "failure": {"kind": "exception", "type": "RuntimeError", "message": message},
        }
    )
    (ortvet.cwd / "mine.json").write_text(json.dumps(snapshot))
    return snapshot


def anonymised(ortvet):
    snapshot = ortvet.snapshot("--snapshot", "mine.json", "--anonymous")
    (ortvet.cwd / "anonymous.json").write_text(json.dumps(snapshot))
    return snapshot


def diagnosis(ortvet, name):
    report = ortvet.check("--snapshot", name, "--require", "cuda")
    return report["status"], ids(report), [p["state"] for p in report["environments"][0]["providers"]]


def test_names_and_serials_are_gone_everywhere(ortvet, serve):
    original = personal(ortvet, "zq7user", "zq7-host.corp.example")
    original["facts"]["toolchains"][0]["path"] = "/data/zq7user/bin/gcc"
    original["facts"]["system"]["kernel"] += "-zq7-host"
    original["facts"]["environments"][0]["runtime_elsewhere"] = [r"C:\Users\Zq7 Other\python.exe"]
    (ortvet.cwd / "mine.json").write_text(json.dumps(original))
    daemon = serve("--snapshot", "mine.json")
    old_id = original["facts"]["environments"][0]["id"]
    for text in [
        json.dumps(anonymised(ortvet)),
        ortvet.run("--snapshot", "mine.json", "--anonymous", "--format", "markdown").stdout,
        daemon.get("snapshots/latest?anonymous").text,
        daemon.get("snapshots/1?anonymous=true").text,
        daemon.get(f"gate?anonymous&environment={old_id}").text,
    ]:
        assert "/home/user/app" in text
        assert [word for word in ("zq7", "corp", "8a1b2c3d", "x9z", old_id) if word in text.lower()] == []


@pytest.mark.parametrize(
    ("user", "host"),
    [("zq7user", "zq7"), ("nvidia", "cuda"), ("pi", "gpu"), ("onnxruntime", "numpy"), ("lib", "device")],
)
def test_it_diagnoses_the_same_whatever_people_are_called(ortvet, user, host):
    personal(ortvet, user, host)
    facts = anonymised(ortvet)["facts"]
    (environment,) = facts["environments"]
    assert diagnosis(ortvet, "anonymous.json") == diagnosis(ortvet, "mine.json")
    assert (facts["hostname"], environment["context"]["user"]) == ("anonymous", "user")
    assert facts["devices"]["files"] == [{"path": "/dev/nvidia0", "group": "user"}]
    assert environment["context"]["env"]["LD_LIBRARY_PATH"] == "/home/user/site-packages/nvidia/cuda"
    assert environment["runtime"]["import"]["origin"].endswith("/site-packages/onnxruntime/__init__.py")
    assert "CUDA-capable device is detected ; hostname=anonymous ;" in json.dumps(environment)


def test_root_stays_since_commands_depend_on_it_and_twice_is_once(ortvet):
    personal(ortvet, "root", "zq7")
    once = anonymised(ortvet)
    assert once["facts"]["environments"][0]["context"]["user"] == "root"
    assert ortvet.snapshot("--snapshot", "anonymous.json", "--anonymous") == once
