"""A selection's model for use elsewhere: as C, as ONNX, or as plain scikit-learn."""
