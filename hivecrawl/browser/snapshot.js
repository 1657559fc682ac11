// Copies of the page, with open shadow trees written where they show.
const inert = document.implementation.createHTMLDocument("");

// `twins` gets the copy of each node. A virtual list is given the rows that it has taken away.
function copyOf(root, twins = null) {
  const copy = (node, parent) => {
    if (node.localName === "noscript") return;
    if (node instanceof HTMLSlotElement) {
      const shown = node.assignedNodes();
      for (const child of shown.length ? shown : node.childNodes) copy(child, parent);
      return;
    }
    const twin = parent.appendChild(inert.importNode(node, false));
    twins?.set(node, twin);
    // The copy is UTF-8, but a link's query is in the encoding of the page that was served.
    if (document.characterSet !== "UTF-8" && typeof node.href === "string") {
      if (/\?.*[^\0-~]/s.test(node.getAttribute("href"))) twin.setAttribute("href", node.href);
    }
    for (const child of everyRow(node) ?? (node.shadowRoot ?? node).childNodes) copy(child, twin);
  };
  const holder = inert.createElement("div");
  copy(root, holder);
  return holder.firstChild ?? inert.createTextNode("");
}

// What names the page. Scrolling and pressing may change the address and the title.
function identity() {
  const headings = [...document.querySelectorAll("h1, h2")].slice(0, 8);
  const isOwn = (node) => isShown(node) && isInContent(node) && !node.querySelector("a[href='/']");
  const own = headings.filter(isOwn);
  const heading = own.find((node) => node.localName === "h1") ?? (own.length === 1 ? own[0] : null);
  return { base: document.baseURI, title: document.title, heading: heading?.textContent ?? "" };
}

function snapshot(root, { base, title, heading }) {
  const head =
    root.querySelector("head") ?? root.insertBefore(inert.createElement("head"), root.firstChild);
  const named = head.querySelector("title");
  if (named && title !== document.title) named.textContent = title;
  // A script may have changed the page's address, and with it the meaning of its links.
  head.prepend(Object.assign(inert.createElement("base"), { href: base }));
  return { html: root.outerHTML, title, heading };
}
