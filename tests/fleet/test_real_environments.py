"""Real agents on environments with real wheels."""

import pytest

from fleet.answers import causes, commands, counts
from support.daemon import eventually
from support.environments import INSTALLING, call, install, virtual_environment
from support.hub import Agent, Hub, answer, pushed
from support.models import model


@pytest.mark.parametrize("tls", [True, pytest.param(False, marks=pytest.mark.full)], ids=["https", "http"])
def test_a_broken_environment_shows_on_the_hub_and_the_groups_plan_cures_it(ortvet, launch, authority, tls):
    hub = launch(Hub, certificate=authority.issue() if tls else None)
    trust = ["--ca-file", authority.file] if tls else []
    # A space and an accent, so that the plan is shown to quote its variable.
    old = virtual_environment(ortvet.home / "old envé", "3.11", "onnxruntime==1.17.3", "numpy==1.26.4")
    new = virtual_environment(ortvet.home / "new", "3.11", "onnxruntime==1.31.1")
    launch(Agent, hub.url, *trust, "--python", old, "--name", "old", interval=60)
    pushed(ortvet, hub.url, *trust, "--python", new, "--name", "new", state="pusher")
    eventually(lambda: counts(hub, "require=cpu") == {"ok": 2})
    assert causes(answer(hub.post("fleet", model(ir=10)))) == [("model.ir-too-new", 1)]
    assert hub.names("install=numpy==2.2.6&status=error") == ["old"]

    install(old, "numpy==2.2.6")
    eventually(lambda: hub.names("cause=ort.numpy-abi") == ["old"])
    failed = hub.get("fleet/gate")
    assert (failed.status, causes(failed.json)) == (412, [("ort.numpy-abi", 1)])
    regression = hub.items("regressions")[0]
    assert regression["summary"] == "numpy 1.26.4 to 2.2.6; ort.numpy-abi appeared"
    assert (regression["device"]["name"], regression["was"], regression["became"]) == ("old", "ok", "error")

    script = "\n".join(commands(failed.json["causes"][0]))
    call("bash", "-euc", script, env={**INSTALLING, "PYTHON": str(old)}, cwd=ortvet.cwd)
    eventually(lambda: hub.get("fleet/gate?require=cpu").status == 200)
