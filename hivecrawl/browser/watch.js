// Runs before the page's own scripts, and notes what they listen to and wait for.
// So a page that cannot react to scrolling is not scrolled, and no press needs a fixed pause.
(() => {
  if (window !== top) return;
  const LONGEST_TIMER = 2500; // ms; a longer one is a clock or a time-out
  const LONGEST_REQUEST = 1000; // ms; by then the crawl has it, and does the waiting
  const { setTimeout: later, clearTimeout: cancel, requestAnimationFrame: onFrame } = window;
  const background = new Set(); // what the page starts by itself, such as a poll
  const timers = new Set();
  const requests = new Set();
  let hasActed = false;

  const watch = {
    scrollTargets: new Set(),
    clickTargets: new WeakSet(),
    intersections: new Map(), // an observer by the element that it watches
    sized: new Set(), // elements whose size is watched
    isPressing: false,
    destination: null,
    act: () => (hasActed = true),
    hasTimers: () => timers.size > 0,
    hasRequests: () => [...requests].some(({ at }) => performance.now() - at < LONGEST_REQUEST),
    sleep: (ms) => new Promise((done) => later(done, ms)),
    frame: () => new Promise((done) => (onFrame(done), later(done, 1000))),
  };
  Object.defineProperty(window, Symbol.for("hivecrawl"), { value: watch });

  const isOurDoing = (key) => {
    if (!hasActed) background.add(key);
    return !background.has(key);
  };
  const wrap = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));
  const notice = (owner, name, note) =>
    wrap(owner, name, (real, self, args) => {
      const result = Reflect.apply(real, self, args);
      note(self ?? window, ...args);
      return result;
    });

  notice(EventTarget.prototype, "addEventListener", (target, type, _, options) => {
    // React captures every kind of event at its root, whether or not it is wanted.
    if (target !== window && (options === true || options?.capture)) return;
    if (type === "scroll" || type === "scrollend") watch.scrollTargets.add(target);
    if (type === "click") watch.clickTargets.add(target);
  });
  const { intersections } = watch;
  const observers = IntersectionObserver.prototype;
  notice(observers, "observe", (observer, node) => intersections.set(node, observer));
  notice(observers, "unobserve", (observer, node) => {
    if (intersections.get(node) === observer) intersections.delete(node);
  });
  notice(observers, "disconnect", (observer) => {
    for (const [node, its] of intersections) if (its === observer) intersections.delete(node);
  });
  notice(ResizeObserver.prototype, "observe", (_, node) => watch.sized.add(node));

  wrap(window, "setTimeout", (real, _, args) => {
    const id = real(...args);
    const ms = Number(args[1]) || 0;
    if (ms <= LONGEST_TIMER && isOurDoing(`${ms} ${String(args[0]).slice(0, 200)}`)) {
      timers.add(id);
      later(() => timers.delete(id), ms);
    }
    return id;
  });
  wrap(window, "clearTimeout", (_, __, [id]) => (timers.delete(id), cancel(id)));

  // Gives the function to call when the request has ended.
  const begin = (url, body) => {
    const request = { at: performance.now() };
    const key = `${url} ${typeof body === "string" ? body : ""}`.replace(/\d{10,}/g, "");
    if (isOurDoing(key)) requests.add(request);
    return () => requests.delete(request);
  };
  wrap(window, "fetch", (real, _, args) =>
    real(...args).finally(begin(args[0]?.url ?? args[0], args[1]?.body)),
  );
  const addresses = new WeakMap();
  notice(XMLHttpRequest.prototype, "open", (request, _, url) => addresses.set(request, url));
  notice(XMLHttpRequest.prototype, "send", (request, body) =>
    request.addEventListener("loadend", begin(addresses.get(request), body)),
  );

  // A press leaves no page and opens no window. Where it would have led is noted.
  window.navigation?.addEventListener("navigate", (event) => {
    if (!watch.isPressing || event.destination.sameDocument) return;
    event.preventDefault();
    const isForm = event.formData || event.sourceElement?.closest("form");
    if (!isForm && event.navigationType !== "reload") watch.destination = event.destination.url;
  });
  wrap(window, "open", (real, _, args) => {
    if (!watch.isPressing) return real(...args);
    if (args[0]) watch.destination = new URL(args[0], document.baseURI).href;
    return null;
  });
})();
