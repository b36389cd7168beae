"""The open experiment, its undo history and its training thread. Qt, but no widgets."""
