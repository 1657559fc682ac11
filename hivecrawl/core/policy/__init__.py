"""What to request, how fast, and what to believe."""
