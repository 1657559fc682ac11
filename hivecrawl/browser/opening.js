// Read the whole page. It yields a question to opening.py before each scroll and each press.
//
// A part of the page is copied before its disclosures and tabs are pressed, and what they show is
// put into that copy. So a press that closes, replaces or leaves something loses nothing.
const LEVELS = 5; // of elements around a control, within which its panel is looked for
const DEEPEST = 6; // panels within panels
const LEAST_WAIT_MS = 300; // before a press is taken to have no effect
const FLOATING =
  "dialog, [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip]";

const pressed = new WeakSet();
let pageIdentity = null;
let hasStyles = false;
let panelsMade = 0;

// Stylesheets cost requests, so they are loaded only once the layout matters. Says if any were.
async function* loadStyles() {
  const links = [...document.querySelectorAll("link[rel~=stylesheet i][href]")];
  if (hasStyles || !links.length) return false;
  hasStyles = true;
  yield { ask: "styles" };
  let waiting = 0;
  for (const link of links.filter(
    (each) => !each.disabled && !each.relList.contains("alternate"),
  )) {
    const again = Object.assign(document.createElement("link"), { rel: "stylesheet" });
    Object.assign(again, { href: link.href, media: link.media });
    again.onload = again.onerror = () => waiting--;
    waiting++;
    link.after(again);
  }
  while (waiting && (yield { ask: "network" }) !== "over") await watch.sleep(10);
  watch.act();
  dispatchEvent(new Event("resize"));
  yield* effects(() => false);
  return true;
}

// Press as a mouse does, since some libraries act when the button goes down.
async function* press(node, verdict) {
  const first = watch.isPressing ? null : snapshot(copyOf(document.documentElement), pageIdentity);
  if (!(yield { ask: "press", verdict, label: labelOf(node), first })) return null;
  const from = { href: location.href, state: history.state };
  Object.assign(watch, { isPressing: true, destination: null });
  pressed.add(node);
  watch.act();
  const init = { bubbles: true, cancelable: true, composed: true, view: window, detail: 1 };
  const mouse = { ...init, pointerType: "mouse", isPrimary: true, pointerId: 1 };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    node.dispatchEvent(new PointerEvent(type, mouse));
  }
  return from;
}

