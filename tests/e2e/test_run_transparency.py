"""A program under `ortvet run` must behave as it does alone. Most tests run it both ways."""

import json
import os
import pty
import select
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.daemon import eventually
from support.environments import call
from support.watching import LARGE_TLS, Watched, unwatched, visible, watching

# Prints each signal that it gets, and ends a moment after the first.
SERVER = """
import signal, sys, time
got = []
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1):
    signal.signal(number, lambda number, _: got.append(signal.Signals(number).name))
print("ready", [stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)], flush=True)
while not got:
    time.sleep(0.005)
time.sleep(0.3)
print("got", *got, flush=True)
"""


@pytest.fixture
def prefix(ortvet):
    return [str(word) for word in (*ortvet.command, *watching(ortvet.home / "report.json", "--no-probe"))]


def saved_run(ortvet):
    return json.loads((ortvet.home / "report.json").read_text())["run"]


def take_default_signals():
    """A test run in the background starts with SIGINT ignored."""
    for number in (signal.SIGINT, signal.SIGTSTP):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize(
    "script",
    [
        "printf 'a\\0b' | RUN od -c; echo $?",
        "RUN sh -c 'for i in $(seq 300); do echo out $i; echo err $i >&2; done' 2>&1 | cksum",
        "exec 3>&1; RUN sh -c 'head -c 5000000 /dev/zero >&2; exit 7' 2>&1 >&3 | cksum; echo $PIPESTATUS",
        "RUN yes | head -1; echo ${PIPESTATUS[0]}",
        "RUN sh -c 'while echo more >&2; do :; done' 2>&1 | head -1; echo ${PIPESTATUS[0]}",
        "RUN sh -c 'echo three >&3; ls /proc/$$/fd' 3>&1",
        "RUN sh -c 'ls /proc/$$/fd' <&- 2>&-",
        "echo before >log; RUN sh -c 'echo after >&2' 2>>log; cat log",
        "trap '' HUP CHLD; RUN grep -E '^Sig(Ign|Blk)' /proc/self/status",
        "RUN printf '[%s]' '' --help --format=x -- 'a b'",
        "ORTVET_TOKEN=x RUN env | grep -v -e ^LD_AUDIT= -e ^PYTHONPATH= -e ^ORTVET_RUN_ -e ^_= | sort",
    ],
    ids=[
        "stdin",
        "order",
        "flood",
        "sigpipe",
        "sigpipe-on-stderr",
        "descriptors",
        "closed",
        "file",
        "signal-state",
        "words",
        "variables",
    ],
)
def test_the_shell_sees_the_same(ortvet, prefix, script):
    env = {"ORT_DISABLE_TELEMETRY": None}
    alone, watched = (
        visible(unwatched(ortvet, "bash", "-c", script.replace("RUN ", start + " ", 1), env=env))
        for start in ("env", shlex.join(prefix))
    )
    assert (watched, alone[1] != "") == (alone, True)
    assert saved_run(ortvet)["exit_status"] is not None


@pytest.mark.parametrize("name", ["SEGV", "ABRT", "KILL"])
def test_a_crash_ends_ortvet_with_the_same_signal(ortvet, name):
    seen = Watched(ortvet, "sh", "-c", f"ulimit -c 0; kill -{name} $$")
    assert seen.outcome == (-getattr(signal, "SIG" + name), "unknown", [("warning", "run.program-failed")])
    assert (seen.run["signal"], seen.run["was_stopped"]) == ("SIG" + name, False)


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to-ortvet", "to-the-group"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1], ids=lambda one: one.name)
def test_a_signal_arrives_once(ortvet, prefix, send, number):
    command = [*prefix, sys.executable, "-c", SERVER]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, start_new_session=True, **ortvet.options()
    ) as server:
        server.stdout.readline()
        send(server.pid, number)
        assert (server.stdout.read(), server.wait()) == (f"got {number.name}\n", 0)
    assert saved_run(ortvet)["was_stopped"] == (number != signal.SIGUSR1)


def read_until(terminal, text):
    seen = ""
    while text not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096).decode()
    return seen


def test_a_terminal_with_ctrl_z_and_ctrl_c(ortvet):
    """An interactive shell has job control, as a user's does."""
    (ortvet.cwd / "server.py").write_text(SERVER)
    shell, terminal = pty.fork()
    if shell == 0:
        take_default_signals()
        os.chdir(ortvet.cwd)
        os.execve("/bin/bash", ["bash", "--norc", "-i"], ortvet.env | {"PS1": "", "NO_COLOR": "1"})
    try:
        command = shlex.join([*map(str, ortvet.command), "run", sys.executable, "server.py"])
        os.write(terminal, f"{command}\n".encode())
        assert "ready [True, True, True]" in read_until(terminal, "True]")
        os.write(terminal, b"\x1a")
        read_until(terminal, "Stopped")
        os.write(terminal, b"fg; echo status=$?.\n")
        eventually(lambda: os.tcgetpgrp(terminal) != shell)
        os.write(terminal, b"\x03")
        seen = read_until(terminal, "status=0.")
        assert ("got SIGINT\r\n" in seen, "[run.not-watched]" in seen) == (True, True)
    finally:
        os.close(terminal)
        os.waitpid(shell, 0)


