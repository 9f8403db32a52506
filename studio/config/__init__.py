"""The settings, the data folder and the optional parts."""
