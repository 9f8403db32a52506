# What JARVIS's agents may reach. A change takes effect at once. If this file is invalid, they may do nothing.
format: 1

# Folders that agents may read and change, beside the workspace. `jarvis allow PATH` adds one.
read_write: []

# Folders that they may only read. Where two entries hold a file, the nearer one decides.
read_only: []

# Never read or changed, wherever they are: paths, or patterns for a name such as "*.sqlite".
# JARVIS's own data, and the usual places for keys and credentials, are always blocked.
blocked: []

# Kept out of the index of your documents, though agents may read them. `jarvis documents exclude PATH` adds one.
not_indexed: []

# Sites that may be reached, each with its subdomains; "*" is every public one. An address on this machine or
# your network has to be listed as a number, such as 192.168.1.20 or "127.0.0.1:8080".
allowed_domains: []

# Programs that commands may not run; an entry such as "git push" blocks just that use. sudo and its kin never run.
blocked_commands: [shutdown, reboot, poweroff, halt, mkfs, crontab]

# Where commands find programs, beside the system's folders. They can read these, and change nothing there.
toolchains: [~/.pyenv, ~/.nvm, ~/.rustup, ~/.cargo/bin, ~/.local/share/uv/python, /opt/homebrew]

# How many confirmations each kind of action takes at least, from 0 to 2. A delete always takes two.
confirmations:
  read: 0       # also commands that can change nothing
  write: 0      # a new file, an edit, an addition, a move
  overwrite: 1
  schedule: 0
