"""Work that takes many steps."""
