"""From a torch network to an int8 ONNX graph."""
