"""Real images. ortvet's verdict must be what the image's program does, and the printed lines must fix it.

The GPU is simulated. Except in one test, so are NVIDIA's libraries.
"""

import json
import shutil
import subprocess

import pytest

from support.containers import Builder, Container
from support.environments import call, install, virtual_environment
from support.java_builds import CPU, GPU, jar_of, write_program
from support.program import ids
from support.simulated_gpu import Machine, Simulation, gpu_environment
from support.watching import C_PROGRAM, wheel_library

pytestmark = pytest.mark.full

FILES = "WORKDIR /app\nCOPY app.py relu.onnx new.onnx ./\n"
VENV = "RUN python3 -m venv /opt/venv\nENV PATH=/opt/venv/bin:/usr/bin:/usr/sbin:/bin\n"
USER = "RUN /usr/sbin/useradd --create-home app\nUSER app\n"
RUNTIME = "onnxruntime==1.22.1"


def starts(model="relu.onnx", provider="CPU"):
    return f'{FILES}CMD ["python3", "app.py", "{model}", "{provider}"]\n'


def with_packages(*installs, base="python:3.11-slim"):
    return f"FROM {base}\n{VENV}" + "".join(f"RUN pip install --no-cache-dir {one}\n" for one in installs)


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    builder = Builder(tmp_path_factory.mktemp("images"))
    yield builder
    builder.buildah("rmi", "--all", "--force")


@pytest.fixture
def image(ortvet, builder):
    yield lambda dockerfile, *flags, **more: Container(ortvet, builder, dockerfile, list(flags), **more)
    shutil.rmtree(ortvet.cwd)


def instructions(report):
    return [layer["instruction"] for layer in report["findings"][0]["layers"]]


def test_a_healthy_image_in_every_form(image, ortvet):
    app = image(with_packages(RUNTIME) + starts(), "--model", "image:relu.onnx").build()
    app.is_healthy()
    facts = ortvet.snapshot("--image", app.archive)["facts"]
    saved = f"docker-archive:{app.archive}"
    call("skopeo", "copy", saved, "oci:layout:1", cwd=ortvet.cwd)
    call("skopeo", "copy", saved, "oci-archive:gzip.tar:1", cwd=ortvet.cwd)
    call("skopeo", "copy", "--dest-compress-format", "zstd", saved, "oci-archive:zstd.tar:1", cwd=ortvet.cwd)
    call("gzip", "--fast", "--keep", app.archive)
    for form in ("layout", "gzip.tar", "zstd.tar", "app.tar.gz"):
        other = ortvet.snapshot("--image", form)["facts"]
        assert (other["environments"], other["image"]["changes"]) == (
            facts["environments"],
            facts["image"]["changes"],
        )
    with subprocess.Popen(["cat", app.archive], stdout=subprocess.PIPE) as pipe:
        assert ortvet.snapshot("--image", "-", stdin=pipe.stdout)["facts"] == facts
    call("umoci", "unpack", "--image", "layout:1", "bundle", cwd=ortvet.cwd)
    (found,) = ortvet.snapshot("--image", "bundle/rootfs")["facts"]["environments"]
    assert (found["packages"], found["runtime"]) == (
        facts["environments"][0]["packages"],
        facts["environments"][0]["runtime"],
    )


def test_numpy_2_from_a_later_layer(image, ortvet):
    good = with_packages("onnxruntime==1.17.3 'numpy<2'")
    image(good + starts()).build().archive.rename(ortvet.cwd / "good.tar")
    app = image(good + "RUN pip install --no-cache-dir numpy==2.2.6\n" + starts() + USER).build()
    report = app.is_broken("ort.numpy-abi")
    assert [line.split()[-1] for line in instructions(report)] == ["'numpy<2'", "numpy==2.2.6"]
    assert "numpy 1.26.4 to 2.2.6; ort.numpy-abi appeared" in ortvet.run("diff", "good.tar", "app.tar").stdout
    app.follow_plan(report)


def test_two_runtimes_from_two_layers(image):
    app = image(
        with_packages("onnxruntime-openvino==1.22.0", RUNTIME) + starts(provider="OpenVINO"),
        "--require",
        "openvino",
    ).build()
    report = app.is_broken("ort.conflicting-packages")
    assert len(instructions(report)) == 2
    app.follow_plan(report)


