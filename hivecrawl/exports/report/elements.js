// Elements are built from strings as text nodes, never from HTML.

const MOST_MARKS = 2000;

const byId = (id) => document.getElementById(id);
const figure = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const note = (...children) => make("span", { className: "note" }, ...children);
const dot = (group) => make("span", { className: `dot ${group}` });

// A URL as one argument of a command. Braces would make a template of it, and a comma two URLs.
const argumentOf = (url) => `'${url.replace(/['{}]|,(?=\w+:\/\/)/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`)}'`;

// Words that end in a colon come before their flags.
function adviceOf([rule, flags, words, isForOneUrl], url) {
  const typed = isForOneUrl && url ? flags.replace(/(?<!\S)URL(?!\S)/, () => argumentOf(url)) : flags;
  const parts = [typed && make("kbd", {}, typed), " ", words];
  return [rule && note(`Also in the way (${rule}): `), ...(words.endsWith(":") ? parts.reverse() : parts)];
}

function fillTable(table, names, rows) {
  const head = make("tr", {}, ...names.map((name) => make("th", { scope: "col" }, name)));
  const body = make("tbody", {});
  for (const cells of rows) body.append(make("tr", {}, ...cells));
  table.replaceChildren(make("thead", {}, head), body);
}

// Marks what the patterns find in an element's text, even across the elements in it.
function marked(element, patterns) {
  if (!patterns.length) return element;
  const any = new RegExp(patterns.map((pattern) => `(${pattern.source})`).join("|"), "gi");
  const found = element.textContent.matchAll(any).take(MOST_MARKS).toArray();
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const pieces = [];
  for (let start = 0; found.length && walker.nextNode(); start += walker.currentNode.length) {
    const node = walker.currentNode;
    while (found.length && found[0].index < start + node.length) {
      const end = found[0].index + found[0][0].length - start;
      pieces.push([node, Math.max(0, found[0].index - start), Math.min(end, node.length), found[0]]);
      if (end > node.length) break;
      found.shift();
    }
  }
  for (const [node, from, to, match] of pieces.reverse()) {
    if (!node.data.slice(from, to).trim()) continue;
    const mark = make("mark", {}, node.data.slice(from, to));
    Object.assign(mark.dataset, { match: match.index, term: match.indexOf(match[0], 1) });
    node.after(mark, node.data.slice(to));
    node.data = node.data.slice(0, from);
  }
  return element;
}

function setTabStop(group, element) {
  const last = group.querySelector('[tabindex="0"]');
  if (last) last.tabIndex = -1;
  if (element) element.tabIndex = 0;
}

// Makes a group one stop for Tab, and the arrow keys move among its members.
function rove(group, membersOf = () => [...group.querySelectorAll("a")]) {
  for (const member of membersOf()) member.tabIndex = -1;
  setTabStop(group, membersOf()[0]);
  group.addEventListener("focusin", ({ target }) => target !== group && setTabStop(group, target));
  group.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    const column = (member) => member.closest("td")?.cellIndex;
    const isUpright = ["ArrowUp", "ArrowDown"].includes(event.key);
    const members = membersOf().filter((m) => !isUpright || column(m) === column(event.target));
    const steps = { ArrowDown: 1, ArrowRight: 1, PageDown: 10, End: Infinity };
    Object.assign(steps, { ArrowUp: -1, ArrowLeft: -1, PageUp: -10, Home: -Infinity });
    if (!steps[event.key]) return;
    event.preventDefault();
    const place = members.indexOf(event.target) + steps[event.key];
    members[Math.max(0, Math.min(members.length - 1, place))]?.focus();
  });
}
