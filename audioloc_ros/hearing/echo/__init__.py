"""The robot's own sound: cancelled where the input carries it, and else ignored by its direction."""
