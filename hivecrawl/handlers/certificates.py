"""Whose certificates are trusted."""

import os
import ssl
import sys

from scrapy.settings import BaseSettings

_HAS_OWN_VERIFIER = sys.platform in ("darwin", "win32")


def with_system_trust(context: ssl.SSLContext, settings: BaseSettings) -> ssl.SSLContext:
    """Scrapy's context, or one like it that asks the system, where OpenSSL cannot know.

    Where OpenSSL has found the system's file, truststore would load it for every connection.
    """
    is_named = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    has_found_them = not _HAS_OWN_VERIFIER and context.cert_store_stats()["x509_ca"]
    if is_named or has_found_them or context.verify_mode == ssl.CERT_NONE:
        return context
    import truststore

    system = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    system.minimum_version = context.minimum_version
    system.maximum_version = context.maximum_version
    if ciphers := settings["DOWNLOADER_CLIENT_TLS_CIPHERS"]:
        system.set_ciphers(ciphers)
    return system
