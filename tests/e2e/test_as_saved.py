"""Each kind of file, as editors and shells save it, gives what a clean one gives."""

import pytest

from support.program import FIXTURES

HEALTHY = FIXTURES / "healthy.json"
KINDS = {
    "settings": (
        "# Café\n[profile.mine]\nrequire = ['cuda']\n",
        ["check", "--snapshot", HEALTHY, "--profile", "mine", "--config"],
    ),
    "requirements": ("# Café\nonnxruntime==1.17.3\nnumpy>=2\n", ["check", "--snapshot", HEALTHY, "-r"]),
    "snapshot": (HEALTHY.read_text(), ["check", "--require", "cuda", "--snapshot"]),
    "log": (
        "Café\nUnsupported model IR version: 10, max supported IR version: 9\n",
        ["explain", "--no-probe"],
    ),
}
SAVINGS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
}


def verdict(ortvet, kind, content):
    name = "Mes données/Copie (2).TXT"
    path = ortvet.cwd / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    report = ortvet.report(*KINDS[kind][1], name)
    assert report["status"] == "error"
    return [(finding["id"], finding["title"], finding["fixes"]) for finding in report["findings"]]


@pytest.mark.parametrize("kind", KINDS)
def test_every_encoding_at_a_path_with_spaces_and_accents(ortvet, kind):
    text = KINDS[kind][0]
    clean = verdict(ortvet, kind, text.encode())
    for name, save in SAVINGS.items():
        assert verdict(ortvet, kind, save(text)) == clean, name


@pytest.mark.parametrize("kind", ["requirements", "log"])
def test_case_and_a_windows_code_page_do_not_matter(ortvet, kind):
    text = KINDS[kind][0]
    clean = verdict(ortvet, kind, text.encode())
    assert verdict(ortvet, kind, text.upper().encode()) == clean
    assert verdict(ortvet, kind, text.encode("cp1252")) == clean


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        (
            "settings",
            b"Scan_Interval = 5",
            "line 1: unknown setting 'Scan_Interval'; did you mean 'scan_interval'?",
        ),
        ("settings", "\nname = 'Café'".encode("cp1252"), "line 2"),
        ("settings", rb'state = "C:\Users\me"', "single quotes"),
        ("snapshot", HEALTHY.read_bytes().replace(b'"facts"', b'"Facts"'), "it has no 'facts'"),
        ("snapshot", HEALTHY.read_bytes().replace(b'"environments"', b'"Environments"'), "'Environments'"),
        *((kind, KINDS[kind][0].encode("utf-32"), "UTF-32") for kind in KINDS),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(ortvet, kind, content, message):
    (ortvet.cwd / "file").write_bytes(content)
    assert message in ortvet.refusal(*KINDS[kind][1], "file")
