"""The rule chain that turns a Page into a Document, and the way to add to it."""

from hivecrawl.core.pages import Page
from hivecrawl.profiles.rules import Profile, Rule, providers, register, retract

__all__ = ["Page", "Profile", "Rule", "providers", "register", "retract"]
