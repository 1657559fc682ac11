// Scroll until the page stops growing, and keep the rows that a virtual list takes away.
const TRIAL_STOPS = 8;
const LONGEST_ROW = 20000; // characters
const NO_PLACEHOLDER = "a, img, picture, video, iframe, svg, button, h1, h2, h3, h4, h5, h6";

// By list: the rows that it shows, those that it has taken away, and how many stand before those.
const lists = new WeakMap();
const virtualScrollers = new WeakSet();

const root = () => document.scrollingElement ?? document.documentElement;
const viewHeight = (box) => (box === root() ? innerHeight : box.clientHeight);
const viewTop = (box) => (box === root() ? 0 : box.getBoundingClientRect().top);
const lastStop = (box) => Math.max(0, box.scrollHeight - viewHeight(box));
const textIn = (box) => (box === root() ? document.body : box).textContent;

function scrollerOf(node) {
  const scrolls = (box) =>
    box.scrollHeight > box.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(box).overflowY);
  const inner = ancestry(node).find((box) => box !== document.documentElement && scrolls(box));
  const isOfWindow = inner === document.body && getComputedStyle(root()).overflowY === "visible";
  return inner && !isOfWindow ? inner : root();
}

// Nearly empty elements whose coming into view, or whose size, the page waits for.
function placeholders(watched) {
  const isEmpty = (node) => !node.matches(NO_PLACEHOLDER) && lettersOf(node).length < FEW_LETTERS;
  return [...watched].filter((node) => node.isConnected && isEmpty(node) && isInContent(node));
}

function listeners(scope) {
  const inline = elementsIn(scope).filter((node) => node.onscroll && node !== document.body);
  return [...watch.scrollTargets, ...inline].filter(
    (node) => node instanceof Element && node.isConnected && isInContent(node),
  );
}

function windowListens() {
  const targets = [window, document];
  return targets.some((target) => watch.scrollTargets.has(target) || target.onscroll);
}

// The boxes whose scrolling the page would notice, innermost first.
function scrollers(scope) {
  const observed = [...watch.intersections.keys()].filter((n) => n.isConnected && isInContent(n));
  const boxes = new Set([...listeners(scope), ...observed].map(scrollerOf));
  if (windowListens()) boxes.add(root());
  return [...boxes]
    .filter((box) => isShown(box) && (isWithin(box, scope) || isWithin(scope, box)))
    .sort((a, b) => ancestry(b).length - ancestry(a).length);
}

// Whether what the page shows may depend on its layout, and so on its stylesheets.
function needsLayout(scope) {
  if (listeners(scope).length || placeholders(watch.intersections.keys()).length) return true;
  if (placeholders(watch.sized).some((node) => !node.textContent.trim())) return true;
  const isList = (node) => {
    const rows = node.childElementCount > 2 ? alike(childrenOf(node)) : [];
    return rows.length > 2 && rows[0].localName !== "p" && isInContent(node);
  };
  return (windowListens() || watch.intersections.size > 0) && elementsIn(scope).some(isList);
}

const sticks = (node) => /sticky|fixed/.test(getComputedStyle(node).position);

function rowsShown(list, box) {
  const origin = viewTop(box) - box.scrollTop;
  const rows = [];
  for (const node of childrenOf(list)) {
    const text = node.textContent;
    if (text.length > LONGEST_ROW || !/\S/.test(text)) continue;
    const { top, bottom, left, height } = node.getBoundingClientRect();
    // A list that uses its elements again parks the spare ones far above.
    if (height && bottom > origin && isShown(node)) {
      rows.push({ node, text, left, top: top - origin, bottom: bottom - origin });
    }
  }
  return rows.sort((a, b) => Math.round(a.top - b.top) || a.left - b.left);
}

// A row counts as taken away if it went once it had been scrolled past, and nothing replaced it.
function noteRows(list, box) {
  const known = lists.get(list) ?? { box, shown: [], gone: [], before: 0 };
  if (known.box !== box && known.gone.length) return;
  const shown = rowsShown(list, box);
  const earlier = new Map();
  for (const row of known.box === box ? known.shown : []) {
    earlier.set(row.text, [...(earlier.get(row.text) ?? []), row]);
  }
  const isAt = (row, other) => row.top < other.bottom - 1 && other.top < row.bottom - 1;
  const left = new Set(known.box === box ? known.shown : []);
  for (const row of shown) {
    // Rows with the same text are told apart by their place.
    const same = earlier.get(row.text) ?? [];
    const isSame = (other) => {
      const isNear = Math.abs(other.top - row.top) < viewHeight(box) / 2;
      if (other.node === row.node) return isNear || !known.gone.length || sticks(row.node);
      return isAt(row, other) || (isNear && same.length === 1 && !other.node.isConnected);
    };
    const old = same.find((other) => left.has(other) && isSame(other));
    left.delete(old);
    row.isNew = !old;
    row.copy = old?.copy ?? copyOf(row.node);
    if (!old) known.gone = known.gone.filter((g) => g.text !== row.text || !isAt(g, row));
  }
  const texts = new Set(shown.map((row) => row.text));
  for (const row of left) {
    const leftAGap = !shown.some((other) => isAt(row, other));
    const isReplaced = shown.some((other) => other.isNew && other.top === row.top);
    // A feed may drop its first rows and close the gap.
    const wasDropped = !row.node.isConnected && !texts.has(row.text) && !isReplaced;
    const above = box.scrollTop - row.top;
    if (leftAGap ? above > -0.75 * viewHeight(box) : wasDropped && above > 0) {
      if (isStandIn(row.copy)) continue;
      if (!known.gone.length) known.before = known.shown.indexOf(row);
      known.gone.push(row);
      virtualScrollers.add(box);
    }
  }
  lists.set(list, Object.assign(known, { box, shown }));
}

