"""The command `hivecrawl`."""
