"""The daemon as a process: serving, starting and stopping it, reaching it, and the programs that it runs."""
