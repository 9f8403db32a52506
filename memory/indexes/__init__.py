"""Finding texts by meaning. All of it can be made again."""
