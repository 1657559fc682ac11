"""Outputs, reporting and the browser, as parts of a Scrapy crawl."""
