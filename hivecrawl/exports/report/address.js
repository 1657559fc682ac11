// What is on show lives in the address: `q` or `list` on the left; `page`, `view` and `at` (a
// fragment of the page's URL) on the right.

const stateNow = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function addressOf(state) {
  return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
}

// Of the views, only Markdown stays chosen for the next page, since it too shows the text.
function addressOfPage(entry, more) {
  const { q, list, view } = stateNow();
  return addressOf({ q, list, page: entry.url, view: view === "source" && view, ...more });
}

// How far each address was scrolled. It outlasts a reload, where the browser allows storage.
class ScrollPositions extends Map {
  key = `scroll ${location.pathname}`;

  constructor() {
    super();
    if (performance.getEntriesByType("navigation")[0]?.type === "navigate") return;
    try {
      for (const pair of JSON.parse(sessionStorage[this.key] ?? "[]")) this.set(...pair);
    } catch {}
  }

  save() {
    try {
      sessionStorage[this.key] = JSON.stringify([...this]);
    } catch {}
  }
}
