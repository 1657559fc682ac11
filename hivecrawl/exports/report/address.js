// What is on show lives in the address: `q` or `list` on the left; `page`, `view` and `at` (a
// heading) on the right.

const stateNow = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function addressOf(state) {
  return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
}

function addressOfPage(entry, more) {
  const { q, list, view } = stateNow();
  return addressOf({ q, list, page: entry.url, view, ...more });
}
