"""The window: one folder or file for each view."""
