"""Files made from a stored crawl."""
