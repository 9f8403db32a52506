"""The index of the owner's files: their passages, by words and by meaning."""