const routeOf = (href) => href.replace(/\?[^#]*/, "").replace(/#(?![/!]).*/, "");
const hasLeft = (from) =>
  Boolean(watch.destination) || routeOf(location.href) !== routeOf(from.href);

// End a press. If it showed nothing and led elsewhere, go back and make its control a link.
async function* release(from, twin, hasShown) {
  const hasMoved = location.href.split("#")[0] !== from.href.split("#")[0] || hasLeft(from);
  const url = hasShown ? null : (watch.destination ?? (hasMoved ? location.href : null));
  if (url && location.href !== from.href) {
    history.replaceState(from.state, "", from.href);
    watch.act();
    dispatchEvent(new PopStateEvent("popstate", { state: from.state }));
    dispatchEvent(new HashChangeEvent("hashchange", { oldURL: url, newURL: from.href }));
    yield* effects(() => false, LEAST_WAIT_MS);
  }
  const link = yield { ask: "release", has_shown: hasShown, url };
  if (link && twin) {
    const anchor = Object.assign(inert.createElement("a"), link);
    anchor.append(...twin.childNodes);
    twin.replaceWith(anchor);
  }
}

// "Load more"

async function* nextLoadMore(scope, spent) {
  const found = buttonsAfterLists(scope).filter(
    ({ node }) => !spent.has(node) && !spent.has(labelOf(node)),
  );
  if (!found.length) return null;
  const verdicts = yield {
    ask: "judge",
    controls: found.map(({ node }) => described(node, "more")),
  };
  const allowed = found
    .map((each, i) => ({ ...each, verdict: verdicts[i] }))
    .filter((each) => each.verdict);
  const isOnly = (one) => allowed.every((other) => other === one || other.rows[0] !== one.rows[0]);
  const guess = allowed.find(
    (each) => each.isWellPlaced && isOnly(each) && !spent.has(each.rows[0]),
  );
  return allowed.find(({ verdict }) => verdict === "known") ?? guess ?? null;
}

// Says whether the list grew: it has more rows of the same kind, and still has those that it had.
async function* loadMore({ node, rows, verdict }, twins) {
  const [last, list, label] = [rows.at(-1), parentOf(rows[0]), labelOf(node)];
  const [kind, depth, text, height] = [
    kindOf(last),
    ancestry(last).length,
    last.textContent,
    list.scrollHeight,
  ];
  const isRow = (each) => kindOf(each) === kind && ancestry(each).length === depth && isShown(each);
  const now = () => elementsIn(document.body).filter((each) => isRow(each) && !isStandIn(each));
  const count = now().length;
  const hasGrown = () => {
    if (node.ariaExpanded === "true") return true;
    if (everyRow(list))
      return ancestry(list, 3).some((box, i) => box.scrollHeight > heights[i] + 50);
    const shown = now();
    const isKept =
      shown.some((row) => row.textContent === text) ||
      (last.isConnected && list.scrollHeight > height);
    return shown.length > count && isKept;
  };
  const heights = ancestry(list, 3).map((box) => box.scrollHeight);
  const from = yield* press(node, verdict);
  if (!from) return false;
  const isReady = () => node.isConnected && !node.disabled && labelOf(node) === label;
  yield* effects(
    () => (hasLeft(from) ? Boolean(watch.destination) : isReady() && hasGrown()),
    LEAST_WAIT_MS,
  );
  const grew = hasGrown();
  yield* release(from, twins.get(node), grew);
  return grew;
}

// Disclosures and tabs

// What the elements around a control show, to tell afterwards what a press has changed.
class Surroundings {
  constructor(node) {
    this.levels = ancestry(node, LEVELS + 1)
      .slice(1)
      .filter((box) => box !== document.documentElement)
      .map((box) => ({ box, text: shownLetters(box) }));
  }

  // The nearest nodes with new text, and how many levels above the control they stand.
  fresh(node, others) {
    const around = node ? ancestry(node, LEVELS + 1).slice(1) : [];
    for (const [level, { box, text }] of this.levels.entries()) {
      const parent = around[level] ?? box;
      const isNew = (child) =>
        !(node && child.contains(node)) &&
        !text.includes(shownLetters(child)) &&
        !others.some((other) => child.contains(other.node));
      const nodes = parent.isConnected ? [...parent.childNodes].filter(isNew) : [];
      if (nodes.length) return { nodes, level };
    }
    return { nodes: [], level: 0 };
  }
}

function floats(node) {
  if (!isElement(node)) return false;
  const boxes = [node, node.firstElementChild].filter(Boolean);
  return (
    boxes.some((box) => box.matches(FLOATING)) ||
    /fixed|absolute/.test(getComputedStyle(node).position)
  );
}

// Whether the new text begins as the old one does, which may break off within a word.
function isTeaser(old, copy) {
  const start = lettersOf(old).slice(0, -3);
  const isCut = start.length > FEW_LETTERS / 2 && lettersOf(copy).length > start.length + 3;
  return isCut && lettersOf(copy).startsWith(start);
}

// Whether the new text has nearly all the words of the old.
function covers(copy, old) {
  const words = (node) =>
    node.textContent.toLowerCase().match(/\p{Script=Han}|[\p{L}\p{N}]+/gu) ?? [];
  const [had, text] = [words(old), copy.textContent.toLowerCase()];
  return had.filter((word) => text.includes(word)).length >= 0.8 * had.length;
}

function revealed(copy) {
  for (const name of isElement(copy) ? ["hidden", "aria-hidden", "style"] : [])
    copy.removeAttribute(name);
  return copy;
}

async function* openDisclosure(control, verdict, part, depth) {
  let node = control.find();
  if (!node?.matches(DISCLOSURE) || !mayBePressed(node) || labelOf(node) !== control.label) return;
  const [around, own] = [new Surroundings(node), shownLetters(node)];
  const others = part.disclosures.filter((other) => other !== control);
  const panel = () => {
    node = control.find();
    const named = node && namedPanel(node);
    if (named && !named.contains(node)) {
      const level = ancestry(node).findIndex((box) => parentOf(box)?.contains(named));
      return { nodes: shownLetters(named) ? [named] : [], level };
    }
    const holdsIt = node && shownLetters(node).length > own.length + FEW_LETTERS / 2;
    return holdsIt ? { nodes: [node], level: 0 } : around.fresh(node, others);
  };
  const from = yield* press(node, verdict);
  if (!from) return;
  const isThere = ({ nodes }) =>
    nodes.length > 0 && !nodes.some(looksBusy) && node?.ariaExpanded !== "false";
  yield* effects(() => isThere(panel()), LEAST_WAIT_MS);
  const { nodes, level } = panel();
  const isShownInPlace = nodes.length > 0 && !hasLeft(from) && !nodes.some(floats);
  const branch = ancestry(control.twin)[level];
  yield* release(from, control.twin, isShownInPlace);
  if (!isShownInPlace || !branch?.parentNode) return;
  let last = branch;
  for (const shown of nodes) {
    const copy = revealed(yield* read(shown, depth + 1));
    const twin = part.twins.get(shown);
    const isReplaced = twin?.parentNode && (isStandIn(twin) || covers(copy, twin));
    const teaser = [
      branch.previousSibling,
      branch.previousElementSibling,
      branch.nextElementSibling,
    ];
    const old = isReplaced ? twin : teaser.find((each) => each && isTeaser(each, copy));
    if (old) old.replaceWith(copy);
    else last.after(copy);
    if (
      old === branch ||
      !old ||
      last.compareDocumentPosition(copy) & Node.DOCUMENT_POSITION_FOLLOWING
    )
      last = copy;
  }
}

// The panel that shows, if the page declares one: by the tab's word, or next after the row.
function declaredPanel(tab, row) {
  const named = namedPanel(tab);
  if (named) return isShown(named) && !named.contains(row) ? named : null;
  for (const box of ancestry(row, LEVELS).slice(1)) {
    const parts = [...box.querySelectorAll("[role=tabpanel], [role=tablist]")].filter(isShown);
    const next = parts.find(
      (each) => row.compareDocumentPosition(each) === Node.DOCUMENT_POSITION_FOLLOWING,
    );
    if (next) return next.role === "tabpanel" ? next : null;
  }
  return null;
}

// Makes the copies the panel of a tab's twin, which extraction then labels.
function panelFor(twin, copies) {
  const isPanel = copies.length === 1 && copies[0].role === "tabpanel";
  const panel = isPanel ? revealed(copies[0]) : inert.createElement("div");
  Object.assign(panel, { id: `hivecrawl-panel-${++panelsMade}`, role: "tabpanel" });
  twin?.setAttribute("aria-controls", panel.id);
  if (!isPanel) {
    copies[0].before(panel);
    panel.append(...copies.map(revealed));
  }
  return panel;
}

async function* openTabs({ tabs, closed, first, rowTwin }, verdicts, part, depth) {
  const rowOf = (node) => node.closest("[role=tablist]") ?? parentOf(node);
  const panels = new Map();
  let anchor = null;
  for (const [place, tab] of closed.entries()) {
    let node = tab.find();
    if (!verdicts[place] || !node || !mayBePressed(node) || labelOf(node) !== tab.label) continue;
    const around = new Surroundings(rowOf(node));
    const earlier = declaredPanel(
      tabs.map((t) => t.find()).find((t) => t && isSelected(t)) ?? node,
      rowOf(node),
    );
    const earlierText = earlier && !isSelected(node) ? shownLetters(earlier) : null;
    const panel = () => {
      if (!(node = tab.find())) return { nodes: [], level: 0 };
      const declared = declaredPanel(node, rowOf(node));
      if (!declared) return around.fresh(rowOf(node), []);
      const isOld = declared === earlier && shownLetters(declared) === earlierText;
      return { nodes: isOld || !shownLetters(declared) ? [] : [declared], level: 0 };
    };
    // Tabs that are kept in step with another row's may be selected already.
    const from = isSelected(node) ? { href: location.href } : yield* press(node, verdicts[place]);
    if (!from) break;
    const isThere = ({ nodes }) => nodes.length > 0 && !nodes.some(looksBusy);
    yield* effects(() => isThere(panel()), LEAST_WAIT_MS);
    const { nodes, level } = panel();
    const hasShown = nodes.length > 0 && !hasLeft(from);
    yield* release(from, tab.twin, hasShown);
    if (!hasShown) continue;
    anchor ??= firstPanel(
      first,
      ancestry(rowTwin)[level],
      parentOf(ancestry(rowOf(node))[level]),
      panels,
    );
    const copies = [];
    for (const shown of nodes) copies.push(yield* read(shown, depth + 1));
    for (const [i, shown] of nodes.entries()) {
      const twin =
        part.twins.get(shown) ?? (shown.id && part.copy.querySelector(`#${CSS.escape(shown.id)}`));
      if (twin && !anchor.contains(twin) && !twin.contains(anchor) && covers(copies[i], twin))
        twin.remove();
    }
    panels.set(tab, panelFor(tab.twin, copies));
  }
  const inOrder = tabs.map((tab) => panels.get(tab)).filter(Boolean);
  const mark = inert.createTextNode("");
  anchor?.after(mark);
  mark.replaceWith(...inOrder);
}

// Wraps what the copy shows for the tab that was selected, and gives the place for the others.
// Where no panel is declared, that is what stood after the row and is no longer shown.
function firstPanel({ tab, twin }, branch, box, panels) {
  const text = lettersOf(box);
  const after = [];
  for (let node = branch; (node = node.nextSibling);) after.push(node);
  const copies = twin?.parentNode
    ? [twin]
    : after.filter((node) => !text.includes(lettersOf(node)));
  if (!copies.length || !tab) return copies.at(-1) ?? branch;
  panels.set(tab, panelFor(tab.twin, copies));
  return panels.get(tab);
}

// A copy of the scope as it stands, with its controls and their twins in that copy.
function frozen(scope) {
  const twins = new Map();
  const copy = copyOf(scope, twins);
  const isNew = ({ node }) => twins.has(node) && !pressed.has(node);
  const disclosures = disclosuresIn(scope).filter(isNew);
  const rows = tabRowsIn(scope).filter(({ row }) => twins.has(row));
  for (const control of [...disclosures, ...rows.flatMap(({ tabs }) => tabs)])
    control.twin = twins.get(control.node);
  for (const each of rows) {
    const tab = each.tabs.find(({ node }) => isSelected(node));
    each.first = { tab, twin: twins.get(declaredPanel((tab ?? each.tabs[0]).node, each.row)) };
    each.rowTwin = twins.get(each.row);
  }
  return { copy, twins, disclosures, rows };
}

// Whether any control in the scope would be pressed.
async function* hasControls(scope, part) {
  if (part.rows.length || (yield* nextLoadMore(scope, new Set()))) return true;
  const controls = part.disclosures.map(({ node }) => described(node, "disclosure"));
  return controls.length > 0 && (yield { ask: "judge", controls }).some(Boolean);
}

// A copy of the scope with all that scrolling and pressing bring out in it.
async function* read(scope, depth) {
  if (!isElement(scope) || depth > DEEPEST) return copyOf(scope);
  if (depth && needsOwnScroll(scope)) yield* scrollThrough(scope);
  let part = frozen(scope);
  if (!depth) {
    if (!(yield* hasControls(scope, part))) return part.copy;
    if (yield* loadStyles()) {
      yield* scrollThrough(scope);
      part = frozen(scope);
    }
  }
  const spent = new Set();
  for (let button; (button = yield* nextLoadMore(scope, spent));) {
    if (yield* loadMore(button, part.twins)) {
      yield* scrollThrough(scope, false);
      part = frozen(scope);
    } else {
      spent.add(button.node).add(button.rows[0]);
      if (!button.node.isConnected) spent.add(labelOf(button.node));
    }
  }
  const judged = (controls, kind) => ({
    ask: "judge",
    controls: controls.map(({ node }) => described(node, kind)),
  });
  const verdicts = part.disclosures.length ? yield judged(part.disclosures, "disclosure") : [];
  for (const [place, control] of part.disclosures.entries()) {
    if (verdicts[place]) yield* openDisclosure(control, verdicts[place], part, depth);
  }
  for (const row of part.rows) yield* openTabs(row, yield judged(row.closed, "tab"), part, depth);
  return part.copy;
}

// Whether a panel may grow by scrolling: it is watched within, or ends in a list.
function needsOwnScroll(panel) {
  const isOwn = (node) => isWithin(node, panel);
  if ([...listeners(panel), ...watch.intersections.keys()].some(isOwn)) return true;
  return windowListens() && rowsIn(panel).length > 2 && rowsIn(panel)[0].localName !== "p";
}

// The first scrolling fills the pause in which the page must stand still, and so costs no time.
async function* readPage() {
  const page = document.documentElement;
  const address = location.href;
  pageIdentity = identity();
  const state = () =>
    `${document.body?.textContent.length} ${watch.intersections.size} ${watch.scrollTargets.size}`;
  for (const isLast of [false, true]) {
    if (document.body && needsLayout(document.body)) yield* loadStyles();
    if (document.body) yield* scrollThrough(page);
    const before = state();
    if (!isLast) yield { ask: "settle" };
    if (state() === before) break;
  }
  if (location.href === address || !root().scrollTop) pageIdentity = identity();
  return snapshot(document.body ? yield* read(page, 0) : copyOf(page), pageIdentity);
}
