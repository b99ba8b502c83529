"""Times explaining 500 MB logs against `grep -ci error`: log_against_grep.py ORTVET [OTHER_ORTVET].

With a second binary, such as an earlier release, the two take turns on the same logs.

The logs are constructed: build output, with the cause on the last line. Both sides read the page cache.
"""

import itertools
import json
import os
import sys
import tempfile
from typing import IO

from measured_run import measured_run

SIZE = 500 * 10**6
CHATTER = [
    "[{0}/9999] Building CXX object CMakeFiles/onnxruntime_providers.dir/core/providers/cpu/op_{0}.cc.o",
    "/src/onnxruntime/core/graph/graph_{0}.cc:{0}:7: warning: unused variable 'error_{0}' [-Wunused]",
    "  {0} |   int64_t value_{0} = static_cast<int64_t>(google::protobuf::Size());",
    "/usr/bin/c++ -I/usr/include/python3.11 -I/usr/include/x86_64-linux-gnu -Werror -O3 -c kernel_{0}.cc",
    "-- Performing Test HAS_FEATURE_{0} - Failed",
]
CAUSE = "c++: fatal error: Killed signal terminated program cc1plus"
WARNING = (
    "2026-01-02 03:04:05.{0:06} [W:onnxruntime:, graph.cc:4885 CleanUnusedInitializersAndNodeArgs] "
    "Removing initializer '/model/layers.{0}/Constant'. It is not used by any node."
)
# The lines, what goes before and after each, and whether their numbers are spelt as letters.
# With letters, no two lines are alike.
FORMS = {
    "plain lines": (CHATTER, "", "\n", False),
    "one line": (CHATTER, "", " ", False),
    "colours and CI prefixes": (CHATTER, "2026-01-02T03:04:05.0000000Z \x1b[1;32m", "\x1b[0m\r\n", False),
    "lines that all differ": (CHATTER, "", "\n", True),
    "the runtime's warnings": ([WARNING], "", "\n", False),
}
AS_LETTERS = str.maketrans("0123456789", "ghjkmpqvxz")


def write_lines(log: IO[bytes], lines: list[str], before: str, after: str, differ: bool) -> None:
    for start in itertools.count(0, 2000):
        numbers = [str(start + n).translate(AS_LETTERS) if differ else n for n in range(2000)]
        log.write("".join(before + line.format(n) + after for n in numbers for line in lines).encode())
        if log.tell() > SIZE:
            return


def main(*binaries: str) -> None:
    for name, (lines, before, after, differ) in FORMS.items():
        with tempfile.NamedTemporaryFile() as log:
            write_lines(log, lines, before, after, differ)
            log.write(CAUSE.encode())
            log.flush()
            os.sync()
            flags = ["explain", log.name, "--no-probe", "--format", "json"]
            rounds = [[measured_run([binary, *flags]) for binary in binaries] for _ in range(3)]
            ours, *others = (sorted(runs)[1] for runs in zip(*rounds, strict=True))
            grep = measured_run(["grep", "-ci", "error", log.name])
            cause = json.loads(ours.output)["findings"][0]["id"]
            against = "".join(f", {ours.seconds / other.seconds:.2f} x the other binary" for other in others)
            print(
                f"{name}: {log.tell() / ours.seconds / 10**6:.0f} MB/s in {ours.megabytes:.0f} MB,",
                f"{ours.seconds / grep.seconds:.1f} x grep{against}; {cause}",
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
