"""JARVIS as a desktop app: its first launch, its mark in the menu bar, and starting at login."""
