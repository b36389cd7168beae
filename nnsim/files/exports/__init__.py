"""The trained model in forms that run without nnsim. Each takes rows in the data's own units."""

from nnsim.files.exports.onnx_model import export_onnx
from nnsim.files.exports.scripts import FRAMEWORKS, export_script

__all__ = ["FRAMEWORKS", "export_onnx", "export_script"]
