"""Stored responses as files that browse offline."""
