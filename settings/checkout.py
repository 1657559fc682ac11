"""For `scrapy crawl web` in a checkout. Any setting added here wins over the add-on's."""

BOT_NAME = "hivecrawl"
SPIDER_MODULES = ["hivecrawl.spiders"]
ADDONS = {"hivecrawl.addon.Addon": 0}
COMMANDS_MODULE = "hivecrawl.commands"
