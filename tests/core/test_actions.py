import pytest

from hivecrawl.core.pages import ExtractOptions, Hop
from hivecrawl.core.policy.actions import action_refusal
from hivecrawl.core.urls.parts import resolve
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.extraction.html.read import read_html
from tests.support.simulated import after_middlewares

SITE = "http://a.org"
MD5, SHA = "9e107d9d372bb6826bd81d3542a419d6", "2fd4e1c67a2d28fced849ee1bb76e7391b93eb12"

ALWAYS = f"""
    /?do=logout /?do=revert&rev=1 /?id=a&sectok=ab12 /c.php?_wpnonce=ab12 /x?csrfmiddlewaretoken=a1
    /x?authenticity_token=a1 /x?_token=a1 /x?sesskey=a1 /i.php?{MD5}=1 /w?token=ab%2B%5C
    /c.php?action=trashcomment /i.php?title=A&action=edit /i.php?title=A&action=watch
    /x?op=deleteUser /x?Action=Delete /x?a=1;action=delete /x?aktion=l%C3%B6schen /x?_method=DELETE
    /logout /accounts/logout/ /users/sign_out /wiki/logout.action /app/lib/logout.php /abmelden
    /wiki/Special:UserLogout /i.php?title=Special:UserLogout /ucp.php?mode=logout /?logout
    /?task=user.logout /?q=user/logout /i.php?/account/logout /?add-to-cart=7 /list?delete=7
    /cerrar-sesion /a.pdf?action=delete
"""
WITH_CREDENTIALS = f"""
    /posts/7/delete /posts/delete/7 /posts/a-slug/delete /issues/7/close /blog/7/publish
    /delete.php?n=7 /wiki/delete.php?n=7 /admin/delete_user?n=7 /beitrag/7/loeschen /admin/ban/7
    /x?zz={MD5} /x?k2=Zk3qP9xLw2Vb7RtYu1Aa /x?hash=ab12cd34 /x?t=1700000000,{MD5} /x?auth={SHA}
    /x?action=frobnicate /x?accion=archivar /x?what=delete&n=3 /x?approve=7 /x?delete_id=7
    /?page=logout /logout.html /app/x/logout /logout/all /salir /?r=post/delete /?{MD5}
    /x?token=123e4567-e89b-12d3-a456-426614174000 /x?uid=7&k={MD5} /x?formtok=XkqPwLmnBvRtYuAa
    /news/delete?id=7 /blog/my-post/delete /category/shoes/delete /articles/hello/destroy
    /support/logout /wiki/Page/delete /tags/shoes/delete /docs/delete?id=7 /2020/05/a-post/delete
    /comments/7/delete.html /posts/7/delete.json /admin/users/delete_all /delete-account
    /cache/clear /admin/flush-cache /session/end /account/close /orders/7/refund /admin/deleteWidget
"""
NEVER = f"""
    / /wiki/How_to_delete_a_booking /wiki/Delete /wiki/Logout /wiki/Help:Logout /docs/api/delete
    /docs/auth/logout.html /docs/auth/logout/ /api/delete.html /tags/logout /commands/del/
    /?title=Delete /?q=logout /?s=delete /doku.php?id=auth:logout /?page=Logout
    /i.php?action=view&id=3 /i.php?action=history /?do=index /?action=showDeleted /?action=viewtopic
    /r/commit/?id={SHA} /r/diff/?h=main&id={SHA}&id2={SHA} /?p=r.git;a=blob;h={SHA};hb={SHA}
    /r/commit/{SHA} /a.css?ver={MD5} /a.jpg?token={MD5} /get?Expires=1&Signature={MD5} /logout.png
    /list?pageToken=Zk3qP9xLw2Vb7RtYu1Aa /view?docId={MD5} /?annonce=12 /?do=login&sectok=
    /2020/05/delete /archive/2020 /watch?v=a1 /watch/7 /t/delete-account/12
    /posts/7/delete-a-booking /?search=action=delete /single-logout
    /login?next=/logout /?loggedout=true /list?start=20 /?post=7 /?name=report_2020_final_v2
    /?product=blue-widget-2000-pro-max /x?view=AllOpenItemsByOwner /?d=2024-05-01T10:00:00Z
    /manual/en/function.delete.php /?mode=list&a=settings /?task=12 /blog/how-to-log-out
    /wiki/Category:Logout /i.php?title=Talk:Logout /news/7/comments /x?n=12345678901234567890
    /blog/how-to-delete-your-account /docs/api/delete?lang=en /docs/15/delete.html /15/delete.html
    /docs/cache/clear /help/delete-account /refund /legal/refund-policy /shop/clear-glass /2020/05/7
"""


def acts(path, signed_in, is_embed=False):
    return action_refusal(resolve(SITE, path), signed_in, is_embed) is not None


