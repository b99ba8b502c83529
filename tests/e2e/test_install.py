"""`--install`, `-r`, `--platform` and `--build`, through the binary and the daemon."""

import pytest

from support.program import FIXTURES, ids

LINUX = ["--platform", "manylinux_2_28_x86_64", "--python-version", "3.11"]
REQUIREMENTS = """\
# what we ship
ONNXRuntime==1.17.3 \\
    --hash=sha256:0123 \\
    --hash=sha256:4567
    # via -r requirements.in
Ml.Dtypes[dev] >= 0.5 ; python_version >= "3.9"  # a comment
onnxruntime-directml; sys_platform == 'win32'

flask
-e git+https://example.org/tool.git#egg=tool
-r more/extra.txt
"""


def states(report):
    return {
        one["requirement"]: one["state"]
        for one in report["environments"][0]["install"]
        if not one["needed_by"]
    }


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n"), ("utf-8", "\r")],
)
def test_a_requirements_file_is_read_as_people_save_it(encoding, newline, ortvet):
    (ortvet.cwd / "more").mkdir()
    files = {
        "requirements.txt": REQUIREMENTS,
        "more/extra.txt": "-c pins.txt\nprotobuf",
        "more/pins.txt": "numpy<2\ntorch==1",
    }
    for name, text in files.items():
        (ortvet.cwd / name).write_bytes(text.replace("\n", newline).encode(encoding))
    report = ortvet.check("-r", "requirements.txt", *LINUX)
    assert (report["status"], states(report)) == (
        "ok",
        {
            "onnxruntime==1.17.3": "wheel",
            "ml-dtypes[dev]>=0.5": "wheel",
            "onnxruntime-directml": "skipped",
            "flask": "not_judged",
            "tool": "not_judged",
            "protobuf": "wheel",
        },
    )


def test_a_finding_names_the_line(ortvet):
    report = ortvet.check("-r", "-", *LINUX, input="numpy\n\nonnxruntime==1.12.1\n")
    assert "onnxruntime==1.12.1 (standard input:3) has no wheel" in report["summary"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            b"onnx\nnumpy=1.26\n",
            "r.txt:2: 'numpy=1.26' is not a requirement that pip reads; pip pins with '=='",
        ),
        (b"onnx; python < 3\n", "r.txt:1: 'python < 3' is not a marker"),
        (b"-r r.txt\n", "r.txt includes itself"),
        (b"-r gone.txt\n", "gone.txt"),
        (b"--user\n", "has no option '--user'"),
        (b"# nothing\n", "names no package"),
        (b"PK\3\4\0\0\1", "r.txt"),
    ],
)
def test_a_bad_requirements_file_is_refused(content, message, ortvet):
    (ortvet.cwd / "r.txt").write_bytes(content)
    assert message in ortvet.refusal("-r", "r.txt", *LINUX)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--platform", "linux_aarch64", "--python-version", "3.9"], "write manylinux_2_28_aarch64"),
        (["--platform", "win_amd46", "--python-version", "3.9"], "did you mean 'win_amd64'"),
        (["--platform", "win_amd64", "--python-version", "2.7"], "from 3.6 on"),
        ([*LINUX, "--all"], "describe another machine"),
        (["--install", " "], "names no package"),
        (
            ["--install", "pyproject.toml"],
            "pyproject.toml is a dependency file, and not a package; give it with -r",
        ),
        (["--install", "app/uv.lock"], "give it with -r"),
        (["--install", "pip install onnx requirements.txt"], "give it with -r"),
        (["--build=--update"], "needs --source DIR or --ort-version V"),
        (["--build", "--update", "--source", "."], "not a checkout"),
        (["--build", "--update", "--ort-version", "main"], "not a release"),
        (["--build", "make all", "--ort-version", "1.20"], "neither flags nor a call"),
        (["--ort-version", "1.20"], "need --build"),
        (["fix", "--yes"], "needs --apply"),
        (["fix", "--apply", "--snapshot", FIXTURES / "healthy.json"], "changes this machine"),
        (["fix", "--apply", *LINUX], "changes this machine"),
    ],
)
def test_a_wrong_call_is_refused(arguments, message, ortvet):
    assert message in ortvet.refusal(*arguments)


def test_a_machine_that_we_do_not_have_is_asked_about_the_runtime(ortvet):
    assert ortvet.check("--platform", "win_arm64", "--python-version", "312")["status"] == "ok"
    assert ids(ortvet.check("--platform", "manylinux2014_armv7l", "--python-version", "3.11")) == [
        "install.no-wheel"
    ]


def test_what_is_not_given_is_taken_from_this_python(ortvet, python):
    own = ortvet.check("--python", python)["environments"][0]["python"]["wheel_tag"]
    report = ortvet.check("--python-version", "3.13t", env={"PATH": python.parent})
    assert report["environments"][0]["python"]["wheel_tag"] == f"cp313-cp313t-{own.split('-')[2]}"


