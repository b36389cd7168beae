"""Edits: pure functions from one experiment to the next. The mouse, menus and lessons all use these."""
