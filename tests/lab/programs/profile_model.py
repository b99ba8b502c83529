"""profile_model.py MODEL PROVIDER: a plain session, with inputs of the kinds that standard input lists as JSON.

It draws its own random values. It prints what happened as JSON, and saves the outputs as PROVIDER.npz.
"""

import json
import sys

import numpy
import onnxruntime

model, provider = sys.argv[1:]
random = numpy.random.default_rng(7)
feeds = {}
for one in json.load(sys.stdin):
    dtype = numpy.dtype({"float": "float32"}.get(one["type"], one["type"]))
    low, high = one["lowest"], one["highest"]
    is_whole = dtype.kind != "f" or one["values"] == "ids"
    values = (
        random.integers(low, high + 1, one["shape"]) if is_whole else random.uniform(low, high, one["shape"])
    )
    feeds[one["name"]] = numpy.asarray(values, dtype)

options = onnxruntime.SessionOptions()
options.enable_profiling = True
session = onnxruntime.InferenceSession(model, options, providers=[provider], enable_fallback=0)
print('{"stage": "run"}', flush=True)
outputs = session.run(None, feeds)
numpy.savez(provider, *outputs)
with open(session.end_profiling()) as profile:
    events = [event for event in json.load(profile) if event["name"].endswith("_kernel_time")]
nodes = {(event["name"], event["args"]["node_index"]): event["args"] for event in events}.values()
answer = {"stage": None, "nodes": [[node["provider"], node["op_name"]] for node in nodes]}
if provider != "CPUExecutionProvider":
    expected = numpy.load("CPUExecutionProvider.npz").values()
    answer["is_close"] = all(
        right.shape == got.shape and numpy.allclose(got, right, rtol=1e-2, atol=1e-2)
        for right, got in zip(expected, outputs, strict=True)
    )
print(json.dumps(answer))
