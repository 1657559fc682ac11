"""What the spider, middlewares and add-on share in their dealings with Scrapy."""
