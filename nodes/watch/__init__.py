"""The steps that watch the screen."""
