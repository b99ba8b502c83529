"""The names that a program may have been written against."""

import re

from support.hub import answer, bearer


def of_the_command_line(ortvet):
    overview = ortvet.run("--help").stdout
    names = {
        f"finding {name}" for name in re.findall(r"^([a-z]+\.[a-z-]+) ", ortvet.run("findings").stdout, re.M)
    }
    for command in re.findall(r"^  ([a-z]+)  ", overview, re.M):
        flags = re.findall(r"^  (?:(-\w), ?)?(--[a-z-]+)", ortvet.run(command, "--help").stdout, re.M)
        names |= {f"command {command} {flag}" for pair in flags for flag in pair if flag}
    return names


def of_a_server(server, token=None):
    document, kind = answer(server.get("openapi.json")), server.subcommand
    metrics = server.request("GET", "/metrics", headers=bearer(token)).text
    names = {f"metric {kind} {name}" for name in re.findall(r"^# TYPE (\w+)", metrics, re.M)}
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            parameters = ["", *(one["name"] for one in route.get("parameters", []))]
            names |= {f"route {kind} {method.upper()} {path} {name}".strip() for name in parameters}
    for name, schema in document["components"]["schemas"].items():
        names |= {f"field {name} {field}" for field in schema.get("properties", {})}
    return names


def grouped(names):
    """By all but their last word, to keep the file short."""
    groups = {}
    for name in sorted(names):
        head, _, last = name.rpartition(" ")
        groups.setdefault(head, []).append(last)
    return "".join(f"{head}: {' '.join(words)}\n" for head, words in groups.items())


def ungrouped(text):
    lines = (line.split(": ") for line in text.splitlines())
    return {f"{head} {word}" for head, words in lines for word in words.split()}
