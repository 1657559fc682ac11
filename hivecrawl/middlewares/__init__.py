"""Thin adapters between Scrapy and the decisions in core."""
