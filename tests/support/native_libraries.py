"""Compiles small fake libraries."""

from support.environments import call


def build(path, *flags, source="int f(void) { return 1; }"):
    path.parent.mkdir(parents=True, exist_ok=True)
    call(
        "cc",
        "-shared",
        "-fPIC",
        "-o",
        path,
        "-xc",
        "-",
        "-xnone",
        f"-Wl,-soname,{path.name},--no-as-needed",
        *flags,
        input=source,
    )
    return path
