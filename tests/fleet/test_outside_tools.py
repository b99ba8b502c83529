import json

from openapi_spec_validator import validate

from support.hub import answer
from support.outside_tools import checked_metrics, run_schemathesis
from support.program import FIXTURES


def test_promtool_an_openapi_validator_and_schemathesis_accept_a_hub(ortvet, hub):
    device = hub.add("one", json.loads((FIXTURES / "healthy.json").read_text()))
    assert 'ortvet_fleet_devices{status="ok"} 1' in checked_metrics(hub, hub.tokens["reader"])
    validate(answer(hub.get("openapi.json")))
    run_schemathesis(ortvet, hub, hub.tokens["reader"], f'[parameters]\n"path.device" = "{device.id}"')
