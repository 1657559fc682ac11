// The chosen URL: what became of it, its text, and what was left out of that.

const STEPS_SHOWN = 12;
const VIEWS = { "": "Page", source: "Markdown", omitted: "Left out" };

const nameOf = (entry) => entry.page?.title || entry.url;
const slugOf = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
const shareKept = ({ kept, shown }) => `${Math.min(100, Math.round((100 * kept) / (shown || 1)))}%`;

function outcomeOf({ outcome, detail }) {
  const verb = ["other", "earlier"].includes(outcome.group) ? "" : outcome.group;
  return [verb, outcome.reason].filter(Boolean).join(", ") + (detail ? `: ${detail}` : "");
}

async function paneOf(crawl, entry, view, patterns) {
  const title = make("h2", { dir: "auto" }, nameOf(entry));
  if (!entry.page) return [title, factsOf(crawl, entry)];
  const views = Object.keys(VIEWS).filter((name) => name !== "omitted" || entry.page.account);
  if (!views.includes(view)) view = "";
  const tabs = views.map((name) => {
    const link = { href: addressOfPage(entry, { view: name }), ariaCurrent: name === view };
    const count = name === "omitted" && ` (${figure(entry.page.account.omissions.length)})`;
    return make("a", link, VIEWS[name], count);
  });
  const switcher = make("nav", { id: "views", ariaLabel: "Views of the page" }, ...tabs);
  return [title, factsOf(crawl, entry), switcher, marked(await bodyOf(crawl, entry, view), patterns)];
}

async function bodyOf(crawl, entry, view) {
  if (view === "omitted") return omissionList(await omissionsOf(crawl, entry));
  const source = await textOf(entry);
  if (!view) return rendered(source, (href) => linkFrom(crawl, entry, href));
  // In blocks, which the browser lays out only when they come into view.
  const blocks = source.match(/(?:[^\n]*\n|[^\n]+){1,200}/g) ?? [];
  return make("pre", { id: "source" }, ...blocks.map((text) => make("span", { dir: "auto" }, text)));
}

function linkFrom(crawl, entry, href) {
  const url = URL.parse(href, entry.url);
  const target = url && pageAt(crawl, url.href);
  if (!target) return linkOut(url?.href ?? href);
  const at = decoded(url.hash.slice(1));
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
  const advice = outcome.advice.map((step) => make("li", {}, ...adviceOf(step)));
  const facts = [
    ["URL", linkOut(entry.url, entry.url)],
    ["Outcome", make("span", {}, dot(outcome.group), outcomeOf(entry))],
    ["To change that", advice.length && make("ul", {}, ...advice)],
    ["Text", isOld && EARLIER.reason],
    ["In this run", change && [change.kind, change.reason].filter(Boolean).join(": ")],
    ["Kept", page?.account && keptOf(page.account)],
    ["Depth", entry.depth?.toString()],
    ["Reached by", entry.parent && wayTo(entry)],
  ].filter(([, value]) => value);
  const cells = facts.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);
  return make("dl", {}, ...cells);
}

function keptOf(account) {
  const warning = account.isThin && make("strong", { className: "thin" }, "unusually little");
  return make("span", {}, `${shareKept(account)} of the page's text `, warning);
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

// Markdown keeps no ids, so a fragment finds the heading that has its words.
function headingAt(pane, fragment) {
  const headings = [...pane.querySelectorAll("article :is(h3, h4, h5, h6)")];
  const slug = slugOf(fragment);
  return slug && headings.find((h) => slugOf(h.textContent.replace(/^[\d. ]+/, "")) === slug);
}
