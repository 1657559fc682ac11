"""The dialect of a caller, who can set the source's parameters and nothing else."""

import json
import re
from dataclasses import dataclass

from hivecrawl.core.advice import Dialect, Value, as_text
from hivecrawl.core.options.model import ABOUT
from hivecrawl.source.parameters import OPTION_NAMES
from hivecrawl.source.policy import Policy


@dataclass(frozen=True)
class Parameters(Dialect):
    policy: Policy
    max_pages: int | None = None  # of the crawl that is told of

    carry_on = "a refresh carries on"

    def setting(self, option: str, value: Value) -> str | None:
        if option == "robots_tags":  # which follows robots
            option = "robots"
        parameter = ABOUT[option].source_name if option in ABOUT else None
        if parameter is None or (option == "robots" and not self.policy.allow_no_robots):
            return None
        if option == "max_pages":
            value = self.policy.page_ceiling
            if value == self.max_pages:
                return None
        if option == "links":
            value = value == "all"
        is_json = value is None or isinstance(value, tuple)
        return f"{parameter}={json.dumps(value) if is_json else as_text(value)}"

    def naming(self, text: str) -> str:
        for parameter, name in OPTION_NAMES.items():
            text = re.sub(rf"(?<!\S){name}=", f"{parameter}=", text)
        return text.replace(" (max_mb)", "")
