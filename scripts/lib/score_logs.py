"""Scores `ortvet explain --no-probe` on labelled logs. docs/contributing.md describes the rows."""

import argparse
import json
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def explain(binary: str, log: str, *flags: str) -> str:
    command = [binary, "explain", "--no-probe", *flags]
    done = subprocess.run(command, input=log.encode(errors="replace"), capture_output=True, check=False)
    return done.stdout.decode()


def judge(row: Json, report: Json) -> str:
    outcome = report["log"]["outcome"]
    if report["status"] == "unknown":
        return "unknown"
    if report["status"] == "ok":
        if row["accept"]:
            return "failure called OK"
        return "right" if row.get("kind", outcome) == outcome else f"called {outcome}"
    if report["findings"][0]["id"] in row["accept"]:
        return "right"
    return "wrong family" if outcome == "family" else "firm wrong cause"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("file", type=Path, help="one JSON object a line, with log, accept and log_sufficient")
    parser.add_argument(
        "--answers", type=Path, help="write each row with ortvet's answer, to judge the fixes"
    )
    arguments = parser.parse_args()
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    answers = []
    for number, line in enumerate(arguments.file.read_text(encoding="utf-8-sig").split("\n"), 1):
        if not line.strip():
            continue
        row = json.loads(line)
        report = json.loads(explain(arguments.binary, row["log"], "--format", "json"))
        group = "the log suffices" if row.get("log_sufficient", True) else "it does not"
        result = judge(row, report)
        groups[group][result] += 1
        if arguments.answers:
            answers.append({"line": number, **row, "answer": explain(arguments.binary, row["log"])})
        if result != "right":
            wanted = " or ".join(row["accept"]) or row.get("kind", "no finding")
            print(f"line {number} ({group}): {result}, {report['findings'][0]['id']} for {wanted}")
    for name, tally in groups.items():
        counts = ", ".join(f"{count} {result}" for result, count in tally.most_common())
        print(f"{name}: {counts}; {tally['right'] / tally.total():.1%} of {tally.total()} right")
    if arguments.answers:
        arguments.answers.write_text("".join(json.dumps(one) + "\n" for one in answers), encoding="utf-8")


if __name__ == "__main__":
    main()
