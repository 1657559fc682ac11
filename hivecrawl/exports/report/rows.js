// A tree or a list of entries. Rows are siblings whatever their level, and a list of any length
// costs only the rows that were asked for.

const ROWS_AT_A_TIME = 100;
const MOST_ROWS_TO_REVEAL = 5000;

const levelOf = (row) => Number(row?.dataset.level ?? 0);

class Rows {
  // An item is `{entry}`, and whatever else `contentOf` and `childrenOf` need.
  constructor(element, { contentOf, childrenOf = () => null, open }) {
    Object.assign(this, { element, contentOf, childrenOf, open });
    this.isTree = element.role === "tree";
    element.onclick = ({ target }) => this.press(target.closest(".row"), target.matches(".fold"));
    element.onkeydown = (event) => this.onKey(event);
    rove(element, () => [...element.children]);
  }

  show(items) {
    this.element.replaceChildren();
    this.element.scrollTop = 0;
    this.rowOf = new Map();
    this.top = this.branch(items, 1, null);
  }

  add(items) {
    for (const item of items) this.top.items.push(item);
    this.fill(this.top);
  }

  branch(items, level, last) {
    const branch = { items, level, last, shown: 0, wanted: ROWS_AT_A_TIME, more: null };
    this.fill(branch);
    return branch;
  }

  fill(branch) {
    const { items, level } = branch;
    const rows = items.slice(branch.shown, branch.wanted).map((item) => this.row(item, level));
    branch.shown += rows.length;
    if (branch.more) branch.more.before(...rows);
    else if (branch.shown < items.length) rows.push((branch.more = this.blank(level, { branch })));
    if (rows.length && !rows[0].isConnected) {
      if (branch.last) branch.last.after(...rows);
      else this.element.append(...rows);
    }
    const left = items.length - branch.shown;
    if (left) branch.more.textContent = `Show more (${figure(left)} left)`;
    else branch.more = branch.more?.remove();
    if (!this.current) setTabStop(this.element, this.element.firstChild);
  }

  blank(level, properties) {
    const className = properties.branch ? "row more" : "row entry";
    const role = this.isTree ? "treeitem" : "option";
    const row = make("div", { className, role, tabIndex: -1, ...properties });
    row.dataset.level = level;
    if (this.isTree) row.ariaLevel = level;
    row.style.setProperty("--level", level - 1);
    return row;
  }

  row(item, level) {
    const row = this.blank(level, { item, title: item.entry.url, ariaSelected: false });
    if (this.isTree) row.append(make("span", { className: "fold", ariaHidden: true }));
    if (this.isTree && item.entry.children) row.ariaExpanded = false;
    row.append(...this.contentOf(item).filter(Boolean));
    this.rowOf.set(item.entry, row);
    return row;
  }

  get current() {
    return this.element.querySelector('[tabindex="0"]');
  }

  press(row, isOnFold) {
    if (row?.branch) {
      const before = row.previousSibling;
      this.showMore(row.branch);
      before.nextSibling.focus();
    } else if (isOnFold && row.ariaExpanded) {
      this.unfold(row, row.ariaExpanded === "false");
    } else if (row) {
      this.open(row.item);
    }
  }

  showMore(branch) {
    branch.wanted += ROWS_AT_A_TIME;
    this.fill(branch);
  }

  unfold(row, isOpen = true) {
    if (row.ariaExpanded !== `${!isOpen}`) return;
    row.ariaExpanded = isOpen;
    if (isOpen) row.below = this.branch(this.childrenOf(row.item), levelOf(row) + 1, row);
    while (!isOpen && levelOf(row.nextSibling) > levelOf(row)) {
      this.rowOf.delete(row.nextSibling.item?.entry);
      row.nextSibling.remove();
    }
    if (!this.current) setTabStop(this.element, row);
  }

  onKey(event) {
    const { key, target: row } = event;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (key === "Enter" || key === " ") this.press(row, false);
    else if (key === "ArrowRight" && row.ariaExpanded === "false") this.unfold(row);
    else if (key === "ArrowLeft" && row.ariaExpanded === "true") this.unfold(row, false);
    else if (key === "ArrowLeft") this.isTree && this.rowOf.get(row.item?.entry.parent)?.focus();
    else if (key !== "ArrowRight" || row.ariaExpanded) return;
    event.preventDefault();
  }

  // Brings out the row of an entry, unless too many stand before it.
  reveal(entry) {
    const way = [entry];
    while (this.isTree && way.at(-1).parent) way.push(way.at(-1).parent);
    let branch = this.top;
    for (const step of way.reverse()) {
      const place = branch.items.findIndex((item) => item.entry === step);
      if (place < 0 || place > MOST_ROWS_TO_REVEAL) return undefined;
      while (branch.shown <= place) this.showMore(branch);
      if (step !== entry) this.unfold(this.rowOf.get(step));
      branch = this.rowOf.get(step).below;
    }
    return this.rowOf.get(entry);
  }

  choose(entry) {
    const last = this.element.querySelector('[aria-selected="true"]');
    if (last) last.ariaSelected = false;
    const row = entry && this.reveal(entry);
    if (!row) return;
    row.ariaSelected = true;
    setTabStop(this.element, row);
    const { scrollTop, clientHeight } = this.element;
    const isInView = row.offsetTop >= scrollTop && row.offsetTop < scrollTop + clientHeight;
    if (!isInView) this.element.scrollTop = row.offsetTop - clientHeight / 2;
  }
}
