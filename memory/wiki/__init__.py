"""The facts as pages that the owner can edit."""
