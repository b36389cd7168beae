"""The views of pictures that need no particular model."""
