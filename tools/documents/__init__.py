"""Turning documents into text."""
