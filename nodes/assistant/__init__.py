"""The steps of the assistant graph, which every request passes through."""
