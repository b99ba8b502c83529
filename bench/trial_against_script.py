"""Times `ortvet try` against a plain script and Polygraphy: trial_against_script.py ORTVET PYTHON MODEL.

The model is MiniLM. The script does the same loads and the same number of runs, all in one process.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 11
ENV = {**os.environ, "ORT_DISABLE_TELEMETRY": "1"}
NAMES = ("input_ids", "attention_mask", "token_type_ids")
# ortvet runs the model twice before it starts to time.
WARM_UP = 2

SCRIPT = """
import json, statistics, sys, time, numpy, onnxruntime
model, tokens, warm_up, plan = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), json.loads(sys.argv[4])
ids = numpy.random.default_rng(1).integers(1000, 2000, (1, tokens))
feeds = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
medians = []
for provider, runs in plan:
    session = onnxruntime.InferenceSession(model, providers=[provider])
    times = []
    for _ in range(warm_up + runs):
        start = time.perf_counter()
        session.run(None, feeds)
        times.append(time.perf_counter() - start)
    medians.append(1000 * statistics.median(times[warm_up:]))
    del session
print(json.dumps(medians))
"""


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, env=ENV, check=True, capture_output=True, text=True)
    return time.perf_counter() - start, done.stdout


def against_script(trial: list[str], python: str, model: str, tokens: int, flags: list[str]) -> None:
    wholes: list[tuple[float, float]] = []
    medians: dict[str, list[tuple[float, float]]] = {}
    for _ in range(ROUNDS):
        ours, report = timed([*trial, "--dim", f"sequence_length={tokens}", *flags])
        trials = json.loads(report)["trials"]
        plan = json.dumps([[one["provider"], one["runs"]] for one in trials])
        theirs, printed = timed([python, "-c", SCRIPT, model, str(tokens), str(WARM_UP), plan])
        wholes.append((ours, theirs))
        for one, p50 in zip(trials, json.loads(printed), strict=True):
            medians.setdefault(one["provider"], []).append((one["latency_ms"]["p50"], p50))
    print(f"  {tokens} tokens, {' '.join(flags) or 'the default number of runs'}:")
    show("whole command, s", wholes)
    for provider, pairs in medians.items():
        show(f"p50 on {provider}, ms", pairs)


def show(label: str, pairs: list[tuple[float, float]]) -> None:
    ours, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
    ratio = statistics.median(one / other for one, other in pairs)
    print(f"    {label}: {ours:.2f} against {theirs:.2f}, {ratio:.2f} times")


def against_polygraphy(trial: list[str], python: str, model: str, runs: int) -> None:
    polygraphy = [python, str(Path(python).with_name("polygraphy")), "run", model, "--onnxrt"]
    polygraphy += ["--providers", "cpu", "--iterations", str(WARM_UP + runs)]
    polygraphy += ["--input-shapes", *(f"{name}:[1,16]" for name in NAMES)]
    ours = [*trial, "--require", "cpu", "--runs", str(runs)]
    print(f"  against polygraphy run, {runs} runs on the CPU:")
    show("whole command, s", [(timed(ours)[0], timed(polygraphy)[0]) for _ in range(ROUNDS)])


def main(ortvet: str, python: str, model: str) -> None:
    trial = [ortvet, "try", model, "--python", python, "--format", "json"]
    against_script(trial, python, model, 16, [])
    against_script(trial, python, model, 128, ["--runs", "100"])
    for runs in (10, 100):
        against_polygraphy(trial, python, model, runs)


if __name__ == "__main__":
    main(*sys.argv[1:])
