// Moves within the open page: to a line of its Markdown, to a fragment, or to a match.
// The page scrolls in its pane, or on a phone with the window.

const ABOVE_A_MATCH = 100; // pixels

const topOf = (element) => element.getBoundingClientRect().top;
const isPaneScrolled = () => getComputedStyle(byId("page")).overflowY !== "visible";

// Where the text comes out from under the toolbar, once that has stuck to the top.
function readingEdge() {
  const [pane, toolbar] = [byId("page"), byId("toolbar")];
  const top = isPaneScrolled() ? topOf(pane) + pane.clientTop : 0;
  return top + parseFloat(getComputedStyle(toolbar).top) + toolbar.offsetHeight;
}

function scrollToHeight(y) {
  (isPaneScrolled() ? byId("page") : window).scrollBy(0, y - readingEdge());
}

// Each block's first line in the Markdown and its height on the screen, and then the text's end.
function blockPositions() {
  const text = byId("page").querySelector("[data-lines]");
  if (!text) return [];
  const blocks = [...text.querySelectorAll("[data-line]")];
  const end = { line: Number(text.dataset.lines), y: text.getBoundingClientRect().bottom };
  return [...blocks.map((block) => ({ line: Number(block.dataset.line), y: topOf(block) })), end];
}

// Turns a line into a height, or a height into a line. Undefined before the first block.
function interpolated(value, from, to) {
  const positions = blockPositions();
  const index = positions.findLastIndex((position) => position[from] <= value);
  const [here, next] = [positions[index], positions[index + 1]];
  if (!here || !next) return here?.[to];
  return here[to] + ((next[to] - here[to]) * (value - here[from])) / (next[from] - here[from]);
}

const lineBeingRead = () => interpolated(readingEdge(), "y", "line");

// Whether this view has lines to scroll to.
function scrollToLine(line) {
  const y = interpolated(line, "line", "y");
  if (y !== undefined) scrollToHeight(y);
  return y !== undefined;
}

// The line that a fragment leads to. If no id has that name, a heading with its words will do.
function lineOfFragment(anchors, fragment) {
  const id = Object.keys(anchors).find((name) => decoded(name) === fragment);
  if (id) return anchors[id];
  const slugOf = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
  const headings = [...byId("page").querySelectorAll("article :is(h3, h4, h5, h6)[data-line]")];
  const isNamed = (h) => slugOf(h.textContent.replace(/^[\d. ]+/, "")) === slugOf(fragment);
  const heading = headings.find(isNamed);
  return heading && Number(heading.dataset.line);
}

// The search's matches in the open page. A match that spans elements is several marks.
class Matches {
  constructor() {
    const marks = byId("page").querySelectorAll("mark");
    this.all = [...Map.groupBy(marks, (mark) => mark.dataset.match).values()];
    this.current = 0;
    if (!this.all.length) return;
    const button = (text, ariaLabel, key, steps) => {
      const onclick = () => this.step(steps);
      return make("button", { ariaLabel, title: `${ariaLabel} (${key})`, onclick }, text);
    };
    this.count = make("span", { id: "match", role: "status" });
    const buttons = [button("↑", "Previous match", "Shift+N", -1), button("↓", "Next match", "N", 1)];
    byId("toolbar").append(make("div", { id: "matches" }, this.count, ...buttons));
    this.choose(0);
  }

  choose(index) {
    if (!this.all[index]) return;
    for (const mark of this.all[this.current]) mark.className = "";
    for (const mark of this.all[(this.current = index)]) mark.className = "current";
    const more = this.all.length === MOST_MARKS ? "+" : "";
    this.count.textContent = `Match ${figure(index + 1)} of ${figure(this.all.length)}${more}`;
  }

  chooseFirstInView() {
    const edge = this.all.length && readingEdge();
    this.choose(this.all.findIndex(([mark]) => topOf(mark) >= edge));
  }

  // The rarest word says most about where the reader wants to be.
  showRarest() {
    const byTerm = [...Map.groupBy(this.all, ([mark]) => mark.dataset.term).values()];
    const [rarest] = byTerm.sort((a, b) => a.length - b.length);
    if (rarest) this.show(this.all.indexOf(rarest[0]));
  }

  step(steps) {
    if (this.all.length) this.show((this.current + steps + this.all.length) % this.all.length);
  }

  show(index) {
    this.choose(index);
    const [mark] = this.all[index];
    const isInView = topOf(mark) >= readingEdge() && topOf(mark) < innerHeight - ABOVE_A_MATCH;
    if (!isInView) scrollToHeight(topOf(mark) - ABOVE_A_MATCH);
    mark.scrollIntoView({ block: "nearest", inline: "nearest" }); // in a wide table or code block
  }
}
