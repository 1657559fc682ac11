// The chosen URL: what became of it, its text, and what was left out of that.

const STEPS_SHOWN = 12;
const SIMILAR_SHOWN = 5;
const VIEWS = { "": "Page", source: "Markdown", omitted: "Left out", changes: "Changes" };

const nameOf = (entry) => entry.page?.title || entry.url;
const shareKept = ({ kept, shown }) => `${Math.min(100, Math.round((100 * kept) / (shown || 1)))}%`;

function outcomeOf({ outcome, detail }) {
  if (outcome === UNSEEN) return "the crawl never saw this URL";
  const name = { other: "", earlier: "", document: "saved as a document", removed: "removed" };
  const verb = name[outcome.group] ?? GROUPS[outcome.group].toLowerCase();
  return [verb, outcome.reason].filter(Boolean).join(", ") + (detail ? `: ${detail}` : "");
}

async function paneOf(crawl, entry, view, query) {
  const title = make("h2", { dir: "auto" }, nameOf(entry));
  if (entry.outcome === UNSEEN) return [title, whyUnseen(crawl, entry)];
  if (!entry.page) return [title, factsOf(crawl, entry)];
  const isChanged = crawl.changes.get(entry)?.kind === "changed";
  const views = ["", "source", ...(entry.page.leftOut ? ["omitted"] : []), ...(isChanged ? ["changes"] : [])];
  if (!views.includes(view)) view = "";
  const tabs = views.map((name) => {
    const link = { href: addressOfPage(entry, { view: name }), ariaCurrent: name === view };
    const count = name === "omitted" && ` (${figure(entry.page.leftOut.omissions.length)})`;
    return make("a", link, VIEWS[name], count);
  });
  const switcher = make("nav", { id: "views", ariaLabel: "Views of the page" }, ...tabs);
  const body = await bodyOf(crawl, entry, view);
  marked(body, patternsIn(body.textContent, query));
  return [title, factsOf(crawl, entry), make("div", { id: "toolbar" }, switcher), body];
}

async function bodyOf(crawl, entry, view) {
  if (view === "omitted") return omissionList(await omissionsOf(crawl, entry));
  if (view === "changes") return passageList(await differenceOf(crawl.changes.get(entry)), crawl.since);
  const source = await textOf(entry);
  const body = view ? verbatim(source) : rendered(source, (href) => linkFrom(crawl, entry, href));
  body.dataset.lines = source.split("\n").length;
  return body;
}

// `passages` is a sentence if there are none to show.
function passageList(passages, since) {
  if (typeof passages === "string") return make("p", { id: "difference" }, passages);
  const key = [`Since run ${since}: `, make("del", {}, "removed"), " and ", make("ins", {}, "added"), "."];
  const list = make("div", { id: "difference" }, note(...key));
  for (const pieces of passages) {
    const passage = list.appendChild(make("pre", { dir: "auto" }));
    for (const [kind, text] of pieces) passage.append(kind === "same" ? text : make(kind, {}, text));
  }
  return list;
}

function whyUnseen(crawl, entry) {
  const quoted = argumentOf(entry.url);
  const unread = crawl.entries.filter(({ outcome }) => outcome.group === "waiting").length;
  const bare = (url) => url.toLowerCase().replace(/^https?:\/\/(www\.)?|\/?(index)?(\.html?)?(\?.*)?$/g, "");
  const wanted = bare(entry.url);
  const similar = crawl.entries.values().filter(({ url }) => bare(url) === wanted).take(SIMILAR_SHOWN);
  const links = [...similar].map((each) => make("li", {}, make("a", { href: addressOfPage(each) }, each.url)));
  const limit = unread && ` It left ${counted(unread, "URL")} unfetched, where such a link may be.`;
  return factList([
    ["URL", linkOut(entry.url, entry.url)],
    ["Outcome", make("span", {}, dot("unseen"), outcomeOf(entry))],
    ["Why", make("span", {}, "No page that the crawl read links to it.", limit)],
    ["Similar URLs", links.length && make("ul", {}, ...links)],
    ["To read it", make("kbd", {}, `hivecrawl extract ${quoted}`)],
    ["For advice", make("kbd", {}, `hivecrawl why ${quoted} ${crawl.flags}`.trim())],
  ]);
}

function linkFrom(crawl, entry, href) {
  const url = URL.parse(href, entry.url);
  const target = url && pageAt(crawl, url.href);
  if (!target) return linkOut(url?.href ?? href);
  const at = fragmentOf(url) || "top";
  return make("a", { href: addressOfPage(target, { at }), title: url.href });
}

function linkOut(href, ...children) {
  if (!/^(https?:\/\/|mailto:)/.test(href)) return make("span", { title: href }, ...children);
  const link = { href, title: href, target: "_blank", rel: "noreferrer", className: "out" };
  return make("a", link, ...children);
}

function omissionList(omissions) {
  const list = make("div", { id: "omitted" }, !omissions.length && note("Nothing was left out."));
  for (const [cause, group] of Map.groupBy(omissions, (omission) => omission.cause)) {
    list.append(make("h3", {}, cause));
    for (const { where, text, size, advice } of group) {
      const about = note(where && make("code", {}, where), size && ` ${figure(size)} characters`);
      const quote = text && make("blockquote", { dir: "auto" }, text);
      list.append(make("div", {}, about, quote, advice && remedyOf(advice)));
    }
  }
  if (omissions.some(({ advice }) => advice.includes("--content-selector"))) {
    list.append(note("A selector applies to every page of a crawl. Try it on a few with hivecrawl extract first."));
  }
  return list;
}

function remedyOf(advice) {
  if (!advice.startsWith("--")) return make("p", {}, advice);
  return make("p", {}, note("To keep it: "), make("kbd", {}, advice));
}

function factsOf(crawl, entry) {
  const { outcome, page } = entry;
  const change = outcome !== REMOVED && crawl.changes.get(entry);
  const isOld = page && !["document", "earlier"].includes(outcome.group);
  const advice = outcome.advice.map((step) => make("li", {}, ...adviceOf(step, entry.url)));
  return factList([
    ["URL", linkOut(entry.url, entry.url)],
    ["Outcome", make("span", {}, dot(outcome.group), outcomeOf(entry))],
    ["To change that", advice.length && make("ul", {}, ...advice)],
    ["Text", isOld && EARLIER.reason],
    ["In this run", change && [change.kind, change.reason].filter(Boolean).join(": ")],
    ["Kept", page?.leftOut && keptOf(page.leftOut)],
    ["Depth", entry.depth?.toString()],
    ["Reached through", entry.parent && wayTo(entry)],
  ]);
}

function factList(facts) {
  const known = facts.filter(([, value]) => value);
  return make("dl", {}, ...known.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
}

function keptOf(leftOut) {
  const warning = leftOut.isThin && make("strong", { className: "thin" }, "unusually little");
  return make("span", {}, `${shareKept(leftOut)} of the page's text `, warning);
}

function wayTo(entry) {
  const list = make("ol", {});
  let step = entry.parent;
  for (; step && list.children.length < STEPS_SHOWN; step = step.parent) {
    list.prepend(make("li", {}, make("a", { href: addressOfPage(step) }, nameOf(step))));
  }
  if (step) list.prepend(make("li", {}, note("…")));
  return list;
}
