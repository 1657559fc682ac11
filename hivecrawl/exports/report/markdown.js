// Markdown as elements, made from the parser's tokens. Its own HTML is never used.

const parser = markdownit("commonmark", { html: false, maxNesting: 100 });
parser.enable(["table", "strikethrough"]);
parser.validateLink = () => true; // `linkTo` decides
parser.normalizeLink = parser.normalizeLinkText = (url) => url;

const BREAKS = ["softbreak", "hardbreak"];

function wordsOf(token) {
  if (token.children) return token.children.map(wordsOf).join("");
  if (token.block) return token.content;
  return BREAKS.includes(token.type) ? "\n" : token.content;
}

const shownText = (source) => parser.parse(source, {}).map(wordsOf).filter(Boolean).join("\n");

// `linkTo(href)` makes the element for a link. Each block notes the line that it starts on.
function rendered(source, linkTo) {
  const open = [make("article", {})];
  let lastLine = -1;
  const add = (token) => {
    if (token.type === "inline") return token.children.forEach(add);
    if (token.nesting < 0) return open.pop().append(token.block ? "\n" : "");
    const isLink = token.type === "link_open";
    const element = isLink ? linkTo(token.attrGet("href")) : (token.nesting ? boxOf : leafOf)(token);
    if (token.map?.[0] > lastLine) element.dataset.line = lastLine = token.map[0];
    open.at(-1).append(token.tag === "table" ? scroller("div", element) : element);
    if (token.nesting) open.push(element);
  };
  parser.parse(source, {}).forEach(add);
  return open[0];
}

// The Markdown as it is, with an element for each line.
function verbatim(source) {
  const text = make("pre", { id: "source" });
  for (const [number, line] of source.split(/(?<=\n)/).entries()) {
    text.appendChild(make("span", { dir: "auto" }, line)).dataset.line = number;
  }
  return text;
}

const scroller = (tag, ...children) => make(tag, { className: "wide", tabIndex: 0 }, ...children);

function boxOf(token) {
  // The report has headings of the first two levels itself.
  const level = token.type === "heading_open" && Number(token.tag[1]);
  const tag = level ? `h${Math.min(6, level + 2)}` : token.hidden ? "div" : token.tag;
  const element = make(tag, token.block ? { dir: "auto" } : {});
  if (token.attrGet("start") !== null) element.start = token.attrGet("start");
  if (token.attrGet("style")) element.style.textAlign = token.attrGet("style").split(":")[1];
  return element;
}

function leafOf(token) {
  switch (token.type) {
    case "fence":
    case "code_block":
      return scroller("pre", token.content);
    case "code_inline":
      return make("code", {}, token.content);
    case "image":
      return make("span", { className: "image", title: token.attrGet("src") }, wordsOf(token));
    case "hardbreak":
      return make("span", {}, make("br", {}), "\n");
    case "hr":
      return make("hr", {});
    default:
      return wordsOf(token);
  }
}
