"""The stable names by which lessons, links and presentations hide, lock or highlight the window's controls."""

# A locked control also forbids its edits, whichever way they are made.
CONTROLS = {
    "train": "Training",
    "step": "Stepping",
    "replay": "Replay",
    "new_weights": "New weights",
    "init": "The initialiser and seed",
    "speed": "The speed",
    "learning_rate": "The learning rate",
    "optimizer": "The optimizer",
    "batch_size": "The batch size",
    "loss_function": "The loss function",
    "regularisation": "Penalties and dropout",
    "shuffle": "Shuffling",
    "augmentation": "Moving, turning and shuffling pixels",
    "stop": "Stop conditions",
    "dataset": "The choice of data",
    "count": "The number of points",
    "noise": "The noise",
    "test_share": "The test and validation shares",
    "regenerate": "Regenerating",
    "points": "Editing points",
    "classes": "Editing classes",
    "features": "The input switches",
    "standardise": "Standardising",
    "layers": "The number of layers",
    "neurons": "The number of neurons",
    "activation": "Activations",
    "weights": "Editing weights",
    "flat": "Flat shading",
    "show_test": "Showing test points",
    "reveal_test": "Revealing the test score",
}

# Names for several controls at once.
GROUPS = {
    "all_data": ("dataset", "count", "noise", "test_share", "regenerate", "points", "classes"),
    "shape": ("layers", "neurons"),
    "all_inputs": ("features", "standardise"),
    "all_training": ("train", "step", "replay", "new_weights", "init", "speed"),
    "all_settings": ("learning_rate", "optimizer", "batch_size", "loss_function", "regularisation", "shuffle", "stop"),
}
