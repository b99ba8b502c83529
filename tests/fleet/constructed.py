"""Constructed snapshots: each is the recorded healthy one, edited."""

import hashlib
import json

from support.program import FIXTURES

RECORDED = (FIXTURES / "healthy.json").read_text()


def environment(snapshot):
    return snapshot["facts"]["environments"][0]


def package(snapshot, name):
    return next(one for one in environment(snapshot)["packages"] if one["name"] == name)


def healthy(revision=0, **versions):
    """Each revision has other facts, in a package that no verdict depends on."""
    snapshot = json.loads(RECORDED)
    for name, version in {"flatbuffers": f"26.{revision}", **versions}.items():
        package(snapshot, name)["version"] = version
    return snapshot


def revision_of(snapshot):
    return int(package(snapshot, "flatbuffers")["version"].split(".")[1])


def old_runtime(revision=0, numpy="1.26.4"):
    """onnxruntime 1.17.3, working, without onnx."""
    snapshot = healthy(revision, onnxruntime="1.17.3", numpy=numpy)
    python = environment(snapshot)
    python["onnx"] = None
    python["packages"] = [one for one in python["packages"] if one["name"] not in ("onnx", "ml-dtypes")]
    python["runtime"] |= {"version": "1.17.3", "max_ir_version": 9, "max_opset": 20, "dlpack": False}
    return snapshot


def numpy_clash(revision=0, numpy="2.2.6"):
    """old_runtime() after an upgrade of NumPy: ort.numpy-abi."""
    snapshot = old_runtime(revision, numpy)
    failure = {"kind": "exception", "type": "ImportError", "output": "AttributeError: _ARRAY_API not found"}
    runtime = environment(snapshot)["runtime"]
    environment(snapshot)["runtime"] = {"import": runtime["import"] | {"failure": failure}}
    snapshot["facts"]["bulk"] = {}
    return snapshot


def with_provider(name):
    """One on which that provider passed its proof."""
    snapshot = healthy()
    runtime = environment(snapshot)["runtime"]
    runtime["providers"].append(name)
    runtime["proofs"].append(runtime["proofs"][0] | {"provider": name})
    return snapshot


def with_openvino(revision=0):
    """onnxruntime-openvino 1.23.0, on which OpenVINO passed its proof."""
    snapshot = with_provider("OpenVINOExecutionProvider")
    package(snapshot, "flatbuffers")["version"] = f"26.{revision}"
    package(snapshot, "onnxruntime").update(name="onnxruntime-openvino", version="1.23.0")
    environment(snapshot)["runtime"]["version"] = "1.23.0"
    return snapshot


def kernels(snapshot):
    return snapshot["facts"]["bulk"][environment(snapshot)["runtime"]["kernels"]]


def with_kernels(text, revision=0):
    snapshot = healthy(revision)
    key = hashlib.sha256(text.encode()).hexdigest()
    snapshot["facts"]["bulk"] = {key: text}
    environment(snapshot)["runtime"]["kernels"] = key
    return snapshot
