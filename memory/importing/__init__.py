"""Readers of what the owner imports into memory. They read everything before anything is stored, and open no store."""

from memory.importing.reading import read_import
from memory.importing.turns import Import

__all__ = ["Import", "read_import"]