@pytest.mark.parametrize(
    ("python", "finding"), [("python3", "ort.library-not-found"), ("python3.13", "image.cannot-start")]
)
def test_a_venv_from_a_builder_with_another_python(image, python, finding):
    builder = f"FROM python:3.13-slim AS builder\nRUN {python} -m venv /opt/venv\n"
    builder += f"RUN /opt/venv/bin/pip install {RUNTIME}\n"
    app = image(
        f"{builder}FROM python:3.11-slim\nCOPY --from=builder /opt/venv /opt/venv\n"
        f"ENV PATH=/opt/venv/bin:/usr/bin\n{starts()}"
    ).build()
    report = app.is_broken(finding)
    assert instructions(report)[0].startswith("COPY")
    app.follow_plan(report)


@pytest.mark.parametrize("fix", [0, 1], ids=["FROM", "RUN"])
def test_packages_from_a_builder_with_another_python(image, fix):
    builder = f"FROM python:3.13-slim AS builder\nRUN pip install --target /packages {RUNTIME}\n"
    app = image(
        f"{builder}FROM python:3.11-slim\nCOPY --from=builder /packages /packages\n"
        f"ENV PYTHONPATH=/packages\n{starts()}"
    ).build()
    app.add_lines(
        app.is_broken("ort.library-not-found")["findings"][0]["fixes"][fix]["commands"]
    ).is_healthy()


def test_a_venv_that_is_not_on_path(image):
    start = with_packages(RUNTIME) + "ENV PATH=/usr/bin\n"
    app = image(start + starts()).build()
    app.follow_plan(app.is_broken("ort.not-installed"))

    app = image(start + starts() + 'COPY start.sh /\nENTRYPOINT ["/start.sh"]\n')
    (app.context / "start.sh").write_text(
        '#!/bin/bash\nset -e\n# Don\'t forget this.\nsource /opt/venv/bin/activate\nexec "$@"\n'
    )
    (app.context / "start.sh").chmod(0o755)
    app.build().is_healthy()


@pytest.mark.parametrize(
    ("lines", "finding"),
    [
        (
            f"RUN python3 -m venv /root/venv && /root/venv/bin/pip install {RUNTIME}\n"
            "CMD /root/venv/bin/python app.py relu.onnx CPU\n",
            "image.cannot-start",
        ),
        (f"RUN pip install --user --break-system-packages {RUNTIME}\n", "ort.not-installed"),
    ],
    ids=["venv", "user-site"],
)
def test_packages_in_the_home_of_root(image, lines, finding):
    app = image(f"FROM python:3.11-slim\n{starts()}{lines}{USER}").build()
    app.follow_plan(app.is_broken(finding))


def test_a_layer_that_deletes_too_much(image):
    app = image(
        with_packages(RUNTIME) + "RUN find /opt/venv -name 'onnxruntime*.so' -delete\n" + starts()
    ).build()
    report = app.is_broken("ort.broken-install")
    assert instructions(report)[-1].endswith("-delete")
    app.follow_plan(report)


def test_a_model_in_the_image_that_is_too_new(image):
    dockerfile = (
        "FROM python:3.11-slim\nRUN pip install --break-system-packages onnxruntime==1.16.3 'numpy<2'\n"
        + starts("new.onnx")
    )
    app = image(dockerfile, "--model", "image:/app/new.onnx").build()
    app.follow_plan(app.is_broken("model.ir-too-new"))


def test_an_image_for_aarch64(image, ortvet):
    app = image(f"FROM python-arm64:3.11\nCOPY packages /usr/local/lib/python3.11/dist-packages\n{starts()}")
    python = virtual_environment(ortvet.home / "host", "3.11", manager="uv")
    install(python, "--target", app.context / "packages", RUNTIME)
    fix = app.build().is_broken("cpu.arch-mismatch")["plan"][0]["commands"]
    assert all(part in fix[0] for part in ("pip install", RUNTIME, "numpy=="))

    shutil.rmtree(app.context / "packages")
    install(
        python, "--target", app.context / "packages", "--python-platform", "aarch64-manylinux_2_28", RUNTIME
    )
    assert app.build().is_healthy()["image"]["platform"].startswith("linux/arm64")
    (ortvet.cwd / "host.json").write_text(json.dumps(ortvet.snapshot("--no-run")))
    assert ids(app.check("--snapshot", "host.json")) == ["cpu.arch-mismatch"]


def with_c_program(app, python):
    (app.context / "lib").mkdir()
    library = shutil.copy(wheel_library(python), app.context / "lib/libonnxruntime.so.1")
    call("cc", "-o", app.context / "program", C_PROGRAM, library)
    return app.build()


