// The tree, the lists and the search on the left, and the chosen page on the right.

const STEPS_SHOWN = 12;
const TYPING_PAUSE_MS = 200;

const nameOf = (entry) => entry.page?.title || entry.url;

function outcomeOf({ outcome, detail }) {
  const verb = ["other", "earlier"].includes(outcome.group) ? "" : outcome.group;
  return [verb, outcome.reason].filter(Boolean).join(", ") + (detail ? `: ${detail}` : "");
}

class Browser {
  patterns = [];
  view = 0; // counts views, so that a search can tell that it was overtaken
  chosen = null;
  typing = null;

  constructor(crawl) {
    this.crawl = crawl;
    this.fillBranch(byId("tree"), crawl.roots);
    byId("tree").querySelector("button.fold")?.click();
    byId("tree").querySelector(".entry")?.click();
    byId("back").onclick = () => this.showTree();
    byId("search").oninput = ({ target }) => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.search(target.value), TYPING_PAUSE_MS);
    };
    this.showTree();
  }

  showTree() {
    byId("search").value = "";
    this.begin([], true);
  }

  list(name, isWanted) {
    byId("search").value = "";
    this.begin([], false);
    const found = this.crawl.entries.filter(isWanted).map((entry) => ({ entry }));
    byId("showing").textContent = `${name}: ${figure(found.length)}`;
    this.showList(found);
    byId("browser").scrollIntoView();
  }

  async search(words) {
    const patterns = patternsFor(words);
    const view = this.begin(patterns, !patterns.length);
    if (!patterns.length) return;
    let shown = -1;
    for await (const { pages, others, isComplete } of searchCrawl(this.crawl, patterns)) {
      if (view !== this.view) return;
      const counts = `pages: ${figure(pages.length)}, other URLs: ${figure(others.length)}`;
      byId("showing").textContent = `${isComplete ? "Found" : "Searching…"} ${counts}`;
      // Rows that are replaced under the pointer lose their click, so redraw only for news.
      if (shown < pages.length && (shown < ROWS_AT_A_TIME || isComplete)) {
        this.showList(pages.concat(others));
        shown = pages.length;
      }
    }
  }

  begin(patterns, isTree) {
    this.patterns = patterns;
    byId("tree").hidden = !isTree;
    byId("list").hidden = byId("back").hidden = isTree;
    if (isTree) byId("showing").textContent = "Each URL under the page that led to it";
    return ++this.view;
  }

  showList(found) {
    byId("list").replaceChildren();
    fillList(byId("list"), found, ({ entry, snippet }) => {
      const about = entry.page ? [entry.url, snippet] : [outcomeOf(entry)];
      const lines = about.filter(Boolean).map((text) => note(...marked(text, this.patterns)));
      return make("li", {}, this.row(entry, this.label(entry), ...lines));
    });
  }

  fillBranch(list, entries) {
    const order = ["document", "other", "failed", "earlier", "waiting", "skipped"];
    const rank = (entry) => order.indexOf(entry.outcome.group);
    fillList(list, entries.toSorted((a, b) => rank(a) - rank(b)), (entry) => this.branch(entry));
  }

  branch(entry) {
    const row = this.row(entry, this.label(entry, entry.outcome.reason));
    const fold = make(entry.children ? "button" : "span", { className: "fold" });
    row.prepend(fold);
    if (!entry.children) return make("li", {}, row);
    const list = make("ul", { hidden: true });
    fold.ariaLabel = `URLs found on ${nameOf(entry)}`;
    fold.ariaExpanded = false;
    fold.onclick = () => {
      if (!list.firstChild) this.fillBranch(list, entry.children);
      fold.ariaExpanded = list.hidden;
      list.hidden = !list.hidden;
    };
    row.append(make("span", { className: "count" }, figure(entry.children.length)));
    return make("li", {}, row, list);
  }

  label(entry, reason) {
    const name = make("bdi", {}, ...marked(nameOf(entry), this.patterns));
    return make("span", {}, dot(entry.outcome.group), name, reason && note(reason));
  }

  row(entry, ...lines) {
    const onclick = () => this.open(entry, row);
    const opener = make("button", { className: "entry", title: entry.url, onclick }, ...lines);
    const row = make("div", { className: "row" }, opener);
    return row;
  }

  async open(entry, row) {
    this.chosen = entry;
    document.querySelector(".chosen")?.classList.remove("chosen");
    row?.classList.add("chosen");
    const text = entry.page && (await textOf(entry));
    if (this.chosen !== entry) return;
    const pane = byId("page");
    pane.replaceChildren(make("h2", { dir: "auto" }, nameOf(entry)), this.facts(entry));
    pane.scrollTop = 0;
    if (!text) return;
    // In blocks, which the browser lays out only when they come into view.
    const body = make("pre", {});
    for (const block of text.match(/(?:[^\n]*\n|[^\n]+){1,200}/g)) {
      body.append(make("span", { dir: "auto" }, ...marked(block, this.patterns)));
    }
    pane.append(body);
    body.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  }

  facts(entry) {
    const isWeb = /^https?:\/\//.test(entry.url);
    const link = { href: entry.url, target: "_blank", rel: "noreferrer" };
    const facts = [
      ["URL", isWeb ? make("a", link, entry.url) : entry.url],
      ["Outcome", make("span", {}, dot(entry.outcome.group), outcomeOf(entry))],
      ["To change that", entry.outcome.advice],
      ["Depth", `${entry.depth}`],
      ["Reached by", entry.parent && this.way(entry)],
    ].filter(([, value]) => value);
    const cells = facts.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);
    return make("dl", {}, ...cells);
  }

  way(entry) {
    const list = make("ol", {});
    let step = entry.parent;
    for (; step && list.children.length < STEPS_SHOWN; step = step.parent) {
      list.prepend(make("li", {}, button(this.open.bind(this, step, null), nameOf(step))));
    }
    if (step) list.prepend(make("li", {}, note("…")));
    return list;
  }
}
