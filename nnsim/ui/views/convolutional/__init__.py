"""The views and actions of a convolutional network."""
