"""Measures what `ortvet run` costs a program: run_overhead.py ORTVET PYTHON MINILM C_PROGRAM MODELS.

Each program runs alone and watched, in turns. MODELS is a directory with relu.onnx and dense.onnx.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

ROUNDS = 21
ENV = {**os.environ, "ORT_DISABLE_TELEMETRY": "1", "PRINT_MEASUREMENTS": "1"}

# Like the C program, it ends with the seconds of its runs, and its peak memory in KiB.
SCRIPT = """
import resource, sys, time, numpy, onnxruntime
model, sessions, runs = sys.argv[1], int(sys.argv[3]), int(sys.argv[4])
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
took = 0.0
for _ in range(sessions):
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    names = [one.name for one in session.get_inputs()]
    feeds = {name: numpy.ones((1, 8), "float32" if name == "x" else "int64") for name in names}
    start = time.perf_counter()
    for _ in range(runs):
        session.run(None, feeds)
    took += time.perf_counter() - start
print(took, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def output(command: list[str]) -> list[float]:
    """The numbers of the last line."""
    done = subprocess.run(command, env=ENV, check=True, capture_output=True, text=True)
    return [float(word) for word in done.stdout.splitlines()[-1].split()]


def in_turns(
    one: Callable[[], float], other: Callable[[], float], rounds: int = ROUNDS
) -> list[tuple[float, float]]:
    pairs = []
    for number in range(rounds):
        first, second = (one, other) if number % 2 else (other, one)
        pair = (first(), second())
        pairs.append(pair if number % 2 else pair[::-1])
    return pairs


def inference(label: str, watch: list[str], command: list[str], runs: int) -> None:
    whole = [*command, "CPU", "1", str(runs)]
    pairs = in_turns(lambda: output([*watch, *whole])[0], lambda: output(whole)[0], 2 * ROUNDS)
    ratios = statistics.quantiles([watched / alone for watched, alone in pairs], n=4)
    watched, alone = (1e6 * min(side) / runs for side in zip(*pairs, strict=True))
    print(
        f"  {label}: {ratios[1]:.3f} times (quartiles {ratios[0]:.3f} and {ratios[2]:.3f});",
        f"at best {watched:.2f} against {alone:.2f} microseconds, {watched / alone:.3f} times",
    )


def seconds_to_last_line(command: list[str]) -> tuple[float, float]:
    """The time until the program prints its only line, and the time from there to the end."""
    start = time.perf_counter()
    with subprocess.Popen(command, env=ENV, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout is not None
        process.stdout.readline()
        printed = time.perf_counter()
        process.communicate()
    return printed - start, time.perf_counter() - printed


def start(label: str, watch: list[str], command: list[str]) -> None:
    pairs = in_turns(
        lambda: seconds_to_last_line([*watch, *command])[0],
        lambda: seconds_to_last_line(command)[0],
        2 * ROUNDS,
    )
    added, alone = (
        statistics.median(one - other for one, other in pairs),
        statistics.median(other for _, other in pairs),
    )
    print(f"  {label}: {1000 * added:.1f} ms more than its own {1000 * alone:.1f} ms")


def after_the_end(ortvet: str, python: str, command: list[str]) -> None:
    pairs = in_turns(
        lambda: seconds_to_last_line([ortvet, "run", *command])[1] - seconds_to_last_line(command)[1],
        lambda: sum(seconds_to_last_line([ortvet, "check", "--python", python])),
    )
    ours, check = (statistics.median(side) for side in zip(*pairs, strict=True))
    print(f"after the end: {ours:.3f} s against {check:.3f} s for a check, {ours / check:.2f} times")


def memory(label: str, watch: list[str], command: list[str]) -> None:
    # The shell adds the size of the records, and the peak memory of ortvet so far.
    script = 'echo $("$@" | tail -1) $(cat "$ORTVET_RUN_RECORDS"/* | wc -c)'
    script += ' $(awk "/VmHWM/ {print \\$2}" /proc/$PPID/status)'
    for sessions, runs in ((1, 1000), (1, 1_000_000), (10_000, 1)):
        whole = [*command, "CPU", str(sessions), str(runs)]
        _, peak, records, own = output([*watch, "sh", "-c", script, "sh", *whole])
        print(
            f"  {label}, {sessions} sessions of {runs} runs:",
            f"{peak:.0f} KiB against {output(whole)[1]:.0f} alone;",
            f"records {records / 1024:.0f} KiB; ortvet {own:.0f} KiB",
        )


def main(ortvet: str, python: str, minilm: str, c_program: str, models: str) -> None:
    watch = [ortvet, "run", "--no-probe", "--"]
    script, relu, dense = [python, "-uc", SCRIPT], f"{models}/relu.onnx", f"{models}/dense.onnx"
    print("inference:")
    inference("Python, MiniLM", watch, [*script, minilm], 100)
    inference("Python, dense layers", watch, [*script, dense], 2000)
    inference("Python, one Relu", watch, [*script, relu], 20_000)
    inference("C, dense layers", watch, [c_program, dense], 2000)
    inference("C, one Relu", watch, [c_program, relu], 100_000)
    print("start:")
    start("echo", watch, ["/bin/echo"])
    start("Python, to the end of its first run", watch, [*script, relu, "CPU", "1", "1"])
    start("C, to the end of its first run", watch, [c_program, relu, "CPU", "1", "1"])
    after_the_end(ortvet, python, [*script, relu, "CPU", "1", "1"])
    print("peak memory:")
    memory("Python", watch, [*script, relu])
    memory("C", watch, [c_program, relu])


if __name__ == "__main__":
    main(*sys.argv[1:])
