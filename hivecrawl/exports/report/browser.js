// Shows what the address names: the tree, a list or a search on the left, and a page on the right.

const TYPING_PAUSE_MS = 200;
const REPORT_TITLE = document.title;
const TREE_ORDER = ["document", "other", "failed", "earlier", "waiting", "skipped", "removed"];

const isShown = (element) => Boolean(element?.checkVisibility());

function inTreeOrder(entries) {
  const rank = (entry) => TREE_ORDER.indexOf(entry.outcome.group);
  return entries.toSorted((a, b) => rank(a) - rank(b)).map((entry) => ({ entry }));
}

class Browser {
  state = null;
  query = queryOf("");
  typing = null;
  chosen = undefined;
  listed = null; // settles once the list is whole
  shown = null; // the address and the entry that the page on the right is for
  line = undefined; // the line of its Markdown that was last being read
  matches = null;
  positions = new ScrollPositions();

  // `lists` has a test of entries for each list's name.
  constructor(crawl, lists) {
    Object.assign(this, { crawl, lists });
    const open = ({ entry, at }) => {
      const isChange = this.state.list?.startsWith(CHANGES.changed);
      this.go(addressOfPage(entry, isChange ? { view: "changes" } : { at }));
    };
    const childrenOf = ({ entry }) => inTreeOrder(entry.children);
    this.tree = new Rows(byId("tree"), { open, childrenOf, contentOf: treeRow });
    this.list = new Rows(byId("list"), { open, contentOf: (item) => listRow(item, this.query) });
    this.tree.show(inTreeOrder(crawl.roots));
    if (this.tree.current) this.tree.unfold(this.tree.current);
    this.listen();
  }

