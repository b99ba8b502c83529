"""Others' tools, as judges of a daemon or a hub."""

import shutil
import subprocess
import sys
from pathlib import Path

from support.hub import bearer
from support.program import ROOT

TOOLS = Path(sys.executable).parent
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def checked_metrics(server, token=None):
    """Its lines, once promtool has accepted them and each metric is found in the docs."""
    text = server.request("GET", "/metrics", headers=bearer(token)).text
    command = [shutil.which("promtool") or TOOLS / "promtool", "check", "metrics"]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    names = [line.split()[2] for line in text.splitlines() if line.startswith("# TYPE")]
    assert [name for name in names if f"`{name}`" not in (ROOT / "docs/ci.md").read_text()] == []
    return text.splitlines()


def run_schemathesis(ortvet, server, token=None, settings=""):
    # At a gate, 503 is the verdict "unknown".
    settings += '\n[checks.not_a_server_error]\nexpected-statuses = ["2xx", "4xx", "503"]'
    (ortvet.cwd / "schemathesis.toml").write_text(settings)
    command = [TOOLS / "schemathesis", "run", f"{server.url}/api/v1/openapi.json", "--checks", CHECKS]
    command += ["--max-examples", "30", "--seed", "1", "--suppress-health-check", "all"]
    command += ["--header", f"Authorization: Bearer {token}"] if token else []
    done = subprocess.run(command, capture_output=True, **ortvet.options())
    assert done.returncode == 0, done.stdout[-6000:]
    assert [line for line in checked_metrics(server, token) if 'code="500"' in line] == []
