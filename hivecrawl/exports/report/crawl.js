// The crawl's data. Texts stay packed until a page is opened or searched.
"use strict";

const GROUPS = {
  document: "Documents",
  other: "Other",
  waiting: "Waiting",
  skipped: "Skipped",
  failed: "Failed",
};
const EARLIER = { group: "earlier", reason: "kept from an earlier run", advice: "" };

const packed = (kind) => [...document.querySelectorAll(`script.${kind}`)];

async function unpack(part) {
  const binary = atob(part.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function loadCrawl() {
  const { status, outcomes } = await unpack(packed("about")[0]);
  const entries = [];
  const byUrl = new Map();
  const add = (url, via, depth, outcome, detail) => {
    const entry = { url, via, depth, outcome, detail, parent: null, children: null, page: null };
    entries.push(entry);
    byUrl.set(url, entry);
    return entry;
  };
  for (const part of packed("urls")) {
    for (const [url, via, depth, outcome, detail] of await unpack(part)) {
      add(url, via, depth, outcomes[outcome], detail);
    }
  }
  const shelves = packed("texts").map((part) => ({ part, entries: [] }));
  for (const [number, part] of packed("titles").entries()) {
    const shelf = shelves[number];
    for (const [url, title, depth] of await unpack(part)) {
      const entry = byUrl.get(url) ?? add(url, null, depth, EARLIER, null);
      entry.page = { title, shelf, place: shelf.entries.push(entry) - 1 };
    }
  }
  return { status, entries, shelves, roots: plantTree(entries, byUrl) };
}

function plantTree(entries, byUrl) {
  for (const entry of entries) entry.parent = byUrl.get(entry.via) ?? null;
  cutLoops(entries);
  const roots = [];
  for (const entry of entries) (entry.parent ? (entry.parent.children ??= []) : roots).push(entry);
  return roots;
}

// Redirects can lead back to where they began, and such a loop would hang from no root.
function cutLoops(entries) {
  const reachedFrom = new Map();
  for (const start of entries) {
    let step = start.parent;
    for (; step && !reachedFrom.has(step); step = step.parent) reachedFrom.set(step, start);
    if (step && reachedFrom.get(step) === start) step.parent = null;
  }
}

async function textOf({ page }) {
  return (await unpack(page.shelf.part))[page.place];
}

function patternsFor(words) {
  const terms = (words.match(/"[^"]+"|[^\s"]+/g) ?? []).map((term) => term.replaceAll('"', ""));
  return terms.map((term) => new RegExp(term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i"));
}

// Pages named by the words come first, then pages that say them, then other URLs.
// Yields what it has after each part, so that the caller can show progress or stop.
async function* searchCrawl(crawl, patterns) {
  const inName = (entry, pattern) =>
    pattern.test(entry.url) || pattern.test(entry.page?.title ?? entry.detail ?? "");
  const named = crawl.entries.filter((entry) => patterns.every((p) => inName(entry, p)));
  const pages = named.filter((entry) => entry.page).map((entry) => ({ entry }));
  const others = named.filter((entry) => !entry.page).map((entry) => ({ entry }));
  for (const shelf of crawl.shelves) {
    yield { pages, others, isComplete: false };
    const texts = await unpack(shelf.part);
    for (const [place, entry] of shelf.entries.entries()) {
      const missing = patterns.filter((pattern) => !inName(entry, pattern));
      if (missing.length && missing.every((pattern) => pattern.test(texts[place]))) {
        pages.push({ entry, snippet: snippetOf(texts[place], missing[0]) });
      }
    }
  }
  yield { pages, others, isComplete: true };
}

function snippetOf(text, pattern) {
  const start = Math.max(0, text.search(pattern) - 30);
  // Joined from its words, since a slice would keep the whole text in memory.
  return (start ? "…" : "") + text.slice(start, start + 160).split(/\s+/).join(" ");
}
