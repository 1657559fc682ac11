"""A page's title, author and other facts."""
