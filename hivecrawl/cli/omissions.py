"""What `extract --explain` prints."""

from hivecrawl.core.omissions import Account
from hivecrawl.core.summary import counted
from hivecrawl.core.text import safe_line


def account_lines(account: Account) -> list[str]:
    lines = [f"Kept {account.kept:,} of the {counted(account.shown, 'character')} that it shows."]
    if account.is_thin:
        lines.append("That is unusually little.")
    if not account.omissions:
        lines.append("Nothing was left out.")
    for omission in account.omissions:
        lines += ["", f"Left out, {counted(omission.size, 'character')}: {omission.cause}"]
        details = {"where": omission.place, "text": omission.text, "to keep": omission.advice}
        lines += [f"  {label + ':':9}{value}" for label, value in details.items() if value]
    return [safe_line(line) for line in lines]
