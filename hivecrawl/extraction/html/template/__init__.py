"""Learn what a site's pages share, and amend the choice for one page by it."""
