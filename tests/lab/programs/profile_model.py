"""profile_model.py MODEL PROVIDER: a plain session, with the inputs that standard input describes.

The values come from the generator that ortvet uses, because they decide which branches of a model run.
It prints what happened as JSON, and saves the outputs as PROVIDER.npz.
"""

import json
import sys

import numpy
import onnxruntime

model, provider = sys.argv[1:]
random = numpy.random.RandomState(1)
feeds = {}
for one in json.load(sys.stdin):
    dtype = numpy.dtype({"float": "float32"}.get(one["type"], one["type"]))
    fractions = random.randint(0, 2**32, one["shape"], numpy.uint32) / 2**32
    span = one["highest"] - one["lowest"]
    is_whole = dtype.kind != "f" or one["values"] == "ids"
    values = one["lowest"] + (numpy.floor(fractions * (span + 1)) if is_whole else fractions * span)
    feeds[one["name"]] = numpy.asarray(values).astype(dtype)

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
