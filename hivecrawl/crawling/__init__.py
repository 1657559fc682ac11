"""A running crawl, apart from Scrapy: its plan, window, gates and summary."""
