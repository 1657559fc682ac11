"""The TLS settings, and whose certificates are trusted."""

import os
import ssl
import sys

from scrapy.settings import BaseSettings

_HAS_OWN_VERIFIER = sys.platform in ("darwin", "win32")


def tls_context(settings: BaseSettings, protocols: tuple[str, ...]) -> ssl.SSLContext:
    """By Scrapy's settings. `protocols` are those to offer by ALPN."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
        context = _with_trusted_certificates(context)
    else:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if version := settings["DOWNLOAD_TLS_MIN_VERSION"]:
        context.minimum_version = _version(version)
    if version := settings["DOWNLOAD_TLS_MAX_VERSION"]:
        context.maximum_version = _version(version)
    if ciphers := settings["DOWNLOADER_CLIENT_TLS_CIPHERS"]:
        context.set_ciphers(ciphers)
    if key_log := os.environ.get("SSLKEYLOGFILE"):
        context.keylog_filename = key_log
    if protocols:
        context.set_alpn_protocols(protocols)
    return context


def _version(name: str) -> ssl.TLSVersion:
    return ssl.TLSVersion[name.removesuffix(".0").replace(".", "_")]  # as in TLSv1.2


def _with_trusted_certificates(context: ssl.SSLContext) -> ssl.SSLContext:
    """Ask the system only where OpenSSL cannot know: truststore loads them for every connection."""
    context.load_default_certs()
    is_named = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    if is_named or (not _HAS_OWN_VERIFIER and context.cert_store_stats()["x509_ca"]):
        return context
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