@pytest.mark.parametrize("path", ALWAYS.split())
def test_acts_for_anyone(path):
    assert acts(path, False) and acts(path, True) and acts(path, True, is_embed=True)


@pytest.mark.parametrize("path", WITH_CREDENTIALS.split())
def test_may_act_with_credentials(path):
    assert acts(path, True) and not acts(path, False)


@pytest.mark.parametrize("path", NEVER.split())
def test_only_reads(path):
    assert not acts(path, True) and not acts(path, False)


def test_a_signed_embed_is_fetched():
    assert not acts(f"/fetch.php?tok={MD5}&media=a", True, is_embed=True)


def test_the_reason_names_the_sign_but_not_the_token():
    reason = action_refusal(f"{SITE}/?sectok={MD5}", False)
    assert str(reason) == "acts on the site: it carries an anti-forgery token in sectok"


def followed(html, signed_in=True):
    page = read_html(html.encode(), f"{SITE}/start", None, ExtractOptions())
    visit = Visit(page.url, outlinks=[Outlink(*link) for link in page.links])
    outlinks = after_middlewares(visit, links="all", headers=["Cookie: a=1"] * signed_in).outlinks
    return [outlink.url.removeprefix(SITE) for outlink in outlinks if not outlink.refusal]


@pytest.mark.parametrize(
    "attribute",
    [
        'data-method="POST"',
        'data-turbo-method="delete"',
        'hx-post="/x"',
        'data-hx-delete="/x"',
        'data-confirm="Sure?"',
        "onclick=\"return confirm('Sure?')\"",
        "onclick=\"document.getElementById('f').submit(); return false\"",
    ],
)
def test_a_link_that_a_script_sends_is_not_followed(attribute):
    assert followed(f'<a href="/x" {attribute}>Go</a>', signed_in=False) == []


def test_a_page_is_read_though_another_link_would_delete_it():
    html = '<a href="/posts/7" data-method="delete" data-confirm="Sure?">Delete</a>'
    assert followed(f'{html}<a href="/posts/7" data-method="get">Show</a>') == ["/posts/7"]


@pytest.mark.parametrize(
    "link",
    [
        ">Log out",
        ">Se déconnecter",
        ">Выйти (ada)",
        ">ログアウト",
        ' class="btn logout-link">Tschüs',
        ' title="Abmelden">x',
        '><i class="fa fa-sign-out"></i>',
        '><img src="/i/7.png" alt="Wyloguj się">',
        ">Supprimer",
        '><i class="bi bi-trash"></i>',
    ],
)
def test_a_label_counts_with_credentials(link):
    html = f'<a href="/u?x=9"{link}</a> <a href="/u?x=9">again</a>'
    assert followed(html) == []
    assert set(followed(html, signed_in=False)) == {"/u?x=9"}


@pytest.mark.parametrize(
    ("href", "label"),
    [
        ("/docs/auth/logout.html", "Log out"),
        ("/help/12", "Sign out"),
        ("/index.php?title=Delete", "Delete"),
        ("/doku.php?id=hilfe:abmelden", "Abmelden"),
        ("/docs/api/delete", "Delete"),
        ("/blog/how-to-delete-your-account", "Delete"),
        ("/p/12", "How to log out"),
        ("/15/sql-delete.html", "DELETE"),
    ],
)
def test_a_label_may_be_a_title(href, label):
    assert followed(f'<a href="{href}">{label}</a>') == [href]


@pytest.mark.parametrize(
    "href", ["/blog/my-post/rm", "/news/x?id=7", "/support/bye", "/docs/x?id=7"]
)
@pytest.mark.parametrize("label", ["Delete", "Destroy", "Log out"])
def test_a_folder_does_not_excuse_a_label(href, label):
    assert followed(f'<a href="{href}">{label}</a>') == []


@pytest.mark.parametrize(
    ("target", "is_refused"), [("https://www.a.org/x/?nonce=1", False), ("/?do=logout", True)]
)
def test_a_typed_url_may_redirect_to_its_own_spelling(target, is_refused):
    visit = Visit(f"{SITE}/x?nonce=1", outlinks=[Outlink(resolve(SITE, target), Hop.REDIRECT)])
    (outlink,) = after_middlewares(visit, headers="Cookie: a=1").outlinks
    assert bool(outlink.refusal) == is_refused


@pytest.mark.parametrize(
    ("path", "acts"),
    [
        ("/+bookmark?time=1798731574", True),
        ("/follow?user=ada", True),
        ("/bookmark/7", False),
        ("/watch?list=7", False),
        ("/install?lang=de", False),
        ("/docs/install?os=linux", False),
    ],
)
def test_with_credentials_a_verb_with_a_query_is_an_order(path, acts):
    assert bool(action_refusal(f"http://a.org{path}", True)) == acts
    assert action_refusal(f"http://a.org{path}", False) is None
