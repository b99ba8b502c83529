"""Times the check of a Node.js project against importing its runtime: check_against_require.py ORTVET PROJECT."""

import json
import os
import subprocess
import sys

from check_against_import import print_medians, seconds


def main(ortvet: str, project: str) -> None:
    env = {"PATH": os.environ["PATH"], "ORT_DISABLE_TELEMETRY": "1", "NODE_PATH": f"{project}/node_modules"}
    check = [ortvet, "check", "--project", project]
    report = json.loads(subprocess.check_output([*check, "--format", "json"], env=env))
    if "verified" not in [provider["state"] for provider in report["environments"][0]["providers"]]:
        sys.exit("the proof did not pass, so the time would mean nothing")
    require = ["node", "-e", "require('onnxruntime-node')"]
    print_medians("check", [(seconds([check], env), seconds([require], env)) for _ in range(40)])


if __name__ == "__main__":
    main(*sys.argv[1:])
