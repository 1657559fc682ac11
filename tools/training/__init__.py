"""Training of the content selector."""
