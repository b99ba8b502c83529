"""Constructed model files, which a case names with --model."""

import struct

from support.models import INT4, UINT32, attribute, external_weights, field, function, graph, model, node
from support.program import FIXTURES


def with_cast(to: int) -> bytes:
    return bytes(graph(node("Cast", output="a", extra=attribute("to", 3, to)), node("Relu")))


MODELS: dict[str, bytes] = {
    "relu.onnx": model(),
    "ir-10.onnx": model(ir=10),
    "ir-14.onnx": model(ir=14),
    "ir-14-int4.onnx": model(with_cast(INT4), ir=14, opset=21),
    "ir-14-new-type.onnx": model(with_cast(27), ir=14),
    "ir-14-opset-28.onnx": model(ir=14, opset=28),
    "ir-14-sin-uint32.onnx": model(graph(node("Sin"), data_type=UINT32), ir=14),
    "ir-99.onnx": model(ir=99, opset=99),
    "opset-21.onnx": model(opset=21),
    "opset-27.onnx": model(opset=27),
    "ml-opset-9.onnx": model(extra=field(8, field(1, "ai.onnx.ml") + field(2, 9))),
    "ml-opset-9-used.onnx": model(
        graph(node("Binarizer", domain="ai.onnx.ml")), extra=field(8, field(1, "ai.onnx.ml") + field(2, 9))
    ),
    "sin-uint32.onnx": model(graph(node("Sin"), data_type=UINT32)),
    "add-uint32.onnx": model(graph(node("Add", "xx"), data_type=UINT32)),
    "gelu-17.onnx": model(graph(node("Gelu"))),
    "unknown-operator.onnx": model(graph(node("Nothing"))),
    "gru-layout.onnx": model(graph(node("GRU", "xxx", extra=attribute("layout", 3, 1)))),
    "function.onnx": model(
        graph(node("F", domain="local"), data_type=UINT32), extra=function("F", node("Sin"))
    ),
    "recursion.onnx": model(graph(node("F", domain="local")), extra=function("F", node("F", domain="local"))),
    "contrib.onnx": model(graph(node("Tok", domain="ai.onnx.contrib"))),
    "custom.onnx": model(graph(node("Mine", domain="org.example"))),
    "microsoft.onnx": model(graph(node("Gelu", domain="com.microsoft"), node("No", domain="com.microsoft"))),
    "normalizer.onnx": model(graph(node("StringNormalizer"), data_type=8)),
    "weights-missing.onnx": model(graph(node("Relu"), extra=external_weights("gone.bin"))),
    "weights-short.onnx": model(graph(node("Relu"), extra=external_weights("weights-short.onnx", 10**6))),
    "weights-outside.onnx": model(graph(node("Relu"), extra=external_weights("../x"))),
    "lfs.onnx": b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n",
    "page.onnx": b"<!DOCTYPE html><html>",
    "message.onnx": b"Entry not found",
    "archive.onnx": b"\x1f\x8b\x08" + bytes(30),
    "pytorch.onnx": b"PK\3\4" + bytes(26) + b"archive/data.pkl",
    "safetensors.onnx": struct.pack("<Q", 8) + b'{"a":{}}' + bytes(8),
    "truncated.onnx": model()[:20],
    "empty.onnx": b"",
    "notes.onnx": b"Some notes, in plain text.\n" * 9,
    "model.ort": b"\x14\0\0\0ORTM" + bytes(40),
    "lookup.ort": (FIXTURES / "lookup.ort").read_bytes(),
    "2-gib.onnx": model(),
}
# These files are extended with a hole, which takes no space.
SIZES = {"2-gib.onnx": 2**31}
