"""The proxy middleware and a download handler in this process, with no crawl around them."""

import asyncio
import ssl

import trustme
from scrapy import Spider
from scrapy.crawler import Crawler

from hivecrawl.addon import DEFAULTS
from hivecrawl.handlers.web import WebHandler
from hivecrawl.messages import http_response_of, plain_request, reason_for
from hivecrawl.middlewares.proxies import ProxyMiddleware
from tests.support import simulated

PROTOCOLS = ("HTTP11", "H2,HTTP11")


def certified(folder):
    """A server's context for loopback, and the file of its authority."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1", "localhost").configure_cert(context)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    return context, str(folder / "ca.pem")


def crawler_for(url, **options):
    crawler = Crawler(Spider, DEFAULTS)
    crawler.spider = simulated.Spider({"url": url} | options)
    return crawler


def download(urls, protocol="HTTP11", meta=None, **options):
    """A response or a reason for each URL, in turn. The first is the seed."""

    async def run():
        crawler, outcomes = crawler_for(urls[0], protocol=protocol, **options), []
        context, proxies = crawler.spider.context, ProxyMiddleware(crawler)
        handler = WebHandler(crawler)
        for url in urls:
            request = plain_request(url, context, **meta or {})
            try:
                proxies.process_request(request)
                response = await handler.download_request(request)
                outcomes.append(http_response_of(response, request, context))
            except Exception as error:
                outcomes.append(reason_for(error, request, crawler))
        await handler.close()
        return outcomes

    return asyncio.run(run())
