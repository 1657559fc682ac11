"""A running crawl, apart from Scrapy: its plan, window, limiters and summary."""
