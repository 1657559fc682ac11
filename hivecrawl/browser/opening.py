"""Scroll a page and press its controls, within limits. Scripts do it, and ask here first."""

from importlib.resources import files
from typing import Any, NamedTuple, Protocol

from playwright.async_api import Error, Page

from hivecrawl.browser.presses import Control, Verdict, press_verdict
from hivecrawl.core import limits
from hivecrawl.core.policy.actions import action_refusal
from hivecrawl.core.urls.parts import is_web


def _script(name: str) -> str:
    return files(__package__).joinpath(f"{name}.js").read_text("utf-8")


WATCH = _script("watch")
_PARTS = "\n".join(map(_script, ("dom", "snapshot", "scrolling", "controls", "opening")))
_READER, _AS_IT_STANDS = (
    f"() => {{\n{_PARTS}\nreturn {call};\n}}"
    for call in ("readPage()", "snapshot(copyOf(document.documentElement), identity())")
)
_NEXT = "(reader, answer) => reader.next(answer)"


class Snapshot(NamedTuple):
    html: str
    title: str
    heading: str  # the main one of its content


class Host(Protocol):
    """What the opening needs of its tab."""

    refusals: list[str]  # of the page's requests, each in words

    @property
    def age(self) -> float: ...
    async def settle(self) -> None: ...
    async def await_requests(self) -> bool: ...
    def note_step(self, press: Verdict | None = None) -> None: ...
    def load_styles(self) -> None: ...


class Opening:
    def __init__(self, host: Host, seconds: float) -> None:
        self._host, self._seconds = host, seconds
        self.deadline = host.age + seconds
        self._scrolls = self._presses = 0
        self._press: tuple[Verdict, str, int] | None = None  # with the refusals before it
        self.unpressed: Snapshot | None = None  # to fall back on, if a press breaks the page
        self.incomplete = ""  # why the page has more than was read

    async def read(self, page: Page) -> Snapshot:
        reader, answer = await page.evaluate_handle(_READER), None
        try:
            while not (step := await reader.evaluate(_NEXT, answer))["done"]:
                answer = await self._answer(step["value"])
        except Error as error:  # a page may have replaced what our scripts rely on
            self.incomplete = f"scrolling or opening it failed: {error.message.splitlines()[0]}"
            return self.unpressed or Snapshot(**await page.evaluate(_AS_IT_STANDS))
        return Snapshot(**step["value"])

    async def _answer(self, question: dict[str, Any]) -> Any:
        match question["ask"]:
            case "judge":
                return [press_verdict(Control(**control)) for control in question["controls"]]
            case "scroll":
                self._scrolls += 1
                self._host.note_step()
                return self._is_within(self._scrolls, limits.BROWSER_SCROLLS, "scrolls")
            case "press":
                return self._may_press(question["verdict"], question["label"], question["first"])
            case "release":
                return self._release(question["has_shown"], question["url"])
            case "network":
                if not self._has_time():
                    return "over"
                return "busy" if await self._host.await_requests() else "idle"
            case "styles":
                self._host.load_styles()
            case "settle":
                began = self._host.age
                await self._host.settle()
                self.deadline += self._host.age - began  # that was still the page's loading
        return None

    def _may_press(self, verdict: Verdict, label: str, first: dict[str, str] | None) -> bool:
        self._presses += 1
        if not self._is_within(self._presses, limits.BROWSER_PRESSES, "presses"):
            return False
        self.unpressed = self.unpressed or (Snapshot(**first) if first else None)
        self._press = (verdict, label[:40], len(self._host.refusals))
        self._host.note_step(verdict)
        return True

    def _release(self, has_shown: bool, url: str | None) -> dict[str, str] | None:
        """Gives the attributes of the link that the press has become, if it led elsewhere."""
        press, self._press = self._press, None
        if press is None or has_shown:
            return None
        verdict, label, earlier = press
        if verdict == "known" and not url and (refusals := self._host.refusals[earlier:]):
            self.incomplete = self.incomplete or f'"{label}" needs {refusals[0]}'
        if not url or not is_web(url) or action_refusal(url, True):
            return None
        # With credentials, the crawl follows no link that says nofollow.
        return {"href": url} | ({"rel": "nofollow"} if verdict == "guess" else {})

    def _is_within(self, count: int, most: int, what: str) -> bool:
        if count > most:
            self.incomplete = self.incomplete or f"it has more after the limit of {most:,} {what}"
        return count <= most and self._has_time()

    def _has_time(self) -> bool:
        if self._host.age > self.deadline:
            why = f"scrolling and opening it took more than timeout={self._seconds:g} s"
            self.incomplete = self.incomplete or why
        return self._host.age <= self.deadline
