"""Simulated devices and real agents that keep reporting, and an audit of what the hubs made of it."""

import contextlib
import http.client
import random
import threading
from concurrent.futures import ThreadPoolExecutor

from fleet.constructed import healthy, revision_of
from fleet.machine import Machine, changes_seen
from support.daemon import eventually
from support.hub import Agent, answer

# So that retention takes nothing away that the audit looks for.
KEEP_ALL = {"ORTVET_DEVICE_HISTORY": 100_000}
UNREACHABLE = (OSError, http.client.HTTPException)


class Load(contextlib.AbstractContextManager):
    def __init__(self, ortvet, launch, hubs):
        self.hubs, self.ending, self.pool = hubs, threading.Event(), ThreadPoolExecutor(4)
        self.acknowledged = {hubs[0].add(f"simulated{number}"): [] for number in range(4)}
        self.machines = {}
        for number in range(2):
            machine = Machine(ortvet.home / f"env{number}")
            url = hubs[number % len(hubs)].url
            self.machines[launch(Agent, url, *machine.where, state=f"agent{number}")] = machine
        self.senders = [self.pool.submit(self._report, device) for device in self.acknowledged]

    def __exit__(self, *_):
        self.ending.set()
        self.pool.shutdown()

    def _report(self, device):
        """As an agent must: it sends each message again until that is acknowledged."""
        chance = random.Random(device.name)
        while not self.ending.wait(0.02):
            message = device.message(snapshot=healthy(device.sequence + 1))
            if not self._deliver(device, message, "snapshots", chance):
                return
            self.acknowledged[device].append(message["sequence"])
            self._deliver(device, device.message(confirms=device.sequence, readings={}), "heartbeats", chance)

    def _deliver(self, device, message, kind, chance):
        while not self.ending.is_set():
            device.hub = chance.choice(self.hubs)
            with contextlib.suppress(*UNREACHABLE):
                reply = device.deliver(message, kind)
                # A hub that dies in the middle of the headers leaves what looks like an empty reply.
                if reply.status != 503 and reply.text:
                    assert answer(reply)["wants_snapshot"] is False
                    return True
            self.ending.wait(0.02)
        return False

    def change_machines(self):
        for agent, machine in self.machines.items():
            machine.change()
            # Asking makes the agent look now. Nobody waits for the answer, so a kill can land anywhere.
            with contextlib.closing(agent.connect()) as connection:
                connection.request("GET", "/api/v1/report")

    def await_progress(self):
        """Until every simulated device has had one more snapshot acknowledged."""
        before = {device: len(numbers) for device, numbers in self.acknowledged.items()}

        def has_advanced():
            for sender in self.senders:
                assert not sender.done(), sender.exception()
            return all(len(numbers) > before[device] for device, numbers in self.acknowledged.items())

        eventually(has_advanced)

    def audit(self):
        """No acknowledged snapshot is lost, none is doubled, and no device has become two."""
        self.await_progress()
        self.__exit__()
        for hub in self.hubs:
            for device, acknowledged in self.acknowledged.items():
                self._audit_device(hub, device, acknowledged)
            for agent, machine in self.machines.items():
                self._audit_agent(hub, agent, machine)
            assert len(hub.names()) == len(self.acknowledged) + len(self.machines)

    @staticmethod
    def _audit_device(hub, device, acknowledged):
        stored = hub.sequences(device.id)
        # The last message may have been stored with its acknowledgement still on the way.
        assert stored in (acknowledged, [*acknowledged, device.sequence])
        for number in stored:
            assert revision_of(answer(hub.get(f"{device.route}/snapshots/{number}"))) == number

    @staticmethod
    def _audit_agent(hub, agent, machine):
        device = agent.device()
        eventually(lambda: changes_seen(hub, device)[-1] == machine.changes)
        seen = changes_seen(hub, device)
        assert seen == sorted(set(seen))
        assert set(agent.delivered()) <= {(device, number) for number in hub.sequences(device)}
        # Whatever the agent recorded for itself has arrived too.
        assert len(seen) >= len(answer(agent.get("snapshots?limit=1000"))["items"])
