"""Something cheap for a real agent to watch."""

from support.environments import site_packages, virtual_environment
from support.program import FIXTURES

HEALTHY = ["--snapshot", FIXTURES / "healthy.json"]


class Machine:
    """A real, empty interpreter. Each change adds a package, which puts its snapshots in order."""

    def __init__(self, folder):
        self.python = virtual_environment(folder, "3.11", manager="bare")
        self.where = ("--python", self.python)
        self.changes = 0

    def change(self, agent=None):
        """With an agent, returns once that has seen it."""
        self.changes += 1
        (site_packages(self.python) / f"change{self.changes}-1.0.dist-info").mkdir()
        if agent:
            assert agent.get("report").status == 200


def changes_seen(hub, device):
    """How many changes each of a device's snapshots on the hub shows, oldest first."""
    snapshots = (hub.get(f"devices/{device}/snapshots/{number}").json for number in hub.sequences(device))
    return [len(snapshot["facts"]["environments"][0]["packages"]) for snapshot in snapshots]
