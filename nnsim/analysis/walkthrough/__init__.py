"""One point's way through the network and back, stage by stage, with the engine's own numbers."""
