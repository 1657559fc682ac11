"""API descriptions, and the pages that show them."""

import json
import random

import pytest
import yaml
from markdown_it import MarkdownIt

import hivecrawl
from hivecrawl.core.pages import ExtractOptions, Hop
from hivecrawl.extraction.readers import may_be_read, read_page
from tests.support.sites import page, text

JSON, YAML = "application/json", "application/yaml"


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def api(paths=None, about="", **schemas):
    info = {"title": "Ferry", "description": about}
    return {
        "openapi": "3.1.0",
        "info": info,
        "paths": paths or {},
        "components": {"schemas": schemas},
    }


def posting(schema):
    return {"/a": {"post": {"requestBody": {"content": {JSON: {"schema": schema}}}}}}


ORDER = {"schema": ref("Order"), "example": {"id": 7}}
FERRY = api(
    {
        "/orders/{id}": {
            "parameters": [
                {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
            ],
            "get": {
                "operationId": "getOrder",
                "summary": "Show an order",
                "responses": {"200": {"description": "It.", "content": {JSON: ORDER}}},
            },
            "delete": {"deprecated": True},
        },
        "/orders": {"get": {"summary": "All orders, unlike /orders/{id}"}},
    },
    Thing={"properties": {"id": {"type": "integer", "minimum": 1}}, "required": ["id"]},
    Order={
        "allOf": [ref("Thing")],
        "properties": {
            "parent": ref("Order"),
            "cars": {"type": "array", "items": {"properties": {"size": {"enum": ["S", "L"]}}}},
        },
    },
)
OPERATION = """## `GET /orders/{id}`

Show an order

Operation: `getOrder`.

**Parameters**

- `id` (integer, in path, required)

**Response `200`**

It.

Content: `Order` as `application/json`

- `id` (integer, required, minimum `1`)
- `parent` (`Order`)
- `cars` (array of object)
- `cars[].size` (one of `S`, `L`)

Example:

```json
{
  "id": 7
}
```
"""


def read(data, name="openapi.json", media=JSON):
    body = data if isinstance(data, str) else json.dumps(data)
    return hivecrawl.extract(body.encode(), f"http://a.org/{name}", media)


@pytest.mark.parametrize(
    ("dump", "name", "media"),
    [
        (json.dumps, "a", JSON),
        (json.dumps, "a", None),
        (yaml.dump, "a.yml", "text/plain"),
        (yaml.dump, "a.yaml", "application/octet-stream"),
        (yaml.dump, "a", "application/vnd.oai.openapi"),
    ],
)
def test_an_operation_is_a_section_with_an_anchor(dump, name, media):
    document = read(dump(FERRY, sort_keys=True), name, media)
    assert (document.format, document.title) == ("openapi", "Ferry")
    assert set(OPERATION.split("\n")) <= set(document.markdown.split("\n"))
    anchors = dict(document.metadata["anchors"])
    assert anchors["GET /orders/{id}"] == "getOrder"
    assert anchors["DELETE /orders/{id}"] == "delete-orders-id"


def test_the_order_of_the_file_is_kept():
    assert OPERATION in read(FERRY).markdown


def test_swagger_2():
    source = """
swagger: '2.0'
info: {title: Old, version: 1.10}
host: a.org
basePath: /v1
schemes: [https]
consumes: [application/xml]
x-common: &common {in: query, type: string}
paths:
  /a:
    put:
      parameters:
        - {<<: *common, name: land, enum: [NO, 2020-01-01]}
        - {in: body, name: body, required: true, schema: {$ref: '#/definitions/A~1B'}}
        - $ref: other.yaml#/page
      responses:
        200: {description: Done, examples: {text/csv: "a,b"}}
definitions:
  A/B: {properties: {n: {type: number, description: How many.}}}
"""
    markdown = read(source, "swagger.yaml", YAML).markdown
    for part in (
        "Version 1.10",
        "- `https://a.org/v1`",
        "- `land` (string, in query, one of `NO`, `2020-01-01`)",
        "Described in `other.yaml#/page`, which was not read.",
        "(required)\n\nContent: `A/B` as `application/xml`\n\n- `n` (number): How many.",
        "**Response `200`**\n\nDone\n\nExample:\n\n```csv\na,b\n```",
    ):
        assert part in markdown


def test_a_strangers_text_is_safe_and_stays_in_its_section():
    bad = "<script>go()</script><img src=x onerror=go()> [a](javascript:go()) `"
    about = f"# Big\n\nSend Bearer <token> to [b](/b). {bad}\n\n```\nopen"
    field = {bad: {"type": bad, "enum": [bad], "description": about}}
    operation = {"summary": bad, "description": about, "tags": [bad], "operationId": bad}
    document = read(api({f"/{bad}\n# x": {"get": operation}}, about, A={"properties": field}))
    html = MarkdownIt("commonmark").render(document.markdown)
    assert not any(part in html for part in ("<script", '="javascript', "<img src=x", "<token"))
    assert html.count("Bearer &lt;token&gt;") == 3
    assert (html.count("<h1>"), html.count("<h2>"), html.count("<pre>")) == (1, 3, 3)
    assert document.links == ["http://a.org/b"]


def test_cycles_end():
    data = api(posting({"$ref": "#/x-node"}), A=ref("B"), B={"allOf": [ref("A")]})
    data["x-node"] = {"properties": {"next": {"$ref": "#/x-node"}}}
    data["paths"]["/b"] = {"$ref": "#/paths/~1b"}
    markdown = read(data).markdown
    assert "- `next` (object)\n\n" in markdown
    assert "### `A`\n\nType: `B`" in markdown


def test_a_long_description_names_its_schemas_in_place_of_repeating_them():
    big = {"properties": {"a": {"description": "word " * 4000}}}
    paths = {f"/{n}": posting(ref("Big"))["/a"] for n in range(200)}
    markdown = read(api(paths, Big=big)).markdown
    assert (markdown.count("Content: `Big`"), markdown.count("- `a`")) == (200, 1)


def test_references_and_aliases_are_bounded():
    data = api(posting({"$ref": "#/x-0"}))
    for n in range(40):
        data[f"x-{n}"] = {"properties": {key * 200: {"$ref": f"#/x-{n + 1}"} for key in "ab"}}
    assert "with its references followed, it is over the limit" in read(data).reason
    lines = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    assert "aliases expanded" in read(f"openapi: 3.0.0\na0: &a0 x\n{lines}", media=YAML).reason
    assert "nested deeper" in read("openapi: 3.0.0\na: " + "[" * 300 + "]" * 300, media=YAML).reason
    assert "truncated or damaged" in read(json.dumps(FERRY)[:-9]).reason


def test_any_value_may_have_the_wrong_type():
    chance = random.Random(1)

    def spoiled(value):
        if chance.random() < 0.08:
            return chance.choice([None, 1, "x", True, [], [None, [1]], {}, {"$ref": 1}])
        if isinstance(value, dict):
            return {key: spoiled(each) for key, each in value.items()}
        return list(map(spoiled, value)) if isinstance(value, list) else value

    for _ in range(200):
        data = FERRY | {key: spoiled(FERRY[key]) for key in ("paths", "components")}
        assert read(data).markdown.startswith("# Ferry")


def test_a_file_that_only_mentions_a_version_is_what_it_was():
    assert read({"dependencies": {"swagger": "2.0.1"}}).reason == f"not text: {JSON}"
    guide = "Begin the file so:\n\nopenapi: 3.0.0\ninfo:\n  title: A\n"
    assert read(guide, "openapi-notes", "text/plain").format == "text"
    assert read(guide[20:], "openapi.md", "text/plain").format == "markdown"


@pytest.mark.parametrize(
    ("name", "media", "is_fetched"),
    [
        ("v1/openapi.json", JSON, True),
        ("v3/api-docs", JSON, True),
        ("ferry-api.yml", "application/octet-stream", True),
        ("a", "application/vnd.oai.openapi+json", True),
        ("api/users.json", JSON, False),
        ("rapid.json", JSON, False),
        ("compose.yaml", YAML, False),
        ("swagger-ui-bundle.js", "text/javascript", False),
        ("swagger.zip", "application/octet-stream", False),
    ],
)
def test_other_data_is_stopped_at_its_headers(name, media, is_fetched):
    assert may_be_read(f"http://a.org/{name}", media, False) == is_fetched


def swagger_ui(settings):
    return f'<div id="swagger-ui"></div><script>\n{settings}</script>'


def viewed(html, name="docs/", media="text/html"):
    return read_page(html.encode(), f"http://a.org/{name}", media, ExtractOptions())


@pytest.mark.parametrize(
    "html",
    [
        swagger_ui("// url: 'old.json'\nSwaggerUIBundle({\n// url: 'x',\nurl: '/openapi.json'})"),
        swagger_ui('var c = {"url": "\\/openapi.json"}; SwaggerUIBundle(c)'),
        swagger_ui("const at = '../openapi.json'; SwaggerUIBundle({url: at})"),
        swagger_ui("SwaggerUIBundle({url: window.location.origin + '/openapi.json'})"),
        '<noscript>ReDoc requires Javascript.</noscript><redoc spec-url="/openapi.json">'
        '</redoc><script src="r.js"></script>',
        "<div id=r></div><script>Redoc.init('/openapi.json', {}, r)</script>",
        '<script id="api-reference" data-url="/openapi.json"></script>',
        """<script id="api-reference" data-configuration='{"url":"/openapi.json"}'></script>""",
        "<script>Scalar.createApiReference('#app', {url: '/openapi.json'})</script>",
    ],
)
def test_a_viewer_redirects_to_its_description(html):
    assert viewed(html).links == [("http://a.org/openapi.json", Hop.REDIRECT, True)]


def test_a_page_with_text_keeps_it():
    shown = viewed(page("Guide", extra='<redoc spec-url="/openapi.json"></redoc>'))
    assert shown.markdown
    assert ("http://a.org/openapi.json", Hop.FRAME, True) in shown.links
    guide = page("Guide", extra="<pre>SwaggerUIBundle({url: '/openapi.json'})</pre>")
    assert not any("openapi" in link.url for link in viewed(guide).links)


@pytest.mark.parametrize("url", ["'/v' + n", "'https://petstore.swagger.io/v2/swagger.json'"])
def test_a_computed_or_sample_address_is_left_alone(url):
    shown = viewed(swagger_ui(f"SwaggerUIBundle({{url: {url}}})"))
    assert (shown.links, shown.needs_scripts) == ([], True)


def test_a_description_within_a_page_or_script_is_read():
    state = json.dumps({"menu": {}, "spec": {"data": FERRY}})
    redoc = '<meta name="robots" content="noindex"><div id="redoc"><h1>Ferry</h1></div><script>'
    redoc += f"const __redoc_state = {state}; Redoc.hydrate(__redoc_state, container)</script>"
    scalar = f'<script id="api-reference" type="application/json">{json.dumps(FERRY)}</script>'
    express = f'var options = {{"swaggerDoc": {json.dumps(FERRY)}}}; SwaggerUIBundle(options)'
    pages = [
        viewed(redoc),
        viewed(scalar),
        viewed(express, "swagger-ui-init.js", "text/javascript"),
    ]
    redoc_3 = f"<h1>Ferry</h1><script>const __redoc_definition = {json.dumps(FERRY)};</script>"
    pages.append(viewed(redoc_3))
    assert {each.markdown for each in pages} == {read(FERRY).markdown}
    assert pages[0].robots_tags == [("robots", "noindex")]


def test_a_crawl_goes_from_viewers_to_descriptions_and_search_finds_a_path(serve, cli):
    other = api({"/boats": {"get": {"summary": "List boats"}}})
    site = serve(
        {
            "/": page("Home", "/ui/", "/all", "/data.json", menu=""),
            "/ui/": '<div id="swagger-ui"></div><script src="swagger-initializer.js"></script>',
            "/ui/swagger-initializer.js": text(
                "SwaggerUIBundle({url: '', configUrl: '/swagger-config'})", "text/javascript"
            ),
            "/swagger-config": text('{"url": "/v3/api-docs"}', JSON),
            "/v3/api-docs": text(json.dumps(FERRY), JSON),
            "/all": swagger_ui("SwaggerUIBundle({urls: [{url: '/boats.yaml', name: 'B'}]})"),
            "/boats.yaml": text(yaml.dump(other), YAML),
            "/data.json": text(json.dumps(other), JSON),
        }
    )
    run = cli("crawl", site.url + "/", "--delay-ms", "0", "--project", "p", "-o", "out.jsonl")
    assert run.status == 0, run.stderr
    paths = sorted(record["url"].removeprefix(site.url) for record in run.records)
    assert paths == ["/", "/boats.yaml", "/v3/api-docs"]
    for words, anchor in (("GET /orders/{id}", "#getOrder"), ("GET /orders", "#get-orders")):
        found = cli("search", "--project", "p", "--json", words).stdout.splitlines()[0]
        assert json.loads(found)["url"].endswith(anchor)
    by_path = cli("search", "--project", "p", "--json", "/boats").stdout.splitlines()[0]
    assert json.loads(by_path)["score"] >= 2


def test_a_seed_is_fetched_whatever_its_name():
    assert may_be_read("http://h/petstore.json", JSON, as_list=True)
