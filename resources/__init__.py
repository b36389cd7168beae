"""Files that ship with nnsim. Read them with `importlib.resources.files("nnsim.resources")`."""