  listen() {
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => this.show("history"));
    addEventListener("click", (event) => {
      const link = event.target.closest('a[href^="#"]');
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.go(link.getAttribute("href"));
    });
    addEventListener("pagehide", () => {
      this.notePosition();
      this.positions.save();
    });
    byId("page").addEventListener("keydown", ({ key, shiftKey, altKey, ctrlKey, metaKey }) => {
      if (altKey || ctrlKey || metaKey) return;
      if (key === "Escape") this.leavePage();
      if (key.toLowerCase() === "n") this.matches.step(shiftKey ? -1 : 1);
    });
    byId("close").onclick = () => this.leavePage();
    byId("search").oninput = () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.searchTyped(), TYPING_PAUSE_MS);
    };
    byId("search").onkeydown = async (event) => {
      if (!["ArrowDown", "Enter"].includes(event.key) || event.isComposing) return;
      event.preventDefault();
      await this.searchTyped();
      if (!this.rows.current) await this.listed;
      if (document.activeElement === event.target) this.rows.current?.focus();
    };
  }

  get rows() {
    return byId("tree").hidden ? this.list : this.tree;
  }

  searchTyped() {
    const q = byId("search").value;
    clearTimeout(this.typing);
    if (q === (this.state.q ?? "")) return undefined;
    // One step of the history for a search, not one for each letter.
    const isRefined = q && this.state.q && !this.state.page;
    history[isRefined ? "replaceState" : "pushState"](null, "", addressOf({ q }));
    return this.show("typing");
  }

  go(address) {
    if (address !== (location.hash || "#")) history.pushState(null, "", address);
    this.show("click");
  }

  leavePage() {
    if (isShown(byId("finder"))) this.focusRow();
    else this.go(addressOf({ q: this.state.q, list: this.state.list }));
  }

  focusRow() {
    (this.rows.current ?? byId("search")).focus();
  }

  notePosition() {
    if (!this.shown) return;
    this.positions.set(this.shown.address, { pane: byId("page").scrollTop, window: scrollY });
    if (blockPositions().length) this.line = lineBeingRead();
  }

  // `cause` is load, click, typing or history.
  async show(cause) {
    clearTimeout(this.typing);
    this.notePosition();
    const [last, state] = [this.state, (this.state = stateNow())];
    if (!last || last.q !== state.q || last.list !== state.list) this.listed = this.showRows(state);
    const front = this.rows === this.tree ? this.tree.top.items[0]?.entry : undefined;
    const entry = state.page ? (this.crawl.byUrl.get(state.page) ?? unseenEntry(state.page)) : front;
    const isSwitch = cause === "click" && Boolean(document.activeElement.closest("#views"));
    const absent = note(state.page ? `${state.page} is not in this report.` : "Choose a URL from the list.");
    const parts = entry ? await paneOf(this.crawl, entry, state.view, this.query) : [absent];
    const anchors = state.at && entry?.page ? await anchorsOf(entry) : null;
    if (this.state !== state) return;
    const before = { pane: byId("page").scrollTop, window: scrollY };
    if (entry !== this.shown?.entry) this.line = undefined;
    this.shown = { address: location.hash, entry };
    byId("browser").classList.toggle("reading", Boolean(state.page));
    byId("content").replaceChildren(...parts);
    this.matches = new Matches();
    document.title = state.page && entry ? `${nameOf(entry)} · ${REPORT_TITLE}` : REPORT_TITLE;
    this.chosen = state.page ? entry : undefined;
    this.rows.choose(this.chosen);
    const position = ["load", "history"].includes(cause) && this.positions.get(location.hash);
    const isFirstSight = cause === "load" && !location.hash;
    if (position) this.scrollBack(position);
    else if (isSwitch) this.keepPlace(before);
    else if (!isFirstSight) this.scrollToStart(anchors, state.at);
    if (cause === "typing" || isFirstSight) return;
    if (isSwitch) byId("views").querySelector('[aria-current="true"]').focus({ preventScroll: true });
    else if (state.page) byId("page").focus({ preventScroll: true });
    else this.focusRow();
  }

  scrollBack(position) {
    byId("page").scrollTop = position.pane;
    scrollTo(0, position.window);
    this.matches.chooseFirstInView();
  }

  // After a switch of views. One that does not show the text starts at its top.
  keepPlace(position) {
    this.scrollBack(position);
    const top = topOf(byId("content").lastChild);
    if (!scrollToLine(this.line) && top < readingEdge()) scrollToHeight(top);
    this.matches.chooseFirstInView();
  }

  // A page opens at the place that a link names, or else at what was searched for.
  scrollToStart(anchors, fragment) {
    byId("browser").scrollIntoView();
    byId("page").scrollTop = 0;
    if (!anchors) return this.matches.showRarest();
    if (!scrollToLine(lineOfFragment(anchors, fragment)) && fragment !== "top") {
      byId("toolbar").before(make("p", { className: "thin" }, `#${fragment} was not found in the saved text.`));
    }
    return this.matches.chooseFirstInView();
  }

  async showRows({ q = "", list }) {
    if (byId("search").value !== q) byId("search").value = q;
    this.query = queryOf(q);
    const isTree = !this.query.terms.length && !this.lists.has(list);
    byId("tree").hidden = !isTree;
    byId("list").hidden = byId("back").hidden = isTree;
    this.list.show([]);
    if (this.query.terms.length) return this.search(q);
    if (isTree) return caption("Each URL under the page that led to it");
    this.list.add(this.crawl.entries.filter(this.lists.get(list)).map((entry) => ({ entry })));
    return caption(`${list}: ${figure(this.list.top.items.length)}`);
  }

  async search(words) {
    const { top } = this.list;
    const counts = () => {
      const pages = top.items.filter(({ entry }) => entry.page).length;
      const others = top.items.filter(({ entry }) => !entry.page && entry.outcome !== UNSEEN).length;
      return counted(pages, "page") + (others ? ` and ${counted(others, "other URL")}` : "");
    };
    caption("Searching…");
    for await (const found of searchCrawl(this.crawl, words)) {
      if (top !== this.list.top) return;
      this.list.add(found);
      if (found.some(({ entry }) => entry === this.chosen)) this.list.choose(this.chosen);
      caption(`Searching… ${counts()}`, true);
    }
    caption(`Found ${counts()}`);
  }
}

function caption(text, isBusy = false) {
  Object.assign(byId("showing"), { textContent: text, ariaBusy: isBusy });
}

function labelOf(entry, patterns, remark) {
  const name = marked(make("bdi", {}, nameOf(entry)), patterns);
  const leftOut = entry.page?.leftOut;
  const thin = leftOut?.isThin && make("span", { className: "thin" }, `kept ${shareKept(leftOut)}`);
  return make("span", { className: "label" }, dot(entry.outcome.group), name, remark, thin);
}

function treeRow({ entry }) {
  const { outcome, children } = entry;
  const reason = outcome === REMOVED ? "removed" : outcome.reason;
  const count = children && make("span", { className: "count" }, figure(children.length));
  return [labelOf(entry, [], reason && note(reason)), count];
}

function listRow({ entry, snippet }, query) {
  const about = entry.page ? [entry.url, snippet] : [outcomeOf(entry)];
  const lines = about.filter(Boolean).map((text) => marked(note(text), patternsIn(text, query)));
  return [labelOf(entry, patternsIn(nameOf(entry), query)), ...lines];
}
