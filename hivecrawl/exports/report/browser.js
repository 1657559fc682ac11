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
  patterns = [];
  typing = null;
  chosen = undefined;
  listed = null; // settles once the list is whole
  scrolls = new Map(); // how far the page at each address was read

  // `lists` has a test of entries for each list's name.
  constructor(crawl, lists) {
    Object.assign(this, { crawl, lists });
    const open = (entry) => this.go(addressOfPage(entry));
    const childrenOf = ({ entry }) => inTreeOrder(entry.children);
    this.tree = new Rows(byId("tree"), { open, childrenOf, contentOf: treeRow });
    this.list = new Rows(byId("list"), { open, contentOf: (item) => listRow(item, this.patterns) });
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
    byId("page").onscroll = ({ target }) => this.scrolls.set(location.hash, target.scrollTop);
    byId("page").onkeydown = ({ key }) => key === "Escape" && this.leavePage();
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

  // `cause` is load, click, typing or history.
  async show(cause) {
    clearTimeout(this.typing);
    const [last, state] = [this.state, (this.state = stateNow())];
    byId("browser").classList.toggle("reading", Boolean(state.page));
    if (!last || last.q !== state.q || last.list !== state.list) this.listed = this.showRows(state);
    const front = this.rows === this.tree ? this.tree.top.items[0]?.entry : undefined;
    const entry = state.page ? this.crawl.byUrl.get(state.page) : front;
    const isSwitch = cause === "click" && Boolean(document.activeElement.closest("#views"));
    const scroll = cause === "history" ? this.scrolls.get(location.hash) : undefined;
    const absent = note(state.page ? `${state.page} is not in this report.` : "Choose a row.");
    const parts = entry ? await paneOf(this.crawl, entry, state.view, this.patterns) : [absent];
    if (this.state !== state) return;
    byId("content").replaceChildren(...parts);
    document.title = state.page && entry ? `${nameOf(entry)} · ${REPORT_TITLE}` : REPORT_TITLE;
    this.chosen = state.page ? entry : undefined;
    this.rows.choose(this.chosen);
    if (cause === "typing" || (cause === "load" && !location.hash)) return;
    byId("browser").scrollIntoView();
    this.scrollPage(scroll, isSwitch);
    if (isSwitch) byId("views")?.querySelector('[aria-current="true"]').focus();
    else if (!state.page || (cause === "history" && isShown(byId("finder")))) this.focusRow();
    else byId("page").focus({ preventScroll: true });
  }

  scrollPage(scroll, isSwitch) {
    const pane = byId("page");
    pane.scrollTop = scroll ?? 0;
    if (scroll !== undefined || isSwitch) return;
    const place = headingAt(pane, this.state.at ?? "") || pane.querySelector("mark");
    place?.scrollIntoView({ block: place.matches("mark") ? "nearest" : "start" });
  }

  async showRows({ q = "", list }) {
    if (byId("search").value !== q) byId("search").value = q;
    this.patterns = termsOf(q).map(patternOf);
    const isTree = !this.patterns.length && !this.lists.has(list);
    byId("tree").hidden = !isTree;
    byId("list").hidden = byId("back").hidden = isTree;
    this.list.show([]);
    if (this.patterns.length) return this.search(q);
    if (isTree) return caption("Each URL under the page that led to it");
    this.list.add(this.crawl.entries.filter(this.lists.get(list)).map((entry) => ({ entry })));
    return caption(`${list}: ${figure(this.list.top.items.length)}`);
  }

  async search(words) {
    const { top } = this.list;
    const counts = () => {
      const pages = top.items.filter(({ entry }) => entry.page).length;
      return `pages: ${figure(pages)}, other URLs: ${figure(top.items.length - pages)}`;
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
  const account = entry.page?.account;
  const thin = account?.isThin && make("span", { className: "thin" }, `kept ${shareKept(account)}`);
  return make("span", { className: "label" }, dot(entry.outcome.group), name, remark, thin);
}

function treeRow({ entry }) {
  const { outcome, children } = entry;
  const reason = outcome === REMOVED ? "removed" : outcome.reason;
  const count = children && make("span", { className: "count" }, figure(children.length));
  return [labelOf(entry, [], reason && note(reason)), count];
}

function listRow({ entry, snippet }, patterns) {
  const about = entry.page ? [entry.url, snippet] : [outcomeOf(entry)];
  const lines = about.filter(Boolean).map((text) => marked(note(text), patterns));
  return [labelOf(entry, patterns), ...lines];
}
