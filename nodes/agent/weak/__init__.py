"""The wrapper that gets tool calls out of a weak model. It begins in `model.py`."""
