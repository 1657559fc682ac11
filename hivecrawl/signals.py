"""Scrapy signals that hivecrawl sends."""

# A seed joined during the crawl: a seed's redirect target, or one added by a call.
# Handlers may take `url` and `spider`.
seed_added = object()
