"""The commands. Only opening a window or drawing a figure imports Qt."""
