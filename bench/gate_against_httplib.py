"""The gate under wrk, against bare cpp-httplib: gate_against_httplib.py ORTVET PYTHON BARE_SERVER."""

import http.client
import re
import statistics
import subprocess
import sys
import tempfile

from watching import Server, daemon, serving

GATE = "api/v1/gate?require=cpu"
ROUNDS = 3


def rate(server: Server, connections: int) -> float:
    command = ["wrk", "--threads=1", f"--connections={connections}", "--duration=2s", server.url(GATE)]
    said = subprocess.check_output(command, text=True)
    if "Non-2xx" in said:
        sys.exit(said)
    return float(re.findall(r"Requests/sec:\s*([\d.]+)", said)[0])


def main(ortvet: str, python: str, bare_server: str) -> None:
    with daemon(ortvet, python) as ours, tempfile.NamedTemporaryFile() as body:
        connection = http.client.HTTPConnection("127.0.0.1", ours.port)
        connection.request("GET", "/" + GATE)
        reply = connection.getresponse()
        size = body.write(reply.read())
        body.flush()
        made_anyway = ("Content-Length", "Content-Type", "Keep-Alive")
        headers = [word for pair in reply.getheaders() if pair[0] not in made_anyway for word in pair]
        with serving([bare_server, body.name, *headers]) as bare:
            for connections in (64, 10, 1):
                pairs = [(rate(ours, connections), rate(bare, connections)) for _ in range(ROUNDS)]
                gate, plain = (statistics.median(rates) for rates in zip(*pairs, strict=True))
                print(
                    f"{size} bytes, {connections} at a time: "
                    f"gate {gate:.0f}/s, bare {plain:.0f}/s, ratio {gate / plain:.2f}"
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
