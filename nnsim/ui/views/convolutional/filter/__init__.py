"""The Filter view: one value's patch, weights and arithmetic."""
