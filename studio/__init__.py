"""The ways in, and the wiring of the parts."""

import sys

# -P keeps a `tools` or `graph` folder in the working directory from being imported as ours.
JARVIS = (sys.executable, "-P", "-m", "studio")
