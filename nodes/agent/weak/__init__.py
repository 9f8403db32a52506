"""The wrapper that gets tool calls out of a weak model. `model.py` is the way in, and a capable model needs none of it."""
