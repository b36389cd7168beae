"""The Draw view: a pad, and what the network makes of it."""
