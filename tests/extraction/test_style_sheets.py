"""What a page's own styles or a site builder's condition hide, beside the like that must stay."""

import pytest

from tests.extraction.test_drop_rules import ONE, TEXT, THREE, TWO, markdown, plain

BOX = '<div class="wrap"><div class="x" id="it">Ice</div></div>'
OFF = ".x{display:none}"


def shown(sheet, content=BOX):
    sheet = sheet if sheet.startswith("<") else f"<style>{sheet}</style>"
    return markdown(sheet + plain(f"{TEXT}{content}<p>{THREE}</p>"))


HIDING = {
    "a class": OFF,
    "an id": "#it { color: red; display : none !important }",
    "one of a list": ".a, .wrap > div.x, .b:hover {display:none}",
    "a heavier rule": "main .x{display:none} .x{display:block}",
    "the later rule": ".x{display:block}" + OFF,
    "an important rule": ".x{display:none!important} #it{display:block}",
    "after a media query and a comment": "@media print{.a{display:block}} /* } .x{ */" + OFF,
    "after fallbacks": "@supports (display:grid){.a{display:box;display:flex;display:grid}}" + OFF,
    "whatever its pseudo-element": OFF + ".x:after, *::before{display:block}",
}


@pytest.mark.parametrize("sheet", HIDING.values(), ids=HIDING)
def test_text_that_a_sheet_hides_is_left_out(sheet):
    assert shown(sheet) == f"# Ferry\n\n{ONE}\n\n{TWO}\n\n{THREE}"


NOT_HIDING = {
    "on phones": "@media (max-width: 600px){.a{color:red}" + OFF + "}",
    "shown on wide screens": OFF + "@media (min-width: 600px){.x{display:block}}",
    "a sheet for print": f'<style media="print">{OFF}</style>',
    "a sheet for browsers without scripts": f"<noscript><style>{OFF}</style></noscript>",
    "a shadow root": f"<div><template shadowrootmode=open><style>{OFF}</style></template></div>",
    "a later rule": OFF + ".x{display:flex}",
    "a later sheet": f"<style>{OFF}</style><style>div.x{{display:block}}</style>",
    "a heavier rule": "#it{display:block}" + OFF,
    "a later value": ".x{display:none;display:contents}",
    "under the pointer": OFF + ".wrap:hover > div{display:block}",
    "after a ticked box": OFF + "input:checked ~ .wrap .x{display:block}",
    "as a link's target": OFF + ":target{display:block}",
    "with another class": OFF + ".x.open{display:block}",
    "within another class": OFF + ".yearly .x{display:block}",
    "a nested rule": ".x{display:none; &.open{display:block}}",
    "only in a state": ".x:not(.open){display:none}",
    "until scripts run": '<html class="no-js"><style>.no-js .x{display:none}</style>',
    "a script names it": f"<style>{OFF}</style><script>$('#it').show()</script>",
    "a handler names it": f"<style>{OFF}</style><a onclick=\"show('it')\"></a>",
    "elsewhere": ".other .x, main > .x, span.x, .x.y {display:none}",
    "its pseudo-element": ".x::before{display:none}",
    "in a comment": f"/* {OFF} */",
    "a variable": ".x{--display:none}",
    "a sheet that is cut off": "@media print{.a{content:'}'}" + OFF + "}",
}


@pytest.mark.parametrize("sheet", NOT_HIDING.values(), ids=NOT_HIDING)
def test_text_stays_unless_it_is_hidden_for_good(sheet):
    assert "Ice" in shown(sheet)


REVEALED = {
    "its own style": '<div class="x" style="display:block">Ice</div>',
    "for wide screens by a linked sheet": '<div class="x md:block">Ice</div>',
    "a tab's panel": '<div><a role="tab" href="#b">Winter</a></div><div class="x" id="b">Ice</div>',
    "an accordion": '<div><h3>Why?</h3><div class="x">Ice</div></div>',
    "steps that take turns": '<div class="x">Ice</div><div class="x">Snow</div>',
    "one of which is shown": '<div><p class="x" style="display:block">Snow</p></div>' + BOX,
    "an article": f'<div class="x"><p>Ice. {ONE}</p>{TEXT * 2}</div>',
    "the copy that was kept": '<p class="x light">Ice on deck</p><p class="dark">Ice on deck</p>',
    "an image": '<p><img class="x" src="/a.png" alt="Ice"></p>',
}


@pytest.mark.parametrize("content", REVEALED.values(), ids=REVEALED)
def test_what_a_reader_gets_to_see_stays(content):
    assert "Ice" in shown(OFF, content)


def test_a_badge_is_read_only_in_its_state():
    sheet = (
        ".badge{display:inline} .cost .sold-out{display:none} .gone.cost .sold-out{display:inline}"
    )
    price = '<p class="cost {}">£34 <span class="badge sold-out">Sold out</span></p>'
    assert "£34\n" in shown(sheet, price.format(""))
    assert "£34 Sold out" in shown(sheet, price.format("gone"))


def test_a_long_box_is_no_notice_whatever_its_name():
    sheet = ".success{display:none} .success.open{display:block}"
    assert "Ice" in shown(sheet, f'<div class="success">Ice. {ONE}</div>')


def test_a_builders_condition_and_a_shops_badge_need_no_sheet():
    price = '<p class="price {}">£34 <span class="price__badge-sold-out">Sold out</span></p>'
    assert "Sold out" not in shown("", price.format(""))
    assert "Sold out" in shown("", price.format("price--sold-out"))
    assert "Ice" not in shown("", '<div class="description w-condition-invisible">Ice</div>')
