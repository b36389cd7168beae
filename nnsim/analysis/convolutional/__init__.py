"""What the views of a convolutional network show."""
