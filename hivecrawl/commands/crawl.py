"""`scrapy crawl`, with an exit status that tells how the crawl went."""

import argparse
import logging
import sys

from scrapy.commands import crawl
from scrapy.spiderloader import get_spider_loader

from hivecrawl.commands.runner import run
from hivecrawl.core.errors import HivecrawlError, OptionError
from hivecrawl.core.options.model import is_list
from hivecrawl.spiders.web import WebSpider


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        pairs = [text.partition("=") for text in opts.spargs]
        super().process_options(args, opts)
        # Scrapy keeps only the last of a repeated argument, which would lose seeds.
        for name in opts.spargs if self._is_ours(args) else ():
            values = [value for key, _, value in pairs if key == name]
            if len(values) > 1 and is_list(name.replace("-", "_")):
                opts.spargs[name] = values

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if not self._is_ours(args):
            super().run(args, opts)
            return
        assert self.crawler_process
        try:
            summary = run(self.crawler_process, self._create_crawler(args[0]), opts.spargs)
            failure, self.exitcode = summary.failure, summary.exit_status
        except HivecrawlError as error:
            failure, self.exitcode = str(error), 2 if isinstance(error, OptionError) else 1
        if failure:
            print(f"error: {failure}", file=sys.stderr)
            if self.crawler_process.settings["LOG_FILE"]:  # all that a user of Scrapyd sees
                logging.getLogger("hivecrawl").error("%s", failure)

    def _is_ours(self, args: list[str]) -> bool:
        assert self.settings
        loader = get_spider_loader(self.settings)
        return (
            len(args) == 1
            and args[0] in loader.list()
            and issubclass(loader.load(args[0]), WebSpider)
        )
