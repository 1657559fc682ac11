// The totals, the chart and the reasons. Every figure links to the URLs that it counts.

const ADVICE_SHOWN = 2; // for each rule
const TOTALS = { earlier: "Kept from an earlier run", other: "Redirects, sitemaps and files" };
const CHANGES = { added: "Added", changed: "Changed", removed: "Removed" };

function countInto(counts, key, number = 1) {
  counts.set(key, (counts.get(key) ?? 0) + number);
}

const sumOf = (counts) => counts.values().reduce((sum, count) => sum + count, 0);

// Returns the lists that it links to: for each name, a test of entries.
function showOverview(crawl) {
  const lists = new Map();
  const linkTo = (list, isWanted, ...children) => {
    lists.set(list, isWanted);
    return make("a", { href: addressOf({ list }) }, ...children);
  };
  const byOutcome = new Map();
  const byGroup = Object.fromEntries(Object.keys(GROUPS).map((group) => [group, new Map()]));
  for (const { outcome, depth } of crawl.entries) {
    if (outcome === REMOVED) continue;
    countInto(byOutcome, outcome);
    countInto(byGroup[outcome.group], depth);
  }
  showRun(crawl, linkTo);
  showTotals(crawl, byGroup, linkTo);
  showDepths(Object.keys(GROUPS).filter((group) => byGroup[group].size), byGroup, linkTo);
  showReasons(byOutcome, sumOf(byGroup.document), linkTo);
  for (const id of ["totals", "depths", "reasons"]) rove(byId(id));
  return lists;
}

function showRun(crawl, linkTo) {
  byId("status").textContent = crawl.status;
  byId("ending").textContent = crawl.ending;
  if (crawl.isUnpublished) byId("ending").append(note(" The pages' texts are from before this run."));
  byId("ending").className = crawl.tone;
  if (!crawl.since) return;
  const counts = Object.groupBy(crawl.changes.values(), ({ kind }) => kind);
  const links = Object.entries(CHANGES).map(([kind, name]) => {
    const text = `${figure(counts[kind]?.length ?? 0)} ${kind}`;
    const isWanted = (entry) => crawl.changes.get(entry)?.kind === kind;
    return counts[kind] ? linkTo(`${name} since run ${crawl.since}`, isWanted, text) : text;
  });
  byId("changes").append(`Since run ${crawl.since}: `, links[0], ", ", links[1], ", ", links[2], ".");
}

function showTotals(crawl, byGroup, linkTo) {
  const addTile = (tint, name, total, isWanted) => {
    const tile = linkTo(name, isWanted, make("b", {}, figure(total)), dot(tint), note(name));
    tile.className = tint;
    byId("totals").append(tile);
  };
  for (const [group, byDepth] of Object.entries(byGroup)) {
    if (!byDepth.size && ["other", "earlier"].includes(group)) continue;
    addTile(group, TOTALS[group] ?? GROUPS[group], sumOf(byDepth), (entry) => entry.outcome.group === group);
  }
  const isThin = (entry) => entry.page?.leftOut?.isThin;
  const thin = crawl.entries.filter(isThin).length;
  if (thin) addTile("little", "Pages with most text left out", thin, isThin);
}

function showDepths(groups, byGroup, linkTo) {
  const depths = [...new Set(groups.flatMap((group) => [...byGroup[group].keys()]))];
  const columns = groups.map((group) => {
    const most = [...byGroup[group].values()].reduce((a, b) => Math.max(a, b));
    return (depth) => {
      const count = byGroup[group].get(depth);
      if (!count) return make("td", {}, note("0"));
      const bar = make("span", { className: `bar ${group}` });
      bar.style.width = `${(100 * count) / most}%`;
      const isCounted = (entry) => entry.outcome.group === group && entry.depth === depth;
      const name = `${GROUPS[group]} at depth ${depth}`;
      return make("td", {}, linkTo(name, isCounted, figure(count), bar));
    };
  });
  const rows = depths
    .sort((a, b) => a - b)
    .map((depth) => [make("th", { scope: "row" }, `${depth}`), ...columns.map((c) => c(depth))]);
  fillTable(byId("depths"), ["Depth", ...groups.map((group) => GROUPS[group])], rows);
}

function showReasons(byOutcome, documents, linkTo) {
  const order = ["failed", "document", "earlier", "waiting", "skipped"];
  const told = [...byOutcome].filter(([{ group, reason }]) => reason && order.includes(group));
  const reasons = Map.groupBy(told, ([{ group, reason }]) => `${GROUPS[group]}, ${reason}`);
  const rows = [...reasons]
    .map(([name, counts]) => ({ name, ...counts[0][0], counts: new Map(counts) }))
    .map((row) => ({ ...row, total: sumOf(row.counts) }))
    .sort((a, b) => order.indexOf(a.group) - order.indexOf(b.group) || b.total - a.total)
    .map(({ name, group, reason, counts, total }) => {
      const link = linkTo(name, (entry) => counts.has(entry.outcome), reason);
      const advice = adviceFor(counts, total, documents);
      const cells = [[dot(group), GROUPS[group]], [link], [figure(total)], advice];
      return cells.map((cell) => make("td", {}, ...cell));
    });
  if (rows.length) fillTable(byId("reasons"), ["Outcome", "Reason", "URLs", "To change that"], rows);
  else byId("reasons").before(note("Nothing failed, and nothing was skipped."));
}

// URLs with one reason can have different rules in their way. Each has its own on its page.
function adviceFor(byOutcome, total, documents) {
  const counts = new Map();
  for (const [{ advice }, count] of byOutcome) {
    for (const step of advice) countInto(counts, JSON.stringify(step), count);
  }
  if (!counts.size) return [note("No option changes this.")];
  const steps = [...counts].map(([key, count]) => ({ step: JSON.parse(key), count }));
  // Advice for one URL is left to its page. So is a host, unless much of the crawl lies there.
  const isAside = ({ step: [, flags, , isForOneUrl], count }) =>
    isForOneUrl || (flags.startsWith("--accept") && count < documents);
  const useful = steps.filter((step) => !isAside(step));
  const isForFirstRule = ({ step: [rule] }) => !rule;
  if (steps.some(isForFirstRule) && !useful.some(isForFirstRule)) {
    return [note("Open one of these URLs to see how to add it.")];
  }
  return [...Map.groupBy(useful, ({ step: [rule] }) => rule).values()].flatMap((ofRule) => {
    const shown = ofRule.sort((a, b) => b.count - a.count).slice(0, ADVICE_SHOWN);
    const left = ofRule.length - shown.length;
    const lines = shown.map(({ step, count }) =>
      make("div", {}, ...adviceOf(step), count < total && note(` (for\u00a0${figure(count)}\u00a0of\u00a0them)`)),
    );
    return [...lines, left && make("div", {}, note(`and ${figure(left)} more, shown with each URL`))];
  });
}
