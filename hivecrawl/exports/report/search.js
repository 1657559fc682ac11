// Search in the text as it is shown.

const QUOTES = /["“”„«»]/g;
// What Markdown can put between two letters of a word: emphasis, code, and the ends of a link.
const MARKUP = /(?:[*_`~[!]|\]\([^\s[\]]*\))*/.source;
const ENTITY = /&#?\w+;/;

function termsOf(words) {
  const terms = words.normalize().replace(QUOTES, '"').match(/"[^"]+"|[^\s"]+/g) ?? [];
  return terms.map((term) => term.replaceAll('"', "").trim()).filter(Boolean);
}

function patternOf(term) {
  const source = term
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/['‘’ʼ]/g, "['‘’ʼ]")
    .replace(/\s+/g, `${QUOTES.source}?\\s+${QUOTES.source}?`);
  return new RegExp(source, "i");
}

// Parsing is slow, so it is spared for a source that lacks one of the words.
function sieveFor(term) {
  const words = term.match(/[\p{L}\p{N}]+/gu) ?? [];
  const patterns = words.map((word) => new RegExp([...word].join(MARKUP), "i"));
  return (source) => patterns.every((pattern) => pattern.test(source)) || ENTITY.test(source);
}

function decoded(url) {
  try {
    return decodeURI(url);
  } catch {
    return url;
  }
}

function pastedEntry(crawl, words) {
  const typed = words.trim();
  const found = ["", "https://", "http://"].map((scheme) => entryAt(crawl, scheme + typed));
  return crawl.byUrl.get(typed) ?? found.find(Boolean);
}

function isInName({ url, page, detail }, pattern) {
  if (pattern.test(url) || pattern.test(page?.title ?? detail ?? "")) return true;
  return url.includes("%") && pattern.test(decoded(url));
}

// Yields results a batch at a time, so that the caller can show progress or stop. A pasted URL
// comes first, then pages named by the words, then pages that say them, then other URLs.
async function* searchCrawl(crawl, words) {
  const terms = termsOf(words);
  const patterns = terms.map(patternOf);
  const pasted = pastedEntry(crawl, words);
  const named = crawl.entries.filter((e) => e !== pasted && patterns.every((p) => isInName(e, p)));
  if (pasted) yield [{ entry: pasted }];
  yield named.filter((entry) => entry.page).map((entry) => ({ entry }));
  const sieves = new Map(patterns.map((pattern, n) => [pattern, sieveFor(terms[n])]));
  for (const shelf of crawl.shelves) {
    const sources = await unpack(shelf.part);
    yield shelf.entries.flatMap((entry, place) => {
      const missing = patterns.filter((pattern) => !isInName(entry, pattern));
      if (entry === pasted || !missing.length) return [];
      if (!missing.every((pattern) => sieves.get(pattern)(sources[place]))) return [];
      const text = shownText(sources[place]);
      const isFound = missing.every((pattern) => pattern.test(text));
      return isFound ? [{ entry, snippet: snippetOf(text, missing[0]) }] : [];
    });
  }
  yield named.filter((entry) => !entry.page).map((entry) => ({ entry }));
}

function snippetOf(text, pattern) {
  const found = text.search(pattern);
  const lead = text.slice(Math.max(0, found - 24), found);
  const start = found <= 24 ? 0 : found - lead.replace(/^\S*\s/, "").length;
  // Joined from its words, since a slice would keep the whole text in memory.
  return (start ? "…" : "") + text.slice(start, start + 160).split(/\s+/).join(" ");
}
