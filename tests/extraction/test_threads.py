import time

import pytest

import hivecrawl

POSTS = {
    "marit": "My sourdough collapses in the oven, though it rises well overnight. What is wrong?",
    "osei": "It has probably risen for too long. Try four hours less, or a colder room.",
    "lindqvist": "Same here.",
    "tamsin": "A stronger flour helped me more than any change to the timing ever did.",
}
MARKUP = {
    "bbPress": """<div class=bbp-reply-header><div class=bbp-meta>May 4, 2024</div></div>
        <div class="loop-item-{n} reply"><div class=bbp-reply-author>
        <a class=bbp-author-link href=/forums/users/{name}/>{name}</a>
        <div class=bbp-author-role>Participant</div></div>
        <div class=bbp-reply-content><p>{text}</div></div>""",
    "Vanilla": """<div class="Item {kind}"><div class={kind}><div class="Item-Header {kind}Header">
        <div class=AuthorWrap><span class=Author><a class=Username href=/profile/{name}>{name}</a>
        </span></div></div><div class=Item-Body><div class="Message userContent">{text}</div></div>
        </div></div>""",
    "phpBB": """<div class="post bg{n}"><dl class=postprofile><dt>
        <a class=username href="./memberlist.php?u={n}">{name}</a><dd>Posts: 1{n}</dl>
        <div class=postbody><div class=content>{text}</div></div></div>""",
    "forms": """<div class=entry><p class=tagline><a class=author href=/user/{name}>{name}</a></p>
        <form class=usertext><div class=md><p>{text}</div></form></div>""",
    "table rows": """<table><tr><td class=who><a href="/member.php?u={n}">{name}</a>
        <tr><td class=said>{text}</table>""",
}
PAGES = {"landmark": "<main>{}</main>", "many boxes": "<div>" * 30 + "{}" + "</div>" * 30}


def posts(markup, texts=POSTS):
    return "".join(
        markup.format(n=n, name=name, text=text, kind="Comment" if n else "Discussion")
        for n, (name, text) in enumerate(texts.items())
    )


def markdown(html, path="loaves"):
    html = f"<title>Flat loaves</title>{html}"
    return hivecrawl.extract(html.encode(), url=f"https://example.org/{path}").markdown


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
@pytest.mark.parametrize("markup", MARKUP.values(), ids=MARKUP)
def test_every_post_follows_its_author(page, markup):
    text = markdown(page.format(f"<h1>Flat loaves</h1><div>{posts(markup)}</div>"))
    places = [text.index(part) for post in POSTS.items() for part in post]
    assert places == sorted(places)


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_comments_under_an_article_are_dropped(page):
    story = "".join(
        f"<p>On day {n} the starter is fed with equal weights of rye flour and water, and it is"
        " then left under a cloth in a warm corner of the kitchen until it has doubled."
        for n in range(5)
    )
    comment = """<li class=comment><div class=comment-author>{name}</div>
        <div class=comment-content><p>{text}</div>"""
    text = markdown(
        "<meta property=og:type content=article>"
        + page.format(
            f"<article><h1>Flat loaves</h1>{story}</article><ol id=comments>{posts(comment)}</ol>"
        )
    )
    assert "On day 4" in text
    assert not any(said in text for said in POSTS.values())


def test_a_quotation_stays_unless_it_repeats_a_post():
    replies = {
        "ilse": f"<blockquote>{POSTS['marit']}</blockquote>Is the oven hot enough?",
        "ines": "<blockquote>osei wrote: Try four hours less, or a colder room.</blockquote>I did.",
        "pavo": "<blockquote>Bake it dark, says my book.</blockquote>I agree with that.",
    }
    text = markdown(f"<main><h1>Flat loaves</h1>{posts(MARKUP['phpBB'], POSTS | replies)}</main>")
    assert text.count(POSTS["marit"]) == 1
    assert text.count("Try four hours less") == 1
    assert "Is the oven hot enough?" in text
    assert "> Bake it dark" in text


