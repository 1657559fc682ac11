"""The rule chain that turns a Page into a Document, and the way to add to it."""

from hivecrawl.core.pages import Page
from hivecrawl.profiles.provided import providers, register, retract
from hivecrawl.profiles.rules import Profile, Rule

__all__ = ["Page", "Profile", "Rule", "providers", "register", "retract"]
