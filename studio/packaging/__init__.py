"""Making what is handed out: the app, its disk image, and a signed release."""
