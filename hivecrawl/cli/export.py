"""`hivecrawl export`."""

import typer

app = typer.Typer(no_args_is_help=True, help="Write a stored crawl in another form.")
