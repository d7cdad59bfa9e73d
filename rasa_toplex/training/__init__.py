"""One training loop, augmentation and ONNX export for both networks."""

import os

# Torch's threads wait for each other by spinning. On a busy machine the default, thirty times
# this, makes training many times slower. It is read when torch is first imported.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
