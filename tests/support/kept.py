"""Tools and downloads that build/lab keeps between runs, and that the test processes share."""

import fcntl
import shutil

from support.program import ROOT

KEPT = ROOT / "build/lab"


def kept(name, make):
    """Returns the directory of that name. The first to ask for it calls make(directory), and others wait."""
    folder, marker = KEPT / name, KEPT / ".complete" / name
    marker.parent.mkdir(parents=True, exist_ok=True)
    with marker.open("a") as complete:
        fcntl.flock(complete, fcntl.LOCK_EX)
        if not (marker.read_text() and folder.exists()):
            # An interrupted run may have left a part of it.
            complete.truncate(0)
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            complete.write("yes")
    return folder
