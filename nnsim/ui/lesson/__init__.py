"""Following, choosing, making and checking lessons."""
