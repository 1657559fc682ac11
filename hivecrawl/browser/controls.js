// Find what may be pressed: "load more", disclosures and tabs. presses.py judges their labels.
const BUTTON = "button, [role=button], input[type=button], a";
const DISCLOSURE = "[aria-expanded=false], details:not([open]) > summary";
const TAB = "[role=tab]";
const HEADING = "h1, h2, h3, h4, h5, h6, dt, summary, [role=heading]";
// These hold a state, take input, or open something that floats over the page.
const OTHER_CONTROL =
  ":disabled, [aria-disabled=true], [aria-pressed], [aria-checked], [popovertarget], [commandfor]," +
  " [aria-haspopup]:not([aria-haspopup=false]), [role=combobox], [role^=menuitem], [role=switch]," +
  " [data-toggle=dropdown], [data-bs-toggle=dropdown], [data-toggle=modal], [data-bs-toggle=modal]," +
  " select, textarea, label, input:not([type=button]), [download]";
const ACTING_ATTRIBUTE = /confirm|^(?:data-)?(?:turbo-)?method$|hx-(?:put|patch|delete)$/;
const LONGEST_LABEL = 80;

function labelOf(node) {
  const own = [node.textContent, node.value, node.ariaLabel, node.title];
  const label = own.find((text) => typeof text === "string" && lettersIn(text)) ?? "";
  return label.replace(/\s+/g, " ").trim().slice(0, 300);
}

// Whether it has an address of its own, which the crawl follows as any link.
function isLink(node) {
  const href = node.closest("a[href]")?.getAttribute("href").trim();
  return Boolean(href) && !/^(?:#(?![/!]\/?\w)|javascript:)/i.test(href);
}

function mayBePressed(node) {
  const submits = node.form && node.type !== "button";
  const acts = node.getAttributeNames().some((name) => ACTING_ATTRIBUTE.test(name));
  if (submits || acts || node.matches(OTHER_CONTROL) || isLink(node)) return false;
  return isShown(node) && isInContent(node);
}

function described(node, kind) {
  const label = labelOf(node);
  const names = ["id", "class", "data-testid", "aria-label"].map((name) => node.getAttribute(name));
  const isTitle = node.closest(HEADING) || node.querySelector(HEADING) || /[?？]$/.test(label);
  return { kind, label, names: names.join(" ").slice(0, 500), is_title: Boolean(isTitle) };
}

function namedPanel(control) {
  const id = control.getAttribute("aria-controls")?.trim().split(/\s+/)[0];
  return (id && control.getRootNode().getElementById?.(id)) || null;
}

// Whether its hidden panel is already in the page in full, so that a press would add nothing.
function isFilled(control) {
  if (control.localName === "summary") {
    const parts = [...control.parentNode.childNodes].filter((node) => node !== control);
    return parts.some((node) => !looksBusy(node));
  }
  const panel = namedPanel(control);
  if (!panel || isShown(panel) || panel.querySelector(`${DISCLOSURE}, ${TAB}, button`))
    return false;
  return lettersOf(panel).length >= FEW_LETTERS && !looksBusy(panel);
}

const isSelected = (tab) => tab.ariaSelected === "true" || tab.dataset.state === "active";

// A control that can be found again after the page has been drawn anew.
class Control {
  constructor(node, selector, peers) {
    Object.assign(this, { node, selector, label: labelOf(node) });
    this.place = peers.filter((other) => other.textContent === node.textContent).indexOf(node);
  }

  find() {
    if (!this.node.isConnected) {
      const peers = elementsIn(document.body).filter((node) => node.matches(this.selector));
      this.node = peers.filter((node) => labelOf(node) === this.label)[this.place] ?? this.node;
    }
    return this.node.isConnected ? this.node : null;
  }
}

function controlsIn(scope, selector) {
  const peers = elementsIn(document.body).filter((node) => node.matches(selector));
  const own = peers.filter((node) => isWithin(parentOf(node), scope));
  return own.map((node) => new Control(node, selector, peers));
}

// Deepest first, since opening one may close the panel that another lies in.
function disclosuresIn(scope) {
  const isClosed = ({ node }) =>
    node.matches(DISCLOSURE) && !node.matches(TAB) && mayBePressed(node) && !isFilled(node);
  return controlsIn(scope, "[aria-expanded], summary")
    .filter(isClosed)
    .sort((a, b) => ancestry(b.node).length - ancestry(a.node).length);
}

// Each row of tabs that has something to show. The last comes first, as it may lie in a panel.
function tabRowsIn(scope) {
  const rows = new Map();
  for (const tab of controlsIn(scope, TAB)) {
    const row = tab.node.closest("[role=tablist]") ?? parentOf(tab.node);
    rows.set(row, [...(rows.get(row) ?? []), tab]);
  }
  const isClosed = ({ node }) => !isSelected(node) && mayBePressed(node) && !isFilled(node);
  return [...rows]
    .map(([row, tabs]) => ({ row, tabs, closed: tabs.filter(isClosed) }))
    .filter(({ closed }) => closed.length)
    .reverse();
}

// The buttons that stand just after a list, each with that list's rows.
function buttonsAfterLists(scope) {
  const isButton = (node) => node.matches(BUTTON) || node.onclick || watch.clickTargets.has(node);
  const isPlain = (node) =>
    node.textContent.trim().length <= LONGEST_LABEL &&
    !isLink(node) &&
    !node.querySelector(BUTTON) &&
    !node.closest(`${TAB}, ${HEADING}, pre, [aria-expanded=true]`);
  const buttons = elementsIn(scope).filter((node) => isButton(node) && isPlain(node));
  const uses = new Map();
  for (const label of buttons.map(labelOf)) uses.set(label, (uses.get(label) ?? 0) + 1);
  const found = [];
  for (const node of buttons) {
    const rows = labelOf(node) && mayBePressed(node) ? rowsBefore(node) : [];
    if (!rows.length) continue;
    // With no telling label, the place alone must speak: once on the page, after a true list.
    const isRow = ancestry(node, 5).some((box) => isLike(box, rows.at(-1)));
    const isList = rows.length > 2 && rows[0].localName !== "p";
    const isAlone = uses.get(labelOf(node)) === 1 && !node.hasAttribute("aria-expanded");
    found.push({ node, rows, isWellPlaced: isList && isAlone && !isRow });
  }
  return found;
}

// Whether the box is one more row like this one, with text besides a button's.
function isLike(box, row) {
  const buttons = [...box.querySelectorAll(BUTTON)].filter((node) => !isLink(node));
  const hasText = lettersOf(box).length > 2 * buttons.map(lettersOf).join("").length;
  const isBeside = parentOf(box) === parentOf(row) && kindOf(box) === kindOf(row);
  return isBeside && (hasText || box.matches(BUTTON) || Boolean(row.querySelector("button")));
}