def test_an_exception_at_a_terminal_is_still_explained(ortvet, python, prefix):
    terminal, theirs = pty.openpty()
    done = subprocess.run([*prefix, python, "-c", "import onnxruntime"], stderr=theirs, **ortvet.options())
    for end in (terminal, theirs):
        os.close(end)
    findings = json.loads((ortvet.home / "report.json").read_text())["findings"]
    assert (done.returncode, [one["id"] for one in findings]) == (1, ["ort.not-installed"])


def test_killing_ortvet_kills_the_program(ortvet, prefix):
    command = [*prefix, "sh", "-c", "echo $$; exec sleep 600"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, **ortvet.options({"TMPDIR": ortvet.home})
    ) as server:
        server.stdout.readline()
        server.kill()
        assert server.stdout.read() == ""


def test_a_daemon_outlives_ortvet_and_keeps_its_error_output(ortvet, prefix):
    os.mkfifo(ortvet.cwd / "go")
    (ortvet.home / "tmp").mkdir()
    daemon = f"read line <go; {sys.executable} -c 'import sys; print(\"late\", file=sys.stderr)'"
    command = [*prefix, "setsid", "--fork", "sh", "-c", daemon]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, **ortvet.options({"TMPDIR": ortvet.home / "tmp"})
    ) as parent:
        assert (parent.wait(), list((ortvet.home / "tmp").iterdir())) == (0, [])
        (ortvet.cwd / "go").write_text("\n")
        assert parent.stderr.read() == "late\n"


def test_the_users_own_preload_audit_and_node_options_still_apply(ortvet):
    source = """
    #include <unistd.h>
    __attribute__((constructor)) static void greet(void) { write(1, NAME "\\n", sizeof(NAME)); }
    unsigned la_version(unsigned version) { return version; }
    """
    for name in ("preload", "audit"):
        call("cc", "-shared", "-fPIC", f'-DNAME="{name}"', "-o", ortvet.home / name, "-xc", "-", input=source)
    (ortvet.home / "first.js").write_text("console.log(process.env.NODE_OPTIONS, process.env.LD_PRELOAD)")
    settings = [f"LD_PRELOAD={ortvet.home}/preload", f"NODE_OPTIONS=--require={ortvet.home}/first.js"]
    script = f"LD_AUDIT=$LD_AUDIT:{ortvet.home}/audit {shlex.join(settings)} {shutil.which('node')} -e 0"
    seen = Watched(ortvet, "sh", "-c", script)
    assert visible(seen.done) == visible(unwatched(ortvet, "sh", "-c", script))
    assert seen.done.stdout.split()[:3] == ["audit", "preload", settings[1].removeprefix("NODE_OPTIONS=")]
    # With any auditor, ortvet's own jemalloc needs this reserve.
    env = {
        "LD_AUDIT": "absent",
        "LD_PRELOAD": "libm.so.6",
        "GLIBC_TUNABLES": "glibc.rtld.optional_static_tls=8192",
    }
    kept = Watched(ortvet, "printenv", "LD_AUDIT", "LD_PRELOAD", env=env)
    assert kept.done.stdout.endswith(":absent\nlibm.so.6\n")


@pytest.mark.parametrize("tunables", [None, "glibc.malloc.check=0:glibc.rtld.optional_static_tls=0x400"])
def test_a_library_with_large_static_tls_still_loads(ortvet, python, tunables):
    """LD_AUDIT alone makes the loader refuse such a library. jemalloc is a real one."""
    call("cc", "-shared", "-fPIC", "-o", ortvet.home / "large.so", "-xc", "-", input=LARGE_TLS)
    script = ortvet.cwd / "script"
    script.write_text(f"#!{python} -u\nimport sys; print(sys.argv, sys.executable, sys.prefix, input())")
    script.chmod(0o755)
    command = ["env", f"LD_PRELOAD=libjemalloc.so.2:{ortvet.home}/large.so", "sh", "-c", "./script 'a b'"]
    options = {"env": {"GLIBC_TUNABLES": tunables}, "input": "once\n"}
    seen = Watched(ortvet, *command, **options)
    assert visible(seen.done) == visible(unwatched(ortvet, *command, **options))
    assert seen.done.stdout.endswith("once\n")


def test_hooks_are_not_taken_from_a_directory_that_others_can_change(ortvet):
    cache = ortvet.home / "cache"
    (cache / "ortvet").mkdir(parents=True)
    (cache / "ortvet").chmod(0o777)
    seen = Watched(ortvet, "printenv", "PYTHONPATH", env={"XDG_CACHE_HOME": cache, "TMPDIR": ortvet.cwd})
    assert Path(seen.done.stdout.strip()).parents[1] == ortvet.cwd
