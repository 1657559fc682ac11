// Elements are built from strings as text nodes, never from HTML.

const ROWS_AT_A_TIME = 100;
const MOST_MARKS = 200;

const byId = (id) => document.getElementById(id);
const figure = (number) => number.toLocaleString("en");

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const button = (onclick, ...children) => make("button", { onclick }, ...children);
const note = (...children) => make("span", { className: "note" }, ...children);
const dot = (group) => make("span", { className: `dot ${group === "earlier" ? "document" : group}` });

function fillTable(table, names, rows) {
  const head = make("tr", {}, ...names.map((name) => make("th", { scope: "col" }, name)));
  const body = make("tbody", {});
  for (const cells of rows) body.append(make("tr", {}, ...cells));
  table.replaceChildren(make("thead", {}, head), body);
}

// A list of any length costs only the rows that were asked for.
function fillList(list, items, rowOf, start = 0) {
  const end = start + ROWS_AT_A_TIME;
  list.append(...items.slice(start, end).map(rowOf));
  if (end >= items.length) return;
  const showMore = () => {
    more.remove();
    fillList(list, items, rowOf, end);
    list.children[end].querySelector("button").focus();
  };
  const label = `Show more (${figure(items.length - end)} left)`;
  const more = make("li", { className: "more" }, button(showMore, label));
  list.append(more);
}

function marked(text, patterns) {
  if (!patterns.length) return [text];
  const any = new RegExp(patterns.map((pattern) => pattern.source).join("|"), "gi");
  const nodes = [];
  let end = 0;
  for (const found of text.matchAll(any)) {
    if (nodes.length >= 2 * MOST_MARKS) break;
    nodes.push(text.slice(end, found.index), make("mark", {}, found[0]));
    end = found.index + found[0].length;
  }
  return [...nodes, text.slice(end)];
}
