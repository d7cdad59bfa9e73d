"""From an fp32 ONNX file to an int8 one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from rasa_toplex.export.fusing import CONTRIB_DOMAIN

Samples = Sequence[Mapping[str, np.ndarray]]

_LARGEST_WEIGHT = 64  # signed weights are the fastest, but 8 bits overflow on x86 without VNNI
_OUTLIER = 8  # times the median channel's peak
_UNTOUCHED = 2
_SHARE_MOVED = 0.8


def quantise(source: Path, target: Path, samples: Samples) -> None:
    """As ONNX Runtime's `quantize_dynamic` by channel, whose loop over channels takes seconds."""
    model, peaks = _fold_and_measure(source, target, samples)
    graph = model.graph
    _smooth_channels(graph, peaks)
    weights = {weight.name: weight for weight in graph.initializer}
    added: dict[str, np.ndarray] = {}

    def in_int8(name: str, transpose: bool = False) -> list[str]:
        """The names of the rounded weights, and of each output channel's scale and zero."""
        weight = numpy_helper.to_array(weights[name])
        weight = weight.swapaxes(-1, -2) if transpose else weight
        scale = np.maximum(np.abs(weight).max(axis=-2), 1e-12) / _LARGEST_WEIGHT
        parts = {
            f"{name}/int8": np.rint(weight / scale[..., None, :]).astype(np.int8),
            f"{name}/scale": scale,
            f"{name}/zero": np.zeros(scale.shape, np.int8),
        }
        added.update(parts)
        return list(parts)

    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in weights:
            node.input[1:] = in_int8(node.input[1])
        elif node.op_type == "LSTM":
            (w, *w_scaling), (r, *r_scaling) = (in_int8(name, True) for name in node.input[1:3])
            # Left out are the lengths, the first states, which are zero, and the peepholes.
            node.input[1:] = [w, r, node.input[3], "", "", "", "", *w_scaling, *r_scaling]
            _keep_only(node.attribute, lambda attribute: attribute.name != "layout")
        else:
            continue
        node.op_type, node.domain = f"DynamicQuantize{node.op_type}", CONTRIB_DOMAIN
    _fold_in_biases(graph)
    _drop_unused(graph)
    graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in added.items())
    # Folding imports every operator set that this runtime knows, and an older one refuses those.
    domains = {node.domain for node in graph.node}
    _keep_only(model.opset_import, lambda opset: opset.domain in domains)
    onnx.save(model, target)


def _fold_in_biases(graph: onnx.GraphProto) -> None:
    """Let each quantised product add its own bias, which saves a step."""
    shapes = {weight.name: list(weight.dims) for weight in graph.initializer}
    readers = Counter(name for node in graph.node for name in node.input)
    readers.update(output.name for output in graph.output)
    products = {n.output[0]: n for n in graph.node if n.op_type == "DynamicQuantizeMatMul"}
    for index, node in reversed(list(enumerate(graph.node))):
        if node.op_type == "Add":
            result, bias = sorted(node.input, key=shapes.__contains__)
            if result in products and readers[result] == 1 and len(shapes.get(bias, ())) == 1:
                products[result].input.append(bias)
                products[result].output[0] = node.output[0]
                del graph.node[index]


def _drop_unused(graph: onnx.GraphProto) -> None:
    needed = {output.name for output in graph.output}
    for node in reversed(graph.node):
        if not needed.isdisjoint(node.output):
            needed.update(filter(None, node.input))
    _keep_only(graph.node, lambda node: not needed.isdisjoint(node.output))
    _keep_only(graph.initializer, lambda weight: weight.name in needed)


def _keep_only(items: Any, wanted: Callable[[Any], bool]) -> None:
    for index in reversed(range(len(items))):
        if not wanted(items[index]):
            del items[index]


def _fold_and_measure(
    source: Path, scratch: Path, samples: Samples
) -> tuple[onnx.ModelProto, dict[str, np.ndarray]]:
    """The model with its constants folded, and the peak of each channel that may be smoothed.

    Only a product with a constant is quantised, hence the folding. One session does both jobs.
    """
    stored = source.read_bytes()
    graph = onnx.load_from_string(stored).graph
    outputs = {output.name for output in graph.output}
    tensors = [name for name in _transformer_products(graph) if name not in outputs]
    # Protobuf merges messages that follow one another, which spares writing the weights again.
    probes = onnx.GraphProto(output=map(helper.make_empty_tensor_value_info, tensors))
    stored += onnx.ModelProto(graph=probes).SerializeToString()

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(scratch)
    options.add_session_config_entry("session.disable_prepacking", "1")  # too few runs to repay it
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(stored, options, providers=["CPUExecutionProvider"])

    peaks = dict.fromkeys(tensors, np.zeros(1))
    for arrays in samples if tensors else ():
        inputs = {entry.name: arrays[entry.name] for entry in session.get_inputs()}
        for name, values in zip(tensors, session.run(tensors, inputs), strict=True):
            by_channel = np.abs(values).reshape(-1, values.shape[-1]).max(0)
            peaks[name] = np.maximum(peaks[name], by_channel)
    model = onnx.load(scratch)
    _keep_only(model.graph.output, lambda output: output.name in outputs)
    return model, peaks


def _transformer_products(graph: onnx.GraphProto) -> dict[str, list[onnx.NodeProto]]:
    """For each tensor, the transformer's products of it with a weight that nothing else uses."""
    weights = {weight.name for weight in graph.initializer}
    uses = Counter(name for node in graph.node for name in node.input)  # ALBERT's layers share
    products = defaultdict(list)
    for node in graph.node:
        is_product = node.op_type == "MatMul" and "/transformer/" in node.name
        if is_product and node.input[1] in weights and uses[node.input[1]] == 1:
            products[node.input[0]].append(node)
    return products


def _smooth_channels(graph: onnx.GraphProto, peaks: Mapping[str, np.ndarray]) -> None:
    """Shrink the transformer's few huge channels, and grow their weights to match.

    All of a tensor shares one int8 scale, which those channels would leave too coarse for the
    rest. This is SmoothQuant (Xiao et al. 2023).
    """
    weights = {weight.name: weight for weight in graph.initializer}
    for name, products in _transformer_products(graph).items():
        peak = peaks.get(name, np.zeros(1))
        ratios = peak / max(float(np.median(peak)), 1e-6)
        if ratios.max() < _OUTLIER:
            continue
        scales = (np.maximum(ratios / _UNTOUCHED, 1) ** _SHARE_MOVED).astype(np.float32)
        for node in products:
            weight = weights[node.input[1]]
            grown = numpy_helper.to_array(weight) * scales[:, None]
            weight.CopyFrom(numpy_helper.from_array(grown, weight.name))
            node.input[0] = f"{name}/smooth"
        graph.initializer.append(numpy_helper.from_array(1 / scales, f"{name}/shrink"))
        shrink = helper.make_node("Mul", [name, f"{name}/shrink"], [f"{name}/smooth"])
        graph.node.insert([node.name for node in graph.node].index(products[0].name), shrink)
