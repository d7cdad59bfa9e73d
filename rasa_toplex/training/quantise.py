"""From an fp32 ONNX file to an int8 one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

from rasa_toplex.training.export import quietly

Samples = Sequence[Mapping[str, np.ndarray]]

_OUTLIER = 8  # times the median channel's peak
_UNTOUCHED = 2
_SHARE_MOVED = 0.8


def quantise(source: Path, target: Path, samples: Samples) -> None:
    """Signed weights are the fastest, but need 7 bits: 8 overflow on x86 CPUs without VNNI."""
    with quietly():
        # Only a product with a constant is quantised, so constants are folded first.
        _session(str(source), optimised=target)
        model = onnx.load(target)
        _even_out_channels(model, samples)
        quantize_dynamic(
            model,
            target,
            op_types_to_quantize=["MatMul", "LSTM"],
            per_channel=True,
            weight_type=QuantType.QInt8,
            reduce_range=True,
        )


def _even_out_channels(model: onnx.ModelProto, samples: Samples) -> None:
    """Shrink the transformer's few huge channels, and grow their weights to match.

    All of a tensor shares one int8 scale, which those channels would leave too coarse for the
    rest. This is SmoothQuant (Xiao et al. 2023), and about halves the error.
    """
    graph = model.graph
    weights = {weight.name: weight for weight in graph.initializer}
    readers = defaultdict(list)  # tensor -> the products that take it
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in weights and "/transformer/" in node.name:
            readers[node.input[0]].append(node)
    used = [node.input[1] for nodes in readers.values() for node in nodes]
    if not used or len(set(used)) < len(used):  # layers that share weights, as ALBERT's do
        return

    for name, peaks in _channel_peaks(model, list(readers), samples).items():
        ratios = peaks / max(float(np.median(peaks)), 1e-6)
        if ratios.max() < _OUTLIER:
            continue
        scales = (np.maximum(ratios / _UNTOUCHED, 1) ** _SHARE_MOVED).astype(np.float32)
        for node in readers[name]:
            weight = weights[node.input[1]]
            grown = numpy_helper.to_array(weight) * scales[:, None]
            weight.CopyFrom(numpy_helper.from_array(grown, weight.name))
            node.input[0] = f"{name}/even"
        graph.initializer.append(numpy_helper.from_array(1 / scales, f"{name}/shrink"))
        shrink = helper.make_node("Mul", [name, f"{name}/shrink"], [f"{name}/even"])
        graph.node.insert([node.name for node in graph.node].index(readers[name][0].name), shrink)


def _channel_peaks(
    model: onnx.ModelProto, tensors: list[str], samples: Samples
) -> dict[str, np.ndarray]:
    outputs = model.graph.output
    outputs.extend(map(helper.make_empty_tensor_value_info, tensors))
    session = _session(model.SerializeToString())
    del outputs[-len(tensors) :]
    peaks = dict.fromkeys(tensors, np.zeros(1))
    for arrays in samples:
        inputs = {entry.name: arrays[entry.name] for entry in session.get_inputs()}
        for name, values in zip(tensors, session.run(tensors, inputs), strict=True):
            peaks[name] = np.maximum(
                peaks[name], np.abs(values).reshape(-1, values.shape[-1]).max(0)
            )
    return peaks


def _session(model: str | bytes, optimised: Path | None = None) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(optimised or "")
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
