"""Making JARVIS's parts and joining them. `jarvis.py` has them all."""
