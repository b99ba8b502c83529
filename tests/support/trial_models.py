"""Constructed models that really run, and the files that hold their inputs. No package is needed."""

import struct

from support.models import FLOAT, field, model

INT64, STRING, BOOL = 7, 8, 9


def value(name, shape, data_type=FLOAT):
    """A dimension is a size or a name."""
    dimensions = b"".join(field(1, field(2 if isinstance(size, str) else 1, size)) for size in shape)
    return field(1, name) + field(2, field(1, field(1, data_type) + field(2, dimensions)))


def any_shape(name, data_type=FLOAT):
    return field(1, name) + field(2, field(1, field(1, data_type)))


def tensor(name, shape, numbers, data_type=FLOAT):
    data = struct.pack(f"<{len(numbers)}{ {FLOAT: 'f', INT64: 'q', BOOL: '?'}[data_type] }", *numbers)
    return b"".join(field(1, size) for size in shape) + field(2, data_type) + field(8, name) + field(9, data)


def node(operator, inputs, outputs, extra=b""):
    ends = [*(field(1, name) for name in inputs), *(field(2, name) for name in outputs)]
    return b"".join(ends) + field(3, f"the {operator}") + field(4, operator) + extra


def graph(nodes, inputs, outputs, weights=()):
    parts = zip((1, 11, 12, 5), (nodes, inputs, outputs, weights), strict=True)
    return field(2, "test") + b"".join(field(number, one) for number, items in parts for one in items)


def simple(nodes, inputs, weights=(), output_type=FLOAT):
    return model(graph(nodes, inputs, [any_shape("y", output_type)], weights))


def npy(code, shape, data, fortran_order=False):
    header = f"{{'descr': '{code}', 'fortran_order': {fortran_order}, 'shape': {tuple(shape)}, }}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


# The table has five rows, so an id of 5 or more fails.
LOOKUP = simple(
    [
        node("Gather", ["table", "input_ids"], ["embedded"]),
        node("Mul", ["embedded", "scale"], ["y"]),
    ],
    [value("input_ids", ["batch", "sequence"], INT64), value("scale", [1])],
    [tensor("table", [5, 2], range(10))],
)
RELU = simple([node("Relu", ["x"], ["y"])], [value("x", ["batch", 8])])
LOG = simple([node("Log", ["x"], ["y"])], [value("x", [2, 3])])
# No provider but the CPU's has Det.
DET_AT_THE_END = simple(
    [node("Relu", ["x"], ["a"]), node("Tanh", ["a"], ["b"]), node("Det", ["b"], ["y"])],
    [value("x", [64, 4, 4])],
)
ONLY_DET = simple([node("Det", ["x"], ["y"])], [value("x", [64, 4, 4])])
RANDOM = simple(
    [node("RandomUniformLike", ["x"], ["a"]), node("Add", ["x", "a"], ["y"])], [value("x", [1, 64])]
)
TEXT = simple([node("Identity", ["x"], ["y"])], [value("x", ["n"], STRING)], output_type=STRING)
# It works only with 77 values, which nothing in the model declares.
HIDDEN_SIZE = simple(
    [node("Reshape", ["x", "shape"], ["y"])], [value("x", [1, "n"])], [tensor("shape", [2], [7, 11], INT64)]
)
# It fills 64 GB.
HUNGRY = simple(
    [node("Expand", ["x", "shape"], ["a0"])]
    + [node("Add", [f"a{i}", "x"], [f"a{i + 1}"]).replace(b"the Add", b"add %03d" % i) for i in range(255)]
    + [
        node(
            "Concat",
            [f"a{i}" for i in range(256)],
            ["y"],
            field(5, field(1, "axis") + field(3, 0) + field(20, 2)),
        )
    ],
    [value("x", [1])],
    [tensor("shape", [1], [2**26], INT64)],
)
LOOP_BODY = graph(
    [node("Identity", ["going"], ["still_going"]), node("Sin", ["before"], ["after"])],
    [value("round", [], INT64), value("going", [], BOOL), value("before", [2**20])],
    [value("still_going", [], BOOL), value("after", [2**20])],
)
ENDLESS = simple(
    [node("Loop", ["", "true", "x"], ["y"], field(5, field(1, "body") + field(6, LOOP_BODY) + field(20, 5)))],
    [value("x", [2**20])],
    [tensor("true", [], [True], BOOL)],
)
