"""Scrapy settings for operators. The package works without them."""
