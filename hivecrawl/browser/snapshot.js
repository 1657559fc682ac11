// The page as HTML, with open shadow trees written where they show.
() => {
  const inert = document.implementation.createHTMLDocument("");
  const copy = (node, parent) => {
    if (node.localName === "noscript") return;
    if (node instanceof HTMLSlotElement) {
      const shown = node.assignedNodes();
      for (const child of shown.length ? shown : node.childNodes) copy(child, parent);
      return;
    }
    const twin = parent.appendChild(inert.importNode(node, false));
    // The copy is UTF-8, but a link's query is in the encoding of the page that was served.
    if (document.characterSet !== "UTF-8" && typeof node.href === "string") {
      if (/\?.*[^\0-~]/s.test(node.getAttribute("href"))) twin.setAttribute("href", node.href);
    }
    for (const child of (node.shadowRoot ?? node).childNodes) copy(child, twin);
  };
  inert.documentElement.remove();
  copy(document.documentElement, inert);
  // A script may have changed the page's address, and with it the meaning of its links.
  const base = inert.createElement("base");
  base.setAttribute("href", document.baseURI);
  inert.head?.prepend(base);
  return "<!doctype html>" + inert.documentElement.outerHTML;
}
