"""`ortvet explain` on what a real ONNX Runtime prints when a model or a call is wrong."""

import subprocess

import pytest

from support.models import external_weights, field, model
from support.trial_models import INT64, LOOKUP, node, simple, tensor, value

X = value("x", ["n"])
RELU = simple([node("Relu", ["x"], ["y"])], [X])
ONES = "{'x': numpy.ones(3, 'f')}"


def with_weights(location):
    body = field(1, node("Add", ["x", "w"], ["y"])) + field(11, X) + field(12, value("y", ["n"]))
    return model(body + external_weights(location))


def with_constant(operator, shape, numbers, **types):
    return simple([node(operator, ["x", "c"], ["y"])], [X], [tensor("c", shape, numbers, **types)])


# The model, or None for no file; the inputs; and the finding's id, or "mistake".
CASES = {
    "no file": (None, ONES, "model.missing"),
    "a web page": (b"<!DOCTYPE html>", ONES, "model.corrupt"),
    "an empty file": (b"", ONES, "model.corrupt"),
    "a new IR version": (model(ir=99), ONES, "model.ir-too-new"),
    "a new opset": (model(opset=99), ONES, "model.opset-too-new"),
    "an unknown operator": (simple([node("Frob", ["x"], ["y"])], [X]), ONES, "model.op-unsupported"),
    "an input from nowhere": (simple([node("Relu", ["z"], ["y"])], [X]), ONES, "model.invalid"),
    "too many inputs": (simple([node("Relu", ["x", "x"], ["y"])], [X]), ONES, "model.invalid"),
    "mixed types": (with_constant("Add", [1], [1], data_type=INT64), ONES, "model.invalid"),
    "no weights": (with_weights("gone.bin"), ONES, "model.external-data-missing"),
    "weights elsewhere": (with_weights("../w.bin"), ONES, "model.external-data-refused"),
    "a wrong name": (RELU, "{'z': numpy.ones(3, 'f')}", "mistake"),
    "a wrong type": (RELU, "{'x': numpy.ones(3)}", "mistake"),
    "a wrong rank": (RELU, "{'x': numpy.ones((3, 3), 'f')}", "mistake"),
    "no array": (RELU, "{'x': object()}", "mistake"),
    "no broadcast": (with_constant("Add", [2], [1, 2]), ONES, "mistake"),
    "no reshape": (with_constant("Reshape", [1], [5], data_type=INT64), ONES, "mistake"),
    "no product": (with_constant("MatMul", [2, 1], [1, 2]), ONES, "mistake"),
    "an id too large": (LOOKUP, "{'input_ids': numpy.array([[9]]), 'scale': numpy.ones(1, 'f')}", "mistake"),
}


@pytest.mark.parametrize(("content", "inputs", "wanted"), CASES.values(), ids=CASES)
def test_a_real_error_is_explained(content, inputs, wanted, ortvet, openvino_python):
    if content is not None:
        (ortvet.cwd / "m.onnx").write_bytes(content)
    code = "import numpy, onnxruntime\n"
    code += f"onnxruntime.InferenceSession('m.onnx', providers=['CPUExecutionProvider']).run(None, {inputs})"
    done = subprocess.run([openvino_python, "-c", code], capture_output=True, check=False, **ortvet.options())
    assert done.returncode == 1
    report = ortvet.explain(done.stderr, "--no-probe")
    answer = report["findings"][0]["id"] if report["status"] == "error" else report["log"]["outcome"]
    assert answer == wanted, done.stderr
