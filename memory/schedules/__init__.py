"""The stores of reminders and routines."""
