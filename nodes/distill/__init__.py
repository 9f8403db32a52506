"""The steps that turn conversations into facts."""
