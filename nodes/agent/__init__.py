"""The one loop of every agent: prepare, think, act."""
