"""Times the check of a Node.js project against `require`: check_against_require.py ORTVET PROJECT."""

import json
import os
import subprocess
import sys

from check_against_import import print_medians, seconds

# A model with one Relu. The first session makes the runtime register its operators, which no proof can avoid.
MODEL = (
    "0807420210093a2f0a0c0a0178120179220452656c75120167"
    "5a0d0a017812080a06080112020a00620d0a017912080a06080112020a00"
)
BASELINES = {
    "the import": "require('onnxruntime-node')",
    "one session": f"require('onnxruntime-node').InferenceSession.create(Buffer.from('{MODEL}', 'hex'))",
}


def main(ortvet: str, project: str) -> None:
    env = {"PATH": os.environ["PATH"], "ORT_DISABLE_TELEMETRY": "1", "NODE_PATH": f"{project}/node_modules"}
    check = [ortvet, "check", "--project", project]
    report = json.loads(subprocess.check_output([*check, "--format", "json"], env=env))
    if "verified" not in [provider["state"] for provider in report["environments"][0]["providers"]]:
        sys.exit("the proof did not pass, so the time would mean nothing")
    for name, script in BASELINES.items():
        pairs = [(seconds([check], env), seconds([["node", "-e", script]], env)) for _ in range(40)]
        print_medians(f"against {name}: check", pairs)


if __name__ == "__main__":
    main(*sys.argv[1:])
