"""Rules of the architecture that the compiler does not enforce."""

import re

from support.program import ROOT

SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for folder in ("include", "src", "probes")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".h", ".cpp")
}
# The folders in the order in which CMake adds them.
LAYERS = re.search(r"foreach\(folder ([^)]*)\)", (ROOT / "CMakeLists.txt").read_text())[1].split()


def included_by(name):
    written = re.findall(r'^#include "([^"]+)"', SOURCES[name], re.M)
    return {start + path for path in written for start in ("", "src/", "include/")} & SOURCES.keys()


def layer_of(name):
    """The public headers are part of the first layer."""
    return next((number for number, folder in enumerate(LAYERS) if name.startswith(folder + "/")), 0)


def test_no_file_includes_a_later_layer():
    assert LAYERS.index("src/checks") < LAYERS.index("src/fixes")
    pairs = [(name, other) for name in SOURCES for other in included_by(name)]
    assert len(pairs) > len(SOURCES)
    assert [(name, other) for name, other in pairs if layer_of(other) > layer_of(name)] == []


def test_no_headers_include_each_other():
    left = {name: included_by(name) for name in SOURCES}
    while leaves := [name for name, others in left.items() if not others & left.keys()]:
        for name in leaves:
            del left[name]
    assert list(left) == []


def test_only_rendering_looks_into_a_title_or_a_summary():
    """Other code may copy them into a text, but must not compare them or search them."""
    text = r"[\w.>()-]*(?:\.|->)(?:title|summary)\b(?!\()"
    looks = re.compile(
        rf"{text} *[=!]=|[=!]= *{text}|{text}\.(?:starts_with|ends_with|find|substr)"
        rf"|\b(?:contains|split|text_after|replace_all|lower)\({text}|&(?:Finding|Fix|Step)::(?:title|summary)"
    )
    assert looks.search("if (one.finding.title == other)")
    outside = {
        name: looks.findall(code) for name, code in SOURCES.items() if not name.startswith("src/render/")
    }
    assert {name: found for name, found in outside.items() if found} == {}


def test_no_check_or_planner_asks_which_ecosystem_it_has():
    """Only the modules behind the seam may, and the one function that chooses among them."""
    asks = re.compile(r"\b(?:EnvironmentKind|Packaging)\b|(?:\.|->)packaging\b")
    asking = {
        name
        for name, code in SOURCES.items()
        if name.startswith(("src/checks/", "src/fixes/")) and asks.search(code)
    }
    assert {name.rpartition("/")[0] for name in asking} == {"src/checks/ecosystems"}