def thread(page, said, markup=MARKUP["phpBB"]):
    body = "".join(
        markup.format(n=n, name=name, text=text, kind="Comment" if n else "Discussion")
        for n, (name, text) in enumerate(said)
    )
    return markdown(page.format(f"<h1>Flat loaves</h1><div>{body}</div>"), "topic/12")


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
@pytest.mark.parametrize(
    "said",
    [
        [("marit", POSTS["marit"])],
        [("marit", text) for text in POSTS.values()],
        [*POSTS.items(), ("ilse", POSTS["tamsin"])],
    ],
    ids=["one post", "one author", "two agree"],
)
def test_the_thread_is_whole_whoever_speaks(page, said):
    text = thread(page, said, MARKUP["Vanilla"])
    for name, words in said:
        assert text.count(f"[{name}]") == sum(name == other for other, _ in said)
        assert text.count(words) == sum(words == other for _, other in said)


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
@pytest.mark.parametrize("markup", ["phpBB", "Vanilla"])
def test_a_reply_may_be_only_a_picture(page, markup):
    said = [*POSTS.items(), ("ilse", "<img src=/crumb.jpg>")]
    assert "crumb.jpg" in thread(page, said, MARKUP[markup])


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_an_opening_post_that_looks_unlike_its_replies_is_no_story(page):
    opening = f"""<h1 class=thread-title>Flat loaves</h1><p>by <a href=/user/ilse>ilse</a>
        <p>{"My loaves come out flat, whatever I do to them. " * 5}"""
    reply = """<li class=comment><div class=by><a href=/user/{name}>{name}</a></div>
        <div class=message>{text} {name} has had the same trouble, and for a long time.</div>"""
    body = f"<article>{opening}</article><ul class=comments>{posts(reply)}</ul>"
    text = markdown("<meta property=og:type content=article>" + page.format(body))
    assert all(part in text for part in ("[ilse]", "come out flat", *POSTS, *POSTS.values()))


def signed(name, text, post="entry", body="prose", tag="p"):
    byline = f'<{tag}>By <a href="/users/{name}">{name}</a></{tag}>'
    return f'<div class="{post}">{byline}<div class={body}>{text}</div></div>'


LONG_OPENING = "".join(
    f"<p>On day {n} I fed the starter with rye flour and water, and left it under a cloth in a warm"
    " corner of the kitchen until it had doubled."
    for n in range(5)
)


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
@pytest.mark.parametrize("names", [["marit"], ["marit"] * 3, ["osei"], list(POSTS)[1:]])
def test_a_long_opening_with_the_markup_of_its_replies_is_a_thread(page, names):
    said = list(POSTS.values())[1 : 1 + len(names)]
    replies = "".join(
        signed(name, f"<p>{text}", "entry reply", tag="h4")
        for name, text in zip(names, said, strict=True)
    )
    thread = f"<h1>Flat loaves</h1>{signed('marit', LONG_OPENING)}<div id=replies>{replies}</div>"
    text = markdown(page.format(thread))
    assert all(part in text for part in ["On day 0", "On day 4", *said])


@pytest.mark.parametrize(("post", "body"), [("story", "prose"), ("entry", "story")])
def test_a_signed_story_with_other_markup_than_its_comments_is_no_thread(post, body):
    story = signed("marit", LONG_OPENING, post, body)
    comments = signed("osei", f"<p>{POSTS['osei']}", tag="h4")
    text = markdown(f"<h1>Flat loaves</h1>{story}<div id=comments>{comments}</div>")
    assert "On day 4" in text and POSTS["osei"] not in text


def test_cards_previews_and_what_follows_the_thread_go():
    preview = """See this: <aside class=onebox><h3><a href=https://rye.example/>All about rye</a>
        </h3><p>The finest flours, delivered to your door.</aside>"""
    page = "<main>{}<p>You may not post attachments.</main>"
    text = thread(page, [*POSTS.items(), ("ilse", preview)])
    assert "[All about rye](https://rye.example/)" in text
    assert not any(part in text for part in ("finest flours", "Posts: ", "You may not"))


def test_a_very_long_thread_takes_linear_time():
    many = posts(MARKUP["Vanilla"], {f"baker{n}": f"Loaf {n} rose." for n in range(5000)})
    start = time.process_time()
    assert "Loaf 4999 rose." in markdown(f"<main><h1>Flat loaves</h1>{many}</main>")
    assert time.process_time() - start < 10
