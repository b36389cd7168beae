"""What the views show, as plain arrays and values. None of it needs a window."""
