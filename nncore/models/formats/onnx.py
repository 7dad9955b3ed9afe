"""ONNX, for running a network in other programs. The graph is a list of operators, each applied to named values."""

import json
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from nncore.engine import activations, heads
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.models.formats import usage
from nncore.models.formats.header import assemble_model, description_in, header_of
from nncore.models.model import Model

OPSET, IR_VERSION = 13, 7


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: Array | float, name: str = "") -> str:
        from onnx import numpy_helper

        name = name or f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, np.float32), name))
        return name

    def apply(self, operator: str, *inputs: str, result: str = "", **attributes: Any) -> str:
        """Adds a node, and returns the name of its result."""
        from onnx import helper

        result = result or f"value_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result


Writer = Callable[[_Graph, str, str], str]  # Takes the names of z and of a.


def _operator(name: str, **attributes: Any) -> Writer:
    return lambda graph, z, a: graph.apply(name, z, result=a, **attributes)


def _gelu(graph: _Graph, z: str, a: str) -> str:
    """z (1 + erf(z / √2)) / 2, as this opset has no operator for it."""
    erf = graph.apply("Erf", graph.apply("Div", z, graph.constant(math.sqrt(2))))
    cdf = graph.apply("Div", graph.apply("Add", erf, graph.constant(1)), graph.constant(2))
    return graph.apply("Mul", z, cdf, result=a)


# By the function itself, not by its name in a recipe: a function that is not here is refused, never guessed at.
_WRITERS: dict[Callable[[Array], Array], Writer] = {
    activations.sigmoid: _operator("Sigmoid"),
    np.tanh: _operator("Tanh"),
    activations.relu: _operator("Relu"),
    activations.leaky_relu: _operator("LeakyRelu", alpha=activations.LEAK),
    activations.gelu: _gelu,
    heads.softmax: _operator("Softmax"),
    heads.identity: _operator("Identity"),
}


def why_not_onnx(model: Model) -> str | None:
    """A sentence, if this model cannot be written."""
    architecture, recipe = model.network.architecture, model.recipe
    if recipe.hidden and architecture.activation.function not in _WRITERS:
        return f"The ONNX export has no operator for the activation {recipe.activation}; save it as .npz."
    if architecture.head.output not in _WRITERS:
        return f"The ONNX export has no operator for the output {recipe.output}; save it as .npz."
    return None


def to_onnx(model: Model) -> bytes:
    """The graph takes `inputs` as the network sees them, (examples, inputs), and gives `outputs`."""
    from onnx import TensorProto, helper

    if reason := why_not_onnx(model):
        raise InputError(reason)
    architecture, layers = model.network.architecture, model.network.layers
    graph, x = _Graph(), "inputs"
    for number, layer in enumerate(layers, 1):
        parameters = [graph.constant(layer.weights, f"weights_{number}")]
        if architecture.biases:
            parameters.append(graph.constant(layer.biases, f"biases_{number}"))
        z = graph.apply("Gemm", x, *parameters, result=f"z_{number}", transB=1)
        if number < len(layers):
            x = _WRITERS[architecture.activation.function](graph, z, f"a_{number}")
    _WRITERS[architecture.head.output](graph, z, "outputs")

    inputs = helper.make_tensor_value_info("inputs", TensorProto.FLOAT, ["examples", architecture.sizes[0]])
    outputs = helper.make_tensor_value_info("outputs", TensorProto.FLOAT, ["examples", architecture.sizes[-1]])
    whole = helper.make_graph(graph.nodes, "digitlab", [inputs], [outputs], graph.constants)
    exported = helper.make_model(whole, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
    exported.doc_string = usage.onnx_readme(model)
    metadata = {"digitlab": header_of(model), "readme": exported.doc_string}
    if usage.reads_digits(model):
        metadata["examples"] = json.dumps(usage.few_examples(model.transform))
    helper.set_model_props(exported, metadata)
    return exported.SerializeToString()


def is_onnx(data: bytes) -> bool:
    """It has no signature, but starts with its version, a small number, and then another of its fields."""
    return bool(re.match(rb"\x08[\x01-\x1f][\x12\x1a\x22\x28\x32\x3a]", data))


def from_onnx(data: bytes) -> Model:
    """A file that `to_onnx` wrote. Only its header and weights are read; the graph is never run."""
    import onnx

    exported = onnx.load_model_from_string(data)
    header = next((entry.value for entry in exported.metadata_props if entry.key == "digitlab"), None)
    tensors = exported.graph.initializer
    # External data would be read from other files on this machine.
    if header is None or any(tensor.data_location == onnx.TensorProto.EXTERNAL for tensor in tensors):
        raise InputError("It is an ONNX network from another program, and only Digit Lab's own are read.")
    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in tensors}
    numbers = range(1, sum(name.startswith("weights_") for name in arrays) + 1)
    layers = [(arrays[f"weights_{n}"], arrays.get(f"biases_{n}", np.empty(0))) for n in numbers]
    return assemble_model(description_in(header), layers)