C_APP = (
    FILES + 'COPY program .\nCOPY lib /opt/onnxruntime/lib\nCMD ["./program", "relu.onnx", "CPU", "1", "1"]\n'
)


@pytest.fixture(scope="module")
def cpu_python(tmp_path_factory):
    return virtual_environment(tmp_path_factory.mktemp("cpu"), "3.11", RUNTIME, manager="uv")


def test_a_program_whose_library_is_not_on_the_search_path(image, cpu_python):
    app = with_c_program(image("FROM debian:13-slim\n" + C_APP), cpu_python)
    app.follow_plan(app.is_broken("ort.library-not-found"))


def test_a_program_on_musl(image, builder, ortvet, cpu_python):
    """Like Alpine, the base has only musl and busybox."""
    root = ortvet.home / "musl/root"
    for folder in ("etc", "bin", "lib"):
        (root / folder).mkdir(parents=True)
    shutil.copy("/lib/ld-musl-x86_64.so.1", root / "lib")
    shutil.copy("/bin/busybox", root / "bin/sh")
    builder.build("musl:1", "FROM scratch\nCOPY root /\n", root.parent)
    app = with_c_program(image("FROM musl:1\nENV LD_LIBRARY_PATH=/opt/onnxruntime/lib\n" + C_APP), cpu_python)
    app.follow_plan(app.is_broken("system.musl"))


def test_a_pyinstaller_bundle(image, ortvet):
    python = virtual_environment(ortvet.home / "env", "3.11", RUNTIME, "pyinstaller==6.22.3", manager="uv")
    app = image(f'FROM debian:13-slim\n{FILES}COPY dist/app .\nCMD ["./app", "relu.onnx", "CPU"]\n')
    call(python.parent / "pyinstaller", "--onefile", "app.py", cwd=app.context)
    assert app.build().is_healthy()["environments"][0]["application"]["packaging"] == "pyinstaller"


def test_node_with_two_copies(image):
    dockerfile = """FROM debian:13-slim
COPY node /usr/bin/
COPY npm /usr/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/bin/npm
WORKDIR /app
RUN ONNXRUNTIME_NODE_INSTALL=skip npm install --save-exact \
    onnxruntime-node@1.24.3 @huggingface/transformers@4.3.2
COPY app.js relu.onnx ./
CMD ["node", "app.js"]
"""
    app = image(dockerfile)
    shutil.copy(shutil.which("node"), app.context)
    shutil.copytree(call("npm", "root", "--global").strip() + "/npm", app.context / "npm")
    (app.context / "app.js").write_text(
        'require("onnxruntime-node").InferenceSession.create("relu.onnx");'
        'require("@huggingface/transformers");'
    )
    app.follow_plan(app.build().is_broken("ort.conflicting-packages"))


@pytest.fixture(scope="module")
def simulation(tmp_path_factory, builder, java_cuda):
    """Also builds stand-ins for NVIDIA's base images."""
    folder = tmp_path_factory.mktemp("gpu")
    pythons = [gpu_environment(folder / f"cuda-{cuda}", cuda, "uv") for cuda in (12, 13)]
    simulation = Simulation(folder / "simulation", *pythons, java_cuda.folder.parents[4] / "bin/python")
    base = (
        "FROM python:3.11-slim\nCOPY lib64 /usr/local/cuda/lib64\nENV LD_LIBRARY_PATH=/usr/local/cuda/lib64\n"
    )
    toolkits = {
        "12.8.1-cudnn": simulation.toolkit(12),
        "12.8.1": simulation.toolkit(12, None),
        "13.0.1-cudnn": simulation.toolkit(13),
    }
    for version, toolkit in toolkits.items():
        builder.build(f"nvidia/cuda:{version}-runtime-ubuntu24.04", base, toolkit.parent)
    return simulation


def on_gpu(image, ortvet, simulation, dockerfile, machine=None):
    machine = machine or Machine()
    host = ortvet.snapshot("--python", "/usr/bin/python3", env=simulation.variables(machine))
    (ortvet.cwd / "host.json").write_text(json.dumps(host))
    return image(
        dockerfile,
        "--require",
        "cuda",
        "--snapshot",
        "host.json",
        driver=simulation.driver(),
        variables=machine.variables(),
    )


def gpu_app(base, release="1.26.0"):
    return with_packages(f"onnxruntime-gpu=={release}", base=base) + starts(provider="CUDA")


