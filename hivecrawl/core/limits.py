"""Fixed limits. docs/limits.md lists them with those that options set."""

MIB = 2**20

URL_LENGTH = 2500  # PostgreSQL cannot index much more
REDIRECTS = 20
LINKS_ON_A_PAGE = 100_000  # to different URLs
ANCHORS_ON_A_PAGE = 500_000  # counted in the bytes, before the page is parsed
TAGS_ON_A_PAGE = 4_000_000
READING_SECONDS = 20  # and more by the size of the body; see the table of readers
BUDGET_MIB = 384  # for all that is in flight
SMALL_BODY_BYTES = MIB  # one that decompresses to more is decompressed on a thread
WORKER_BYTES = 2048 * MIB
SITEMAP_BYTES = 50 * MIB  # the most that the sitemaps protocol allows
ARCHIVE_BYTES = 256 * MIB  # of an Office file or e-book, unpacked
SEED_FILE_BYTES = 256 * MIB
COOKIE_FILE_BYTES = 64 * MIB

ROBOTS_BYTES = 1 * MIB  # RFC 9309 asks for at least 500 KiB
ROBOTS_REDIRECTS = 5
LONGEST_WAIT_SECONDS = 120  # of a Crawl-delay or Retry-After
FAILURES_IN_A_ROW = 40
RETRY_SECONDS = (2, 4, 8, 16)  # before each later try of a URL whose failure may pass
FAILED_RETRIES = 10  # URLs of one host that used them all

SIGN_IN_BYTES = MIB  # of a page, in which a form or a link to sign out is looked for
SIGN_IN_REDIRECTS = 2  # that ask for the form to be sent on
SIGN_INS, SIGN_IN_MINUTES = 10, 10
SIGN_INS_IN_VAIN = 3  # in a row, after which no page came

BROWSER_REQUESTS = 200  # that one page may make
BROWSER_BYTES = 64 * MIB  # of their answers together, or max_mb if that is more
BROWSER_PRESSES = 300  # on one page
BROWSER_SCROLLS = 2000  # each of a screen

PATH_REPEATS = 3
CALENDAR_STEPS = 24
NESTING = 8  # of frames, embeds and sitemaps, which cost no depth
PROMPT_FURTHER_PAGES = 10  # later ones wait until the rest of their host is done