@pytest.fixture
def checkout(ortvet):
    """Constructed: the few lines of a checkout that ortvet reads."""
    files = {
        "VERSION_NUMBER": "1.99.0\n",
        "cmake/CMakeLists.txt": "cmake_minimum_required(VERSION 9.1)\n",
        "tools/ci_build/build.py": "",
        "tools/ci_build/build_args.py": 'p.add_argument("--brand_new", action="store_true")\n',
    }
    for name, text in files.items():
        (ortvet.cwd / "ort" / name).parent.mkdir(parents=True, exist_ok=True)
        (ortvet.cwd / "ort" / name).write_text(text)
    return ortvet.cwd / "ort"


def test_floors_and_flags_come_from_the_checkout(ortvet, python, checkout):
    for arguments in (
        ["--brand_new --update", "--source", checkout],
        ["cd ort && ./build.sh --brand_new --update"],
    ):
        report = ortvet.check("--python", python, "--build", *arguments)
        titles = " ".join(finding["title"] for finding in report["findings"])
        assert "1.99.0 has no flag --update" in titles
        assert "1.99.0 needs CMake 9.1 or later" in titles
        assert report["plan"][-1]["commands"][0] in ("cd ort", f"cd {checkout}")
    assert "the checkout is 1.99.0" in ortvet.refusal(
        "--build=--update", "--source", checkout, "--ort-version", "1.20"
    )


def test_a_checkout_that_build_py_or_cmake_would_refuse_is_not_approved(ortvet, python, checkout):
    def report(flags=""):
        return ortvet.check("--python", python, "--source", checkout, f"--build=--config Release {flags}")

    with (checkout / "tools/ci_build/build.py").open("a") as script:
        script.write(
            '\nupdate_submodules(source)\np.add_argument("--skip_submodule_sync", action="store_true")\n'
        )
        script.write('parser.add_argument("--config")\nparser.add_argument("--cmake_generator")\n')
    assert "--skip_submodule_sync" in report()["environments"][0]["build"]["command"]
    (checkout / ".git").mkdir()
    assert not {"build.source-incomplete", "build.stale-tree"} & set(ids(report()))

    tree = checkout / "build/Linux/Release"
    tree.mkdir(parents=True)
    for made_in, generator, is_stale in (
        (tree, "Ninja", False),
        (tree, "Unix Makefiles", True),
        ("/elsewhere", "Ninja", True),
    ):
        cache = f"CMAKE_CACHEFILE_DIR:INTERNAL={made_in}\nCMAKE_GENERATOR:INTERNAL={generator}\n"
        (tree / "CMakeCache.txt").write_text(cache)
        assert ("build.stale-tree" in ids(report("--cmake_generator Ninja"))) == is_stale


def test_sdks_are_read_where_the_command_says(ortvet, python):
    """The toolkit is a fake: an empty nvcc and two lines of its headers."""
    (ortvet.cwd / "cuda/include/crt").mkdir(parents=True)
    (ortvet.cwd / "cuda/bin").mkdir()
    (ortvet.cwd / "cuda/bin/nvcc").touch()
    (ortvet.cwd / "cuda/include/cuda_runtime_api.h").write_text("#define CUDART_VERSION  12040\n")
    (ortvet.cwd / "cuda/include/crt/host_config.h").write_text("#if __GNUC__ > 5\n")
    report = ortvet.check(
        "--python",
        python,
        "--ort-version",
        "v1.26.0",
        "--build=--use_cuda --cudnn_home $GONE/x",
        env={"CUDA_HOME": ortvet.cwd / "cuda", "GONE": "/gone"},
    )
    titles = [finding["title"] for finding in report["findings"]]
    assert "cuDNN is not in /gone/x" in titles
    assert any(title.startswith("The nvcc of CUDA 12.4 supports gcc up to 5") for title in titles)


def test_the_daemon_takes_the_same_goals_and_opens_no_file(serve, python, ortvet):
    daemon = serve("--python", python)
    assert daemon.get("gate?install=onnxruntime&install=flask").status == 200
    assert daemon.get("gate?install=onnxruntime&install=onnxruntime-openvino").status == 412
    (ortvet.cwd / "r.txt").write_text("onnxruntime\n")
    for query in (
        "install=-r+r.txt",
        "install=",
        "build=--update",
        "ort-version=1.20",
        "build=&ort-version=1.20",
    ):
        assert daemon.get(f"gate?{query}").status == 400, query
    report = daemon.get(f"report?ort-version=1.26.0&build=--use_qnn+--qnn_home+{ortvet.cwd}").json
    assert f"ortvet did not check whether Qualcomm's QNN SDK is in {ortvet.cwd}" in [
        one["title"] for one in report["findings"]
    ]
