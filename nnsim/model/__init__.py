"""Networks, data and experiments as immutable values, the edits between them, and training."""
