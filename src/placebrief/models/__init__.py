"""Pinned downloads and the ONNX models that run on them."""

import os

# Both libraries read these when first imported. Every import of them passes through here, in workers too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
