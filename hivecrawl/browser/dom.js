// What the other scripts need to know of the page's elements. opening.py joins them into one.
const watch = window[Symbol.for("hivecrawl")];

const FEW_LETTERS = 50; // no more than a placeholder or a note such as "10 of 30" has
const BUSY =
  "[aria-busy=true], [role=progressbar], [class*=skeleton i], [class*=spinner i]," +
  " [class*=shimmer i]";
const NEVER_CONTENT =
  "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], [role=menu], [role=menubar]," +
  " [role=listbox], [role=toolbar], [role=tooltip], [role=search], [role=banner]," +
  " [role=contentinfo], [role=navigation], nav, header, footer";
// These may also wrap a whole page.
const SELDOM_CONTENT = "form, aside, [role=complementary], [role=form]";
const BOILERPLATE_NAME = /cookie|consent|gdpr|onetrust|modal|navbar|sidebar|dropdown|popover/i;

const parentOf = (node) => node.parentElement ?? node.parentNode?.host ?? null;
const lettersIn = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
const lettersOf = (node) => lettersIn(node.textContent);
const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
// In a form, `children` may be a field of that name.
const childrenOf = (node) => [...node.childNodes].filter(isElement);

function isShown(node) {
  if (!isElement(node)) return node.nodeType === Node.TEXT_NODE && node.isConnected;
  if (node.checkVisibility({ visibilityProperty: true })) return true;
  return getComputedStyle(node).display === "contents" && isShown(parentOf(node));
}

const shownLetters = (node) => (isShown(node) ? lettersIn(node.innerText ?? node.textContent) : "");

// The node and the elements around it, nearest first.
function ancestry(node, most = Infinity) {
  const found = [];
  for (; node && found.length < most; node = parentOf(node)) found.push(node);
  return found;
}

// The elements within the scope, those of open shadow trees included.
function elementsIn(scope) {
  const found = [];
  const add = (root) => {
    for (const node of root.querySelectorAll("*")) {
      found.push(node);
      if (node.shadowRoot) add(node.shadowRoot);
    }
  };
  if (isElement(scope)) add(scope);
  return found;
}

function isWithin(node, scope) {
  return ancestry(node).includes(scope);
}

// Whether it only holds the place of something that is on its way.
function looksBusy(node) {
  if (isElement(node) && (node.matches(BUSY) || node.querySelector(BUSY))) return true;
  const text = node.textContent.trim();
  return !lettersIn(text) || /(?:…|\.\.\.|\bloading\W*)$/i.test(text);
}

const isStandIn = (row) => row.textContent.length < FEW_LETTERS && looksBusy(row);

// Whether it lies outside menus, dialogs, forms, banners and sidebars.
function isInContent(node) {
  return !ancestry(node).some((box) => {
    if (box === document.body || box === document.documentElement) return false;
    if (box.matches(NEVER_CONTENT)) {
      const isPart = box.matches("header, footer") || (box.matches("nav") && node.role === "tab");
      return !(isPart && parentOf(box).closest("main, article, section, [role=main]"));
    }
    const isSuspect =
      box.matches(SELDOM_CONTENT) ||
      BOILERPLATE_NAME.test(`${box.id} ${box.getAttribute("class")}`) ||
      getComputedStyle(box).position === "fixed";
    return isSuspect && !box.querySelector("h1, main, [role=main]");
  });
}

const kindOf = (node) => `${node.localName} ${node.classList[0] ?? ""}`;

// The largest group of these elements that are of one kind and have text.
function alike(nodes) {
  const kinds = new Map();
  for (const node of nodes) {
    if (node.matches("script, style, button") || !/\S/.test(node.textContent)) continue;
    const kind = kindOf(node);
    if (!kinds.has(kind)) kinds.set(kind, []);
    kinds.get(kind).push(node);
  }
  return [...kinds.values()].reduce(
    (most, group) => (group.length >= most.length ? group : most),
    [],
  );
}

// The rows of the list that the box is, or wraps.
function rowsIn(box) {
  for (let depth = 0; box && depth < 12; depth++) {
    const [children, size] = [childrenOf(box), box.textContent.length];
    const rows = alike(children);
    const main = children.find((child) => child.textContent.length > 0.6 * size);
    if (rows.length > 2 || (rows.length > 1 && !main)) return rows;
    box = main;
  }
  return [];
}

// The rows of the list that ends just before the node. A short note may stand between them.
function rowsBefore(node) {
  let between = 0;
  for (const branch of ancestry(node, 5)) {
    if (branch === document.body) break;
    const before = [];
    for (let other = branch; (other = other.previousElementSibling);) before.push(other);
    const run = alike(before.toReversed());
    for (const other of before) {
      if (other.matches("script, style")) continue;
      const inner = other.querySelector("button") && lettersOf(other).length < FEW_LETTERS / 2;
      const own = inner ? [] : rowsIn(other);
      const beside = run.length > 1 && other === run.at(-1) ? run : [];
      // Two boxes that each hold a list are more often a layout than a list themselves.
      const rows = beside.length > 2 || beside.length >= own.length ? beside : own;
      if (rows.length) return rows;
      between += lettersOf(other).length;
      if (between > 2 * FEW_LETTERS || other.matches("h1, h2, h3")) return [];
    }
  }
  return [];
}

// Wait for what a scroll or a press has set going: frames, requests and timers.
// `isDone` may end the wait for timers, many of which only run an animation.
async function* effects(isDone, leastMs = 0) {
  const MOST_MS = 3000; // for timers that set further timers
  const AFTER_ANSWER_MS = 150;
  for (let since = performance.now(), frames = 1; ; frames++) {
    await watch.frame();
    await watch.sleep(0);
    const network = yield { ask: "network" };
    if (network === "over") return;
    if (network === "busy" || watch.hasRequests()) {
      [since, leastMs] = [performance.now(), Math.max(leastMs, AFTER_ANSWER_MS)];
      continue;
    }
    const ms = performance.now() - since;
    if (isDone() || ms > MOST_MS || (frames > 1 && ms >= leastMs && !watch.hasTimers())) return;
    if (frames > 2) await watch.sleep(30);
  }
}
