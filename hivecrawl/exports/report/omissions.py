"""What each stored document left out of its page, found by reading its stored body again."""

import asyncio
from collections.abc import Iterator

from sqlalchemy import Connection

from hivecrawl.core import limits
from hivecrawl.core.omissions import Omission, OmissionReport, Why
from hivecrawl.core.pages import ExtractOptions, Record
from hivecrawl.core.reasons import Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.extraction.jobs import ExplainJob
from hivecrawl.store import documents, responses, site_templates
from hivecrawl.store.database import crawl_row
from hivecrawl.store.skip_reasons import stored_options
from hivecrawl.workers.pool import Pool, usable_cores

__all__ = ["Omission", "OmissionReport", "omission_reports"]

_PAGES_AT_ONCE = 128
_BYTES_AT_ONCE = 16 * limits.MIB


def omission_reports(connection: Connection) -> Iterator[OmissionReport]:
    """A report for each document, in their order."""
    # What a pipeline took out of one page may stand in the sidebar of any other.
    may_quote = not responses.is_any_withheld(connection)
    with asyncio.Runner() as runner:
        pool = Pool(usable_cores(), asyncio.timeout)
        try:
            for batch in _batches(connection):
                for report in runner.run(_answers(pool, batch)):
                    yield report if may_quote else _without_text(report)
        finally:
            runner.run(pool.close())


def _batches(connection: Connection) -> Iterator[list[ExplainJob | OmissionReport]]:
    options = stored_options(crawl_row(connection))
    extract_options = ExtractOptions(
        options.extractor, options.content_selector, options.drop_selector
    )
    batch, size = [], 0
    for record in documents.current(connection):
        batch.append(job := _job_for(connection, record, extract_options, options.learn))
        size += job.size if isinstance(job, ExplainJob) else 0
        if len(batch) >= _PAGES_AT_ONCE or size >= _BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


def _job_for(
    connection: Connection, record: Record, extract_options: ExtractOptions, learns: bool
) -> ExplainJob | OmissionReport:
    url, markdown = record["url"], record["markdown"]
    if record["format"] != "html":
        return OmissionReport(url, len(markdown), len(markdown), False, [])
    if (response := responses.as_read(connection, url)) is None:
        return _unknown(url, markdown, "A pipeline changed this page, or its HTML is not stored.")
    template = site_templates.published(connection, split(url).origin) if learns else None
    content_type = response.header("content-type")
    return ExplainJob(response.body, url, content_type, extract_options, markdown, template)


async def _answers(pool: Pool, batch: list[ExplainJob | OmissionReport]) -> list[OmissionReport]:
    return await asyncio.gather(*(_answer(pool, job) for job in batch))


async def _answer(pool: Pool, job: ExplainJob | OmissionReport) -> OmissionReport:
    if isinstance(job, OmissionReport):
        return job
    answer = await pool.explain(job)
    if isinstance(answer, Reason):
        return _unknown(job.url, job.markdown, f"Its HTML cannot be read again: {answer.detail}.")
    why = "This text was made by a profile, with other options or by another version of hivecrawl."
    return answer or _unknown(job.url, job.markdown, why)


def _unknown(url: str, markdown: str, why: str) -> OmissionReport:
    unknown = Omission(Why.UNKNOWN.value, "", "", 0, why)
    return OmissionReport(url, len(markdown), len(markdown), False, [unknown])


def _without_text(report: OmissionReport) -> OmissionReport:
    return report._replace(omissions=[each._replace(text="") for each in report.omissions])
