// The crawl's data. Texts, omissions and differences stay packed until a page is opened or searched.
"use strict";

const GROUPS = {
  document: "Documents",
  earlier: "Earlier",
  other: "Other",
  waiting: "Waiting",
  skipped: "Skipped",
  failed: "Failed",
};
const EARLIER = { group: "earlier", reason: "kept from an earlier run", advice: [] };
const REMOVED = { group: "removed", reason: "", advice: [] };
const UNSEEN = { group: "unseen", reason: "", advice: [] };
const MOST_REDIRECTS = 20;

const packed = (kind) => [...document.querySelectorAll(`script.${kind}`)];

async function unpack(part) {
  const binary = atob(part.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function loadCrawl() {
  const about = await unpack(packed("about")[0]);
  if (about.isOver) GROUPS.waiting = "Over a limit";
  const plain = (reason) => about.reasons[reason] ?? reason;
  for (const outcome of about.outcomes) {
    outcome.reason = plain(outcome.reason);
    for (const step of outcome.advice) step[0] = plain(step[0]);
  }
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
      add(url, via, depth, about.outcomes[outcome], detail);
    }
  }
  const anchors = packed("anchors");
  const bundles = packed("texts").map((part, n) => ({ part, anchors: anchors[n], entries: [] }));
  for (const [number, part] of packed("titles").entries()) {
    const bundle = bundles[number];
    for (const [url, title, depth] of await unpack(part)) {
      const entry = byUrl.get(url) ?? add(url, null, depth, EARLIER, null);
      entry.page = { title, bundle, place: bundle.entries.push(entry) - 1, leftOut: null };
      if (entry.outcome.group === "waiting") {
        entry.outcome = { ...EARLIER, advice: entry.outcome.advice };
      }
    }
  }
  for (const part of packed("left-out")) {
    for (const [url, kept, shown, isThin, omissions] of await unpack(part)) {
      const page = byUrl.get(url)?.page;
      if (page) page.leftOut = { kept, shown, isThin, omissions };
    }
  }
  const changes = new Map();
  const differences = packed("differences");
  for (const [number, part] of packed("changes").entries()) {
    for (const [place, [url, kind, reason]] of (await unpack(part)).entries()) {
      const change = { kind, reason: plain(reason), part: differences[number], place };
      changes.set(byUrl.get(url) ?? add(url, null, null, REMOVED, change.reason), change);
    }
  }
  return { ...about, entries, byUrl, bundles, changes, roots: plantTree(entries, byUrl) };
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
  return (await unpack(page.bundle.part))[page.place];
}

async function anchorsOf({ page }) {
  return (await unpack(page.bundle.anchors))[page.place];
}

async function differenceOf({ part, place }) {
  return (await unpack(part))[place];
}

async function omissionsOf(crawl, { page }) {
  const parts = packed("omissions");
  const unpacked = [];
  const found = [];
  for (const number of page.leftOut.omissions) {
    const place = Math.floor(number / crawl.omissionsAPart);
    unpacked[place] ??= await unpack(parts[place]);
    const [cause, where, text, size, advice] = unpacked[place][number % crawl.omissionsAPart];
    found.push({ cause, where, text, size, advice });
  }
  return found;
}

// The entry of a URL as a person or a page wrote it.
function entryAt(crawl, written) {
  const url = URL.parse(written);
  if (!url) return undefined;
  url.hash = url.username = url.password = "";
  if (!url.search || crawl.byUrl.has(url.href)) return crawl.byUrl.get(url.href);
  const noise = new RegExp(`^(?:${crawl.noise})$`, "i");
  url.search = url.search.slice(1).split("&").filter((pair) => !noise.test(pair)).join("&");
  return crawl.byUrl.get(url.href);
}

// Stands for a web address that the crawl never saw. Undefined for any other text.
function unseenEntry(written) {
  const url = /^https?:\/\/\S+$/i.test(written) && URL.parse(written);
  if (!url) return undefined;
  url.hash = url.username = url.password = "";
  return { url: url.href, outcome: UNSEEN };
}

// The stored page that a link ends at, if there is one.
function pageAt(crawl, written) {
  let entry = entryAt(crawl, written);
  for (let hops = 0; entry?.outcome.reason === "redirect" && hops < MOST_REDIRECTS; hops++) {
    entry = crawl.byUrl.get(entry.detail);
  }
  return entry?.page ? entry : undefined;
}
