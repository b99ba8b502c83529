from urllib.parse import quote

from fleet.answers import counts, problem
from fleet.constructed import healthy, numpy_clash, old_runtime
from support.hub import answer


def test_labels_filter_and_several_must_all_hold(hub):
    hub.add("a", healthy(), labels={"site": "lab2", "role": "camera"})
    hub.add("b", numpy_clash(), labels={"site": "lab2"})
    hub.add("c", healthy(), labels={"site": "lab22", "note": "'é' 100% & more"})
    for labels, names in {
        ("site=lab2",): ["a", "b"],
        ("site=lab2", "role=camera"): ["a"],
        ("site=lab22", "role=camera"): [],
        ("site=lab%",): [],
        ("site=lab_",): [],
        ("note='é' 100% & more",): ["c"],
    }.items():
        query = "&".join("label=" + quote(label) for label in labels)
        assert (hub.names(query), sum(counts(hub, query).values())) == (names, len(names)), labels


def test_the_latest_message_names_and_labels_a_device(hub):
    device = hub.add("before", healthy(), labels={"site": "lab1", "old": "yes"})
    assert hub.names("label=site=lab1") == ["before"]
    answer(device.beat(name="after", labels={"site": "lab2"}))
    for _ in range(2):
        assert (hub.names("label=site=lab1"), hub.names("label=site=lab2")) == ([], ["after"])
        assert device.get()["labels"] == {"site": "lab2"}
        hub.restart()


def test_a_search_takes_its_text_literally(hub):
    names = ["100%", "a_b", "axb", "o'brien", 'say "hi"', "café", "back\\slash", "Camera-7", "x; --"]
    devices = [hub.add(name) for name in names]
    hub.add("plain", labels={"site": "Zürich"})
    for text, found in {
        "%": ["100%"],
        "_": ["a_b"],
        "'": ["o'brien"],
        '"': ['say "hi"'],
        "\\": ["back\\slash"],
        "fé": ["café"],
        "cAMERA": ["Camera-7"],
        "; --": ["x; --"],
        "zürich": ["plain"],
        devices[2].id[2:14].upper(): ["axb"],
        ".*": [],
    }.items():
        assert hub.names("q=" + quote(text)) == found, text


def test_a_name_with_a_nul_or_invalid_utf_8_never_fails_the_store(hub):
    device = hub.add("a", healthy())
    for fields in ({"name": "a\0b"}, {"labels": {"k\0": "v\0"}}):
        assert hub.enrol(**{"name": "b"} | fields).status in (200, 400)
        assert device.beat(**fields).status in (200, 400)
    for text in (b"\xff\xfe", b"\\ud800"):
        problem(hub.call(hub.tokens["join"], "POST", "enroll", b'{"name": "%s"}' % text), 400)
    for route in (
        "devices?q=%00",
        "devices?q=%ff",
        "devices?label=a=%00",
        "devices/%00",
        "devices/%ff/report",
    ):
        assert hub.get(route).status in (200, 400, 404), route
    before = hub.items("devices")
    hub.restart()
    assert hub.items("devices") == before


def test_pages_hold_each_device_once_in_order_of_name(hub):
    names = ["board"] * 5 + ["a&b=c", "é", "zed", "a b", "a+b", "a/b"]
    enrolled = sorted(hub.add(name).id for name in names)
    for limit in (1, 2, 1000):
        listed = hub.items(f"devices?limit={limit}")
        assert [device["name"] for device in listed] == sorted(names)
        assert sorted(device["id"] for device in listed) == enrolled
    assert len(answer(hub.get("devices?limit=2"))["items"]) == 2


def test_paging_goes_on_when_the_fleet_changes(hub):
    devices = {name: hub.add(name) for name in "bcde"}
    page = answer(hub.get("devices?limit=2"))
    hub.add("a")
    answer(hub.as_admin("DELETE", f"{devices['c'].route}?forget=true"))
    assert hub.names(f"cursor={page['next']}") == ["d", "e"]


def test_regressions_are_grouped_by_change_newest_first(hub):
    for name in "ab":
        last = hub.add(name, old_runtime(), labels={"site": name})
        answer(last.send(numpy_clash()))
    hub.add("always broken", numpy_clash())
    answer(hub.add("mended", numpy_clash()).send(old_runtime()))
    answer(hub.add("only changed", healthy()).send(healthy(1)))
    answer(hub.add("later", old_runtime()).send(numpy_clash(numpy="2.3.0")))
    newest, oldest = hub.items("regressions")
    assert (newest["devices"], newest["device"]["name"]) == (1, "later")
    assert oldest["summary"] == "numpy 1.26.4 to 2.2.6; ort.numpy-abi appeared"
    assert (oldest["was"], oldest["became"], oldest["devices"]) == ("ok", "error", 2)
    assert oldest["device"] == {"id": last.id, "name": "b"}
    (narrowed,) = hub.items("regressions?label=site=a")
    assert (narrowed["devices"], narrowed["device"]["name"]) == (1, "a")
    assert answer(hub.get("regressions?limit=1"))["items"] == [newest]
