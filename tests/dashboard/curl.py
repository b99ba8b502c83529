"""Copies the curl line that a page shows, and runs it in a real shell."""

import subprocess


def curl_line(tab):
    return tab.copied(tab.section("Ask the same from CI").get_by_role("button"))


def typed(ortvet, line, env=None):
    return subprocess.run(["sh", "-c", line], capture_output=True, **ortvet.options(env))