CUDA_12 = "nvidia/cuda:12.8.1-cudnn-runtime-ubuntu24.04"


def test_a_healthy_gpu_image_states_what_it_needs(image, ortvet, simulation):
    app = on_gpu(image, ortvet, simulation, gpu_app(CUDA_12)).build()
    app.is_healthy()
    assert ortvet.check("--image", "app.tar")["status"] == "ok"
    report = ortvet.check("--image", "app.tar", "--require", "cuda")
    assert (report["status"], ids(report)) == ("unknown", ["image.needs-host"])
    assert "an NVIDIA driver of 525 or later" in report["summary"]

    app.add_lines(['ENV CUDA_VISIBLE_DEVICES=""'])
    app.follow_plan(app.is_broken("ep.no-device"))


def test_a_gpu_wheel_on_a_base_without_cuda(image, ortvet, simulation):
    app = on_gpu(image, ortvet, simulation, gpu_app("python:3.11-slim")).build()
    fixes = app.is_broken("ep.library-missing")["findings"][0]["fixes"]
    before = app.dockerfile
    app.add_lines(fixes[1]["commands"]).is_healthy()
    app.dockerfile, app.wheels = before, simulation.wheels()
    app.add_lines(fixes[0]["commands"]).is_healthy()


def test_a_base_without_cudnn(image, ortvet, simulation):
    app = on_gpu(image, ortvet, simulation, gpu_app("nvidia/cuda:12.8.1-runtime-ubuntu24.04")).build()
    report = app.is_broken("ep.library-missing")
    app.wheels = simulation.wheels()
    app.follow_plan(report)


def test_a_base_with_another_cuda(image, ortvet, simulation):
    app = on_gpu(image, ortvet, simulation, gpu_app(CUDA_12, "1.32.0")).build()
    report = app.is_broken("ep.library-mismatch")
    assert len(instructions(report)) == 2
    app.follow_plan(report)


@pytest.mark.parametrize(
    ("machine", "finding"),
    [(Machine(driver=570), "ep.driver-too-old"), (Machine(["7.0"]), "ep.device-unsupported")],
    ids=["driver", "gpu"],
)
def test_a_host_that_is_too_old(image, ortvet, simulation, machine, finding):
    app = on_gpu(
        image, ortvet, simulation, gpu_app("nvidia/cuda:13.0.1-cudnn-runtime-ubuntu24.04", "1.32.0"), machine
    ).build()
    assert "onnxruntime-gpu==" in app.is_broken(finding)["plan"][0]["commands"][0]


def test_java_on_a_base_without_cuda(image, ortvet, simulation):
    dockerfile = "FROM python:3.11-slim\nCOPY jre /opt/java\nENV PATH=/opt/java/bin:/usr/bin\n"
    dockerfile += f"{FILES}COPY lib lib\nCOPY Main.class .\n"
    app = on_gpu(
        image,
        ortvet,
        simulation,
        dockerfile + 'CMD ["java", "-cp", ".:lib/*", "Main", "relu.onnx", "cuda"]\n',
    )
    call("jlink", "--add-modules", "java.base,java.logging", "--output", app.context / "jre")
    write_program(app.context)
    (app.context / "lib").mkdir()
    jar = shutil.copy(jar_of(f"{CPU}:1.29.0"), app.context / "lib")
    call("javac", "-cp", jar, "-d", ".", "src/main/java/Main.java", cwd=app.context)
    assert GPU in app.build().is_broken("ep.not-in-build")["plan"][0]["summary"]

    shutil.rmtree(app.context / "lib")
    (app.context / "lib").mkdir()
    shutil.copy(jar_of(f"{GPU}:1.29.0"), app.context / "lib")
    app.follow_plan(app.build().is_broken("ep.library-missing"))


def test_nvidias_real_wheels(image):
    """They cannot run on the simulation. So the program must get as far as asking for the driver."""
    app = image(
        with_packages("onnxruntime-gpu==1.26.0", "'onnxruntime-gpu[cuda,cudnn]==1.26.0'")
        + starts(provider="CUDA"),
        "--require",
        "cuda",
    ).build()
    report = app.is_broken("ep.library-missing")
    assert "cannot open shared object file" in app.run().stderr
    (lines,) = [step["commands"] for step in report["plan"]]
    assert [line.split()[0] for line in lines] == ["ENV"]
    assert ids(app.add_lines(lines).check()) == ["image.needs-host"]
    done = app.run()
    assert "CUDA driver version is insufficient" in done.stdout + done.stderr
