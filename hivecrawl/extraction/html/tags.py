"""What HTML's elements mean for text."""


def names(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


TEXT = "-text"  # the parser's name for a text node
SIGNATURE = "data-signature"  # on <code> that is an API's signature; the value is its id
SHOWN = "data-shown"  # on an element that is to be read even if a style sheet hides it
ADMONITION = "admonition"  # the one class of a boxed note, once the page is normalised
HEADINGS = names("h1 h2 h3 h4 h5 h6")
CODE_BLOCKS = names("pre xmp listing plaintext")
BLOCKS = (
    HEADINGS
    | CODE_BLOCKS
    | names(
        "address article aside blockquote body caption center dd details dialog dir div dl dt"
        " fieldset figcaption figure footer form header hgroup hr legend li main menu nav noscript"
        " ol p search section summary table tbody td tfoot th thead tr ul"
    )
)
VOID = names("area base br col embed frame hr img input link meta param source track wbr")
NEVER_TEXT = names(
    "-comment annotation annotation-xml audio canvas datalist head noembed noframes rp rt script"
    " select style svg template textarea title video"
)
