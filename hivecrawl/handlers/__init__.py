"""Download handlers: Scrapy's, with a check on each address that they connect to."""
