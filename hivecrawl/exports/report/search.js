// Search in the text as it is shown.

const QUOTES = /["“”„«»]/g;
// What Markdown can put between two letters of a word: emphasis, code, and the ends of a link.
const MARKUP = /(?:[*_`~[!]|\]\([^\s[\]]*\))*/.source;
const BETWEEN_WORDS = /[\s\-–—_*`.,:;!?()"“”]{1,20}/.source;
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

// `patterns` finds each term. `phrase` finds them all in a row, if there are several.
function queryOf(words) {
  const terms = termsOf(words);
  const patterns = terms.map(patternOf);
  const inRow = patterns.map((pattern) => pattern.source).join(BETWEEN_WORDS);
  return { terms, patterns, phrase: terms.length > 1 ? new RegExp(inRow, "i") : null };
}

// What to mark in a text: the words as a phrase if it has them so, and else each by itself.
const patternsIn = (text, { patterns, phrase }) => (phrase?.test(text) ? [phrase] : patterns);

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

const fragmentOf = (url) => decoded(url.hash.slice(1));

// The result for words that are a URL, whether or not the crawl saw it.
function pastedResult(crawl, words) {
  const typed = words.trim();
  const spellings = ["", "https://", "http://"].map((scheme) => scheme + typed);
  const known = crawl.byUrl.get(typed) ?? spellings.map((url) => entryAt(crawl, url)).find(Boolean);
  const hasHost = /^[\w-]+(\.[\w-]+)+(:\d+)?\//.test(typed);
  const entry = known ?? unseenEntry(hasHost ? `https://${typed}` : typed);
  return entry && { entry, at: decoded(typed.split("#")[1] ?? "") };
}

function isInName({ url, page, detail }, pattern) {
  if (pattern.test(url) || pattern.test(page?.title ?? detail ?? "")) return true;
  return url.includes("%") && pattern.test(decoded(url));
}

// Yields results a batch at a time, so that the caller can show progress or stop. A pasted URL
// comes first. Then come pages named by the words, pages that have them as a phrase, pages that
// have them apart, and other URLs.
async function* searchCrawl(crawl, words) {
  const { terms, patterns, phrase } = queryOf(words);
  const result = pastedResult(crawl, words);
  const pasted = result?.entry;
  const named = crawl.entries.filter((e) => e !== pasted && patterns.every((p) => isInName(e, p)));
  if (pasted) yield [result];
  yield named.filter((entry) => entry.page).map((entry) => ({ entry }));
  const sieves = new Map(patterns.map((pattern, n) => [pattern, sieveFor(terms[n])]));
  const apart = [];
  for (const bundle of crawl.bundles) {
    const sources = await unpack(bundle.part);
    yield bundle.entries.flatMap((entry, place) => {
      const missing = patterns.filter((pattern) => !isInName(entry, pattern));
      if (entry === pasted || !missing.length) return [];
      if (!missing.every((pattern) => sieves.get(pattern)(sources[place]))) return [];
      const text = shownText(sources[place]);
      if (!missing.every((pattern) => pattern.test(text))) return [];
      if (!phrase || phrase.test(text)) return [{ entry, snippet: snippetOf(text, phrase ?? missing[0]) }];
      apart.push({ entry, snippet: snippetOf(text, missing[0]) });
      return [];
    });
  }
  yield apart;
  yield named.filter((entry) => !entry.page).map((entry) => ({ entry }));
}

function snippetOf(text, pattern) {
  const found = text.search(pattern);
  const lead = text.slice(Math.max(0, found - 24), found);
  const start = found <= 24 ? 0 : found - lead.replace(/^\S*\s/, "").length;
  // Joined from its words, since a slice would keep the whole text in memory.
  return (start ? "…" : "") + text.slice(start, start + 160).split(/\s+/).join(" ");
}
