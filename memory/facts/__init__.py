"""What is known about the owner: the ledger, and how facts enter and leave it."""
