// The totals, the chart and the reasons. Every figure opens the URLs that it counts.

function countInto(counts, key) {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function showOverview(crawl, browser) {
  const byOutcome = new Map();
  const byGroup = Object.fromEntries(Object.keys(GROUPS).map((group) => [group, new Map()]));
  for (const { outcome, depth } of crawl.entries) {
    countInto(byOutcome, outcome);
    if (outcome !== EARLIER) countInto(byGroup[outcome.group], depth);
  }
  const groups = Object.keys(GROUPS).filter((group) => group !== "other" || byGroup.other.size);
  showTotals(groups, byGroup, browser);
  showDepths(groups.filter((group) => byGroup[group].size), byGroup, browser);
  showReasons(byOutcome, browser);
}

function showTotals(groups, byGroup, browser) {
  for (const group of groups) {
    const total = [...byGroup[group].values()].reduce((sum, count) => sum + count, 0);
    const name = group === "other" ? "Redirects, lists and files" : GROUPS[group];
    const open = () => browser.list(name, (entry) => entry.outcome.group === group);
    const tile = button(open, make("b", {}, figure(total)), dot(group), note(name));
    tile.className = group;
    byId("totals").append(tile);
  }
}

function showDepths(groups, byGroup, browser) {
  const depths = [...new Set(groups.flatMap((group) => [...byGroup[group].keys()]))];
  const columns = groups.map((group) => {
    const most = [...byGroup[group].values()].reduce((a, b) => Math.max(a, b));
    return (depth) => {
      const count = byGroup[group].get(depth);
      if (!count) return make("td", {}, note("0"));
      const bar = make("span", { className: `bar ${group}` });
      bar.style.width = `${(100 * count) / most}%`;
      const isCounted = (entry) => entry.outcome.group === group && entry.depth === depth;
      const open = () => browser.list(`${GROUPS[group]} at depth ${depth}`, isCounted);
      return make("td", {}, button(open, figure(count), bar));
    };
  });
  const rows = depths
    .sort((a, b) => a - b)
    .map((depth) => [make("th", { scope: "row" }, `${depth}`), ...columns.map((c) => c(depth))]);
  fillTable(byId("depths"), ["Depth", ...groups.map((group) => GROUPS[group])], rows);
}

function showReasons(byOutcome, browser) {
  const order = ["failed", "document", "earlier", "waiting", "skipped"];
  const rank = ({ group }) => order.indexOf(group);
  const rows = [...byOutcome]
    .filter(([outcome]) => outcome.reason && rank(outcome) >= 0)
    .sort(([a, many], [b, more]) => rank(a) - rank(b) || more - many)
    .map(([outcome, count]) => {
      const name = GROUPS[outcome.group] ?? GROUPS.document;
      const open = () => browser.list(`${name}, ${outcome.reason}`, (e) => e.outcome === outcome);
      const cells = [[dot(outcome.group), name], [button(open, outcome.reason)], [figure(count)]];
      return [...cells, [outcome.advice || note("no option")]].map((cell) => make("td", {}, ...cell));
    });
  if (rows.length) fillTable(byId("reasons"), ["Outcome", "Reason", "URLs", "To change that"], rows);
  else byId("reasons").replaceWith(note("Nothing failed, and nothing was skipped."));
}
