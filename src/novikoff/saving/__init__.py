"""Models on disk: the model file, checkpoints and ONNX."""
