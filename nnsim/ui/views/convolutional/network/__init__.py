"""The Network view: the input, every filter and feature map, and the outputs."""
