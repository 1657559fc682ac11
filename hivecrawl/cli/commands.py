"""The table of commands. Only the one that is run is imported."""

from importlib import import_module
from typing import Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_command


class Entry(NamedTuple):
    target: str  # a function or a Typer in hivecrawl.cli; its module's EXAMPLES end its help
    panel: str
    help: str


_CRAWL, _SERVE, _USE, _EXPLAIN = "Crawl", "Serve", "Use a project", "Explain a project"
COMMANDS = {
    "crawl": Entry("crawl.crawl", _CRAWL, "Write a page and what it cites, or a site, as JSONL."),
    "extract": Entry("extract.extract", _CRAWL, "Print one page's Markdown."),
    "map": Entry(
        "map.map_urls", _CRAWL, "List a site's URLs, and say how long a crawl would take."
    ),
    "mirror": Entry("mirror.mirror", _CRAWL, "Save a site as a copy that browses offline."),
    "sync": Entry("sync.sync", _CRAWL, "Crawl every source that a file names into a library."),
    "serve": Entry("servers.serve", _SERVE, "Serve Firecrawl's API and MCP over HTTP."),
    "mcp": Entry("servers.mcp", _SERVE, "Let an MCP client ingest, search and read, over stdio."),
    "search": Entry("search.search", _USE, "Find the stored sections that best match some words."),
    "export": Entry("export.app", _USE, "Write a stored crawl or a library in another form."),
    "prune": Entry("status.prune", _USE, "Delete older versions, and removed pages' responses."),
    "status": Entry("status.status", _EXPLAIN, "Show how a crawl or a library's sources stand."),
    "why": Entry("status.why", _EXPLAIN, "Show why a URL was taken or skipped, and what to do."),
    "changes": Entry("status.changes", _EXPLAIN, "Print added, changed and removed pages."),
    "report": Entry("report.report", _EXPLAIN, "Write one HTML file that shows a whole crawl."),
}


def _hide_types(parameters: list[Any]) -> None:
    """Typer would show <bool> after each plain flag, and <list[str]> after an argument."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
        elif parameter.param_type_name == "argument":
            parameter.display_type_rich = lambda ctx: None


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _hide_types(self.get_params(ctx))
        super().format_help(ctx, formatter)


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _hide_types(self.get_params(ctx))
        super().format_help(ctx, formatter)


class Commands(Group):
    """It lists each command by its entry, and loads one when that is named."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, entry in COMMANDS.items():
            self.add_command(Command(name, help=entry.help, rich_help_panel=entry.panel))

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if name not in COMMANDS:
            return name, command, words
        entry = COMMANDS[name]
        module_name, _, attribute = entry.target.partition(".")
        module = import_module(f"hivecrawl.cli.{module_name}")
        target = app = getattr(module, attribute)
        if not isinstance(target, typer.Typer):
            app = typer.Typer(add_completion=False)
            app.command(name, cls=Command, epilog=getattr(module, "EXAMPLES", None))(target)
        command = get_command(app)
        command.help = entry.help
        return name, command, getattr(target, "respell", list)(with_dashes(words))


def with_dashes(words: list[str]) -> list[str]:
    """`--max_depth` is `--max-depth`. Words after `--` are left alone."""
    end = words.index("--") if "--" in words else len(words)
    parts = (word.partition("=") for word in words[:end])
    spelt = [(n.replace("_", "-") if n.startswith("--") else n) + e + v for n, e, v in parts]
    return spelt + words[end:]