// All the rows of a virtual list in their order, or null for any other node.
function everyRow(node) {
  const known = lists.get(node);
  if (!known?.gone.length) return null;
  const shown = rowsShown(node, known.box);
  const isBack = (row) => shown.some((s) => s.text === row.text && Math.abs(s.top - row.top) < 2);
  const gone = known.gone.filter((row) => !isBack(row)).map((row) => row.copy);
  const long = childrenOf(node).filter((child) => child.textContent.length > LONGEST_ROW);
  return [...shown.map((row) => row.node).toSpliced(known.before, 0, ...gone), ...long];
}

// Watches a scrolled box, and notes the rows of each list in it that changes.
class Changes {
  constructor(box) {
    this.box = box;
    this.touched = new Set([box, ...elementsIn(box === root() ? document.body : box)]);
    this.fresh = []; // nodes that were added or rewritten since the last `note`
    this.observer = new MutationObserver((records) => records.forEach((r) => this.add(r)));
    this.observer.observe(box, { childList: true, characterData: true, subtree: true });
    this.note();
  }

  add({ type, target, addedNodes }) {
    for (const node of ancestry(target)) this.touched.add(node);
    for (const node of type === "characterData" ? [target] : addedNodes) {
      if (/\S/.test(node.textContent)) this.fresh.push(node);
      for (const inner of [node, ...elementsIn(node)]) this.touched.add(inner);
    }
  }

  // Whether new text has come and stopped coming. A list may fill its view over several frames.
  haveArrived() {
    const isStill = this.fresh.length === this.counted;
    this.counted = this.fresh.length;
    if (!isStill) return false;
    const nodes = this.fresh.filter((node) => node.isConnected);
    return (
      nodes.length > 0 && !nodes.some((node) => /\w/.test(node.textContent) && looksBusy(node))
    );
  }

  note() {
    for (const node of this.touched) {
      const isList = lists.has(node) || (node.childElementCount > 1 && !node.closest("p, svg"));
      if (isList && node.isConnected && isWithin(node, this.box)) noteRows(node, this.box);
    }
    this.touched.clear();
    [this.fresh, this.counted] = [[], 0];
  }
}

async function* scrollTo(box, top) {
  if (!(yield { ask: "scroll" })) return false;
  const before = box.scrollTop;
  watch.act();
  box.scrollTo({ top, behavior: "instant" });
  if (box.scrollTop === before) nudge(box);
  return true;
}

// A list that is too short to scroll, as it may be without its pictures, waits for ever.
function nudge(box) {
  (box === root() ? document : box).dispatchEvent(new Event("scroll", { bubbles: box === root() }));
  for (const node of placeholders(watch.intersections.keys())) {
    if (!rowsBefore(node).length) continue;
    const observer = watch.intersections.get(node);
    observer.unobserve(node);
    observer.observe(node);
  }
}

// Pass quickly through the box, and say whether that changes its text. Most pages do not react.
async function* reacts(box) {
  const [text, start, end] = [textIn(box), box.scrollTop, lastStop(box)];
  const stride = Math.max(viewHeight(box), (end - start) / TRIAL_STOPS);
  const stops = placeholders(watch.intersections.keys())
    .map((node) => node.getBoundingClientRect().top - viewTop(box) + start - viewHeight(box) / 2)
    .filter((top) => top > start && top < end);
  for (let top = start + stride; top < end; top += stride) stops.push(top);
  if (!(yield { ask: "scroll" })) return false;
  watch.act();
  for (const top of [...stops.sort((a, b) => a - b), end]) {
    box.scrollTo({ top, behavior: "instant" });
    if (end <= start) nudge(box);
    await watch.frame();
    await watch.sleep(0);
    if (textIn(box) !== text) return true;
  }
  yield* effects(() => textIn(box) !== text);
  return textIn(box) !== text || lastStop(box) > end;
}

// From `start` to the end, a screen at a time.
async function* sweep(box, start, changes) {
  const isAtEnd = () => box.scrollTop >= lastStop(box) - 1;
  let [top, longest] = [start, 0];
  while (box.isConnected) {
    const [before, end] = [box.scrollTop, lastStop(box)];
    if (!(yield* scrollTo(box, top))) return;
    const isStuck = top > before && box.scrollTop <= before;
    yield* effects(() => !isAtEnd() && changes.haveArrived());
    changes.note();
    const length = textIn(box).length;
    if (isStuck && lastStop(box) <= end && length <= longest) return;
    longest = Math.max(longest, length);
    top = box.scrollTop + Math.max(0.9 * viewHeight(box), 20);
  }
}

// With `fromTop` false it carries on from where each box stands, as after "load more".
async function* scrollThrough(scope, fromTop = true) {
  const done = new Set();
  for (let box; (box = scrollers(scope).find((each) => !done.has(each)));) {
    done.add(box);
    const isBegun = virtualScrollers.has(box) && (!fromTop || scope === document.documentElement);
    const start = fromTop && !isBegun ? 0 : box.scrollTop;
    if (start !== box.scrollTop && (yield* scrollTo(box, start))) yield* effects(() => false);
    const changes = new Changes(box);
    if (isBegun || (yield* reacts(box))) yield* sweep(box, start, changes);
    changes.observer.disconnect();
  }
}
