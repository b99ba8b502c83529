"""Shorthands for reading a hub's answers."""

import re

from fleet.constructed import numpy_clash, old_runtime
from support.daemon import eventually
from support.hub import answer, bearer


def counts(hub, query=""):
    """The fleet's numbers of devices by status, without the zeros."""
    tally = answer(hub.get("fleet" + (query and "?" + query)))["counts"]
    return {status: number for status, number in tally.items() if number}


def causes(report):
    return [(cause["id"], cause["devices"]) for cause in report["causes"]]


def commands(cause):
    """Of its commonest plan."""
    return [command for step in cause["plans"][0]["steps"] for command in step["commands"]]


def problem(reply, *statuses):
    """The cause that a refusal names."""
    assert reply.status in statuses, reply.text[:1000]
    assert (reply.headers["Content-Type"], reply.json["status"]) == ("application/problem+json", reply.status)
    assert reply.json["detail"]
    return reply.json["detail"]


def events(server, count, query=""):
    """Waits for that many, and returns all, oldest first."""
    route = f"events?after=0&limit=1000&{query}"
    return eventually(lambda: len(found := answer(server.get(route))["items"]) >= count and found)


def told(event):
    return event["kind"], event["device"]["name"], event["profile"], [one["id"] for one in event["causes"]]


def settle(hub):
    """Returns once the hub has judged what it has acknowledged. A webhook sees the device that marks this."""
    marker = hub.add("marker", old_runtime())
    answer(marker.send(numpy_clash()))
    events(hub, 1, f"device={marker.id}")
    answer(hub.as_admin("DELETE", marker.route + "?forget=true"))


def metrics(hub):
    """By name, with the labels."""
    reply = hub.request("GET", "/metrics", headers=bearer(hub.tokens["reader"]))
    assert reply.status == 200, reply.text
    return {name: float(value) for name, value in re.findall(r"^ortvet_(.+) (\S+)$", reply.text, re.M)}


def everything(hub):
    """All that a reader can learn, to compare two hubs."""
    fleet = answer(hub.get("fleet"))
    del fleet["answered_at"]
    told = {"fleet": fleet, "regressions": hub.items("regressions")}
    for device in hub.items("devices") + hub.items("devices?revoked=true"):
        route = f"devices/{device['id']}"
        timeline = hub.items(f"{route}/snapshots")
        snapshots = [answer(hub.get(f"{route}/snapshots/{entry['id']}")) for entry in timeline]
        report = answer(hub.get(f"{route}/report"))
        told[device["id"]] = (device, timeline, snapshots, report)
    return told
