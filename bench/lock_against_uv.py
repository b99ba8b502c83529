"""Times judging a large uv.lock against `uv lock --check`: lock_against_uv.py ORTVET UV DIRECTORY.

uv makes the lock from the package index on the first run, and it is kept in DIRECTORY. Neither side uses the
network while it is timed.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 21
LEAST_PACKAGES = 500
# Apps that use ONNX Runtime, and the libraries of a large service around them.
REQUIREMENTS = """
    fastembed faster-whisper rembg[cpu] markitdown[all] chromadb rapidocr-onnxruntime onnx optimum
    jupyter gradio streamlit mlflow dagster prefect langchain-community llama-index dvc[s3] celery[redis]
    spacy scrapy sphinx django xarray dask[complete] wandb pytest mypy pre-commit mkdocs-material
""".split()  # noqa: SIM905 - a list would take a line for each


def timed(command: list[str], directory: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=directory, capture_output=True, check=False)
    return time.perf_counter() - start


def main(ortvet: str, uv: str, directory_name: str) -> None:
    directory = Path(directory_name)
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "pyproject.toml").write_text(
        '[project]\nname = "service"\nversion = "0"\nrequires-python = ">=3.11,<3.14"\n'
        f"dependencies = {json.dumps(REQUIREMENTS)}\n"
    )
    os.environ |= {"UV_SYSTEM_CERTS": "1", "UV_PYTHON": sys.executable}
    subprocess.run([uv, "lock", "--quiet"], cwd=directory, check=True)
    lock = (directory / "uv.lock").read_text()
    packages = lock.count("\n[[package]]\n")
    if packages < LEAST_PACKAGES:
        sys.exit(f"the lock has only {packages} packages; add requirements")

    ours = [ortvet, "-r", "uv.lock", "--platform", "linux/amd64", "--python-version", "3.12"]
    theirs = [uv, "lock", "--check", "--offline"]
    subprocess.run(theirs, cwd=directory, capture_output=True, check=True)
    answer = subprocess.run([*ours, "--format", "json"], cwd=directory, capture_output=True, check=False)
    report = json.loads(answer.stdout)
    rounds = [(timed(ours, directory), timed(theirs, directory)) for _ in range(ROUNDS)]
    our_time, their_time = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(
        f"{packages} packages in {len(lock) / 10**6:.1f} MB, of which "
        f"{len(report['environments'][0]['install'])} are judged for this platform ({report['status']}): "
        f"{our_time * 1000:.0f} ms against {their_time * 1000:.0f} ms, "
        f"{our_time / their_time:.2f} x uv lock --check"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
