"""The one reader of dates and times in words."""
