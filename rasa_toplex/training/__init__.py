"""One training loop, augmentation and ONNX export for both networks."""
