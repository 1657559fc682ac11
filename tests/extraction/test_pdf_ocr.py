"""Scans, with and without the option `ocr`."""

import pytest

import hivecrawl
from hivecrawl.core import ocr
from hivecrawl.core.errors import OptionError
from hivecrawl.core.ocr import data_folder, pages_note
from hivecrawl.core.options.model import make_options
from tests.support.pdfs import Text, lines, pdf, scanned
from tests.support.sites import Reply

PDF = "application/pdf"
WORDS = "The council meets on Monday in the town hall\nand every resident is welcome to speak."
SENTENCE = WORDS.replace("\n", " ")
TYPED = "This page was typed and needs no help to be read."
FILE = pdf([[Text(60, TYPED, 20)], lines(60, WORDS, 20)], size=(250, 140))
MIXED = scanned(FILE, [2])


@pytest.fixture
def english():
    try:
        return data_folder("eng", None)
    except OptionError:
        pytest.skip("Tesseract's English data is not installed")


def read(body, **options):
    return hivecrawl.extract(body, content_type=PDF, **options)


def pages(document):
    return document.metadata["missing_pages"], document.metadata["ocr_pages"]


def test_without_ocr_a_scanned_page_is_missing_and_a_scanned_file_names_the_option():
    assert pages(read(MIXED)) == ([2], [])
    assert "scanned, and needs the option ocr" in read(scanned(FILE, [1, 2])).reason


@pytest.mark.parametrize("rotation", [0, 90, 180])
def test_ocr_reads_only_the_scanned_pages(english, rotation):
    document = read(scanned(FILE, [2], rotation), ocr="eng")
    assert document.markdown.endswith(f"{TYPED}\n\n{SENTENCE}") and pages(document) == ([], [2])
    assert document.markdown[document.metadata["page_offsets"][1] :] == SENTENCE


def test_a_picture_without_text_is_still_refused(english):
    assert "OCR found no text" in read(pdf([None], size=(99, 99)), ocr="eng").reason


def test_pages_for_which_no_time_is_left_are_missing(english, monkeypatch):
    monkeypatch.setattr(ocr, "SECONDS", -1000)
    assert pages(read(MIXED, ocr="eng")) == ([2], [])


def test_the_data_may_be_in_a_folder_of_the_users(english, tmp_path):
    (tmp_path / "own.traineddata").write_bytes((english / "eng.traineddata").read_bytes())
    assert SENTENCE in read(MIXED, ocr="own", ocr_data=tmp_path).markdown


def test_damaged_data_is_no_success(tmp_path):
    (tmp_path / "eng.traineddata").write_bytes(b"no model")
    assert "OCR failed" in read(MIXED, ocr="eng", ocr_data=tmp_path).reason


def test_a_missing_language_is_an_error_that_names_it(tmp_path):
    (tmp_path / "eng.traineddata").touch()
    with pytest.raises(OptionError, match=r"no deu\.traineddata in .*ocr_data"):
        read(MIXED, ocr="eng+deu", ocr_data=tmp_path)


@pytest.mark.parametrize("value", ["en", "zh-cn", "../eng", "eng+", "eng deu", True])
def test_only_tesseracts_own_names_are_taken(value):
    with pytest.raises(OptionError, match="such as eng"):
        make_options({"ocr": value})


def test_pages_are_named_as_ranges():
    note = pages_note({"missing_pages": [2, 3, 4, 7], "ocr_pages": [1]})
    assert note == "missing: pages 2-4, 7; read by OCR: page 1"


def test_extract_warns_of_missing_pages(cli, tmp_path):
    (tmp_path / "a.pdf").write_bytes(MIXED)
    run = cli("extract", "a.pdf", "--url", "https://example.org/a.pdf")
    assert TYPED in run.stdout and "missing: page 2; --ocr eng" in run.stderr


@pytest.mark.slow
def test_a_crawl_without_the_data_makes_no_request(cli, serve, tmp_path):
    site = serve({"/a.pdf": Reply(MIXED, type=PDF)})
    run = cli("crawl", f"{site.url}/a.pdf", "--ocr", "eng", "--ocr-data", tmp_path)
    assert run.status and "no eng.traineddata" in run.stderr and not site.requests
    assert "Traceback" not in run.stderr


@pytest.mark.slow
def test_a_crawl_names_the_pages_and_a_refresh_does_not_read_them_again(
    english, cli, serve, tmp_path
):
    def answer(request):
        is_known = "If-None-Match" in request.headers
        return Reply(b"" if is_known else MIXED, 304 if is_known else 200, PDF, {"ETag": '"1"'})

    site, data = serve({"/a.pdf": answer}), tmp_path / "eng.traineddata"
    words = "crawl", f"{site.url}/a.pdf", "-p", "project", "--delay-ms", "0"
    assert "1 document with pages missing; --ocr eng" in cli(*words).stderr
    data.write_bytes((english / data.name).read_bytes())
    for _ in range(2):
        run = cli(*words, "--ocr", "eng", "--ocr-data", tmp_path)
        assert "a.pdf: read by OCR: page 2" in run.stderr and "missing" not in run.stderr
        data.write_bytes(b"a second reading would fail")
