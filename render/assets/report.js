// @ts-check
// Adds navigation, filters and view switches to a report that is complete without them.
"use strict";
(() => {
  // A dashboard hands over the state of its table, to get it back.
  const table = new URLSearchParams(location.search).get("table");
  if (table) document.getElementById("all-packages")?.setAttribute("href", `../index.html#${table}`);

  if (!document.getElementById("tree")) return;

  /** @param {string} id */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  /** @param {string} selector */
  const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

  const page = document.documentElement;
  const bar = all(".bar")[0];
  const pathFilter = /** @type {HTMLInputElement} */ (byId("filter-path"));
  const causeFilter = /** @type {HTMLSelectElement} */ (byId("filter-cause"));
  const nodes = all(".node");
  const links = new Map(all("nav li > a").map((link) => [link.getAttribute("href")?.slice(1), link]));

  /** @param {Element} element @returns {HTMLElement | null} the node around it */
  const parentNode = (element) => element.parentElement?.closest(".node") ?? null;
  /** @param {Element} node */
  const nameOf = (node) => node.firstElementChild?.firstElementChild?.textContent ?? "";
  /** @param {Element} node */
  const causesOf = (node) => [...node.querySelectorAll(":scope > summary > .cause")].map((tag) => tag.textContent);

  function applyFilters() {
    const words = pathFilter.value.toLowerCase().split(/\s+/);
    const cause = causeFilter.value;
    /** @type {Map<Element | null, string>} */
    const paths = new Map();
    const shown = new Set();
    const filtered = page.classList.toggle("filtered", Boolean(cause || pathFilter.value.trim()));
    for (const node of nodes) {
      const parent = parentNode(node);
      const path = parent ? `${paths.get(parent)}/${nameOf(node).toLowerCase()}` : "";
      paths.set(node, path);
      if (!words.every((word) => path.includes(word)) || (cause && !causesOf(node).includes(cause))) continue;
      for (let n = /** @type {HTMLElement | null} */ (node); n && !shown.has(n); n = parentNode(n)) shown.add(n);
    }
    for (const node of nodes) {
      node.hidden = !shown.has(node);
      links.get(node.id)?.parentElement?.toggleAttribute("hidden", node.hidden);
    }
    for (const fold of all(".node.follows")) fold.toggleAttribute("open", filtered || page.classList.contains("consequences"));
    byId("no-match").hidden = shown.size > 0;
    showPath();
  }

  /** The filters are kept with the entry of the history, so that Back and reload bring them back. */
  const saveFilters = () => history.replaceState({ path: pathFilter.value, cause: causeFilter.value }, "");

  function changeFilters() {
    held = undefined;
    applyFilters();
    saveFilters();
    if (byId("tree").getBoundingClientRect().top < 0) byId("tree").scrollIntoView();
  }

  /** Shows what the address and its entry of the history ask for. */
  function readLocation() {
    /** @type {{path: string, cause: string} | null} null on a first visit */
    const saved = history.state;
    if (saved && (saved.path !== pathFilter.value || saved.cause !== causeFilter.value)) {
      pathFilter.value = saved.path;
      causeFilter.value = saved.cause;
      applyFilters();
    }
    const id = location.hash.slice(1);
    if (!saved || !document.getElementById(id)?.closest("[hidden]")) reveal(id);
    saveFilters();
  }

  /** Opens and scrolls to a node or a row, lifting a filter that hides it. @param {string} id */
  function reveal(id) {
    const target = document.getElementById(id);
    if (!target?.matches(".node, .x")) return;
    if (target.closest("[hidden]")) {
      pathFilter.value = causeFilter.value = "";
      applyFilters();
    }
    saveFilters();
    for (let n = target.closest(".node"); n; n = parentNode(n)) n.setAttribute("open", "");
    goTo(target);
  }

  /** @type {HTMLElement | undefined} the node or change that was last gone to */
  let visited;

  /** @type {{element: HTMLElement, scroll: number, height: number} | undefined} what stays in place until the reader scrolls */
  let held;

  /** @param {HTMLElement} element a node, a block of changed rows or a link to more */
  function goTo(element) {
    visited = element;
    if (element.matches(".x")) element.tabIndex = -1;
    (element.querySelector("summary") ?? element).focus({ preventScroll: true });
    hold(element);
  }

  /** @param {HTMLElement} element */
  function hold(element) {
    element.scrollIntoView();
    held = { element, scroll: scrollY, height: page.scrollHeight };
  }

  /** Lazy diffs get their true height only as they come near, which moves all below them. */
  function keepHold() {
    if (held && page.scrollHeight !== held.height) hold(held.element);
    else if (held && Math.abs(scrollY - held.scroll) > 1) held = undefined;
  }

  /** Goes on from the last stop if it is in sight, or else from the top of the window.
   * @param {string} selector @param {1 | -1} direction */
  function step(selector, direction) {
    const stops = all(selector).filter((stop) => !stop.closest("[hidden]") && !stop.parentElement?.closest("details:not([open])"));
    const box = visited?.getBoundingClientRect();
    const from = visited && box && box.bottom > 0 && box.top < innerHeight ? visited : elementAtTop();
    if (!from) return direction > 0 && stops[0] ? goTo(stops[0]) : undefined;
    const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const next = (direction > 0 ? stops : stops.reverse()).find((stop) => from.compareDocumentPosition(stop) & side);
    if (next) goTo(next);
  }

  /** @returns {Element | undefined} what lies just below the bar, once the tree has reached it */
  function elementAtTop() {
    const box = bar.getBoundingClientRect();
    if (box.top > 1) return undefined;
    const element = document.elementFromPoint(box.right - 30, box.bottom + 20);
    if (!element?.closest(".node")) return undefined;
    // In the gap between two nodes, the lower one is next to be read.
    const below = element.matches(".node") && [...element.children].find((child) => child.getBoundingClientRect().bottom > box.bottom + 20);
    return below || element;
  }

  /** @type {Element | undefined} */
  let current;

  function showPath() {
    const node = elementAtTop()?.closest(".node") ?? (bar.getBoundingClientRect().top > 1 ? nodes[0] : current ?? nodes[0]);
    if (node === current) return;
    links.get(current?.id)?.removeAttribute("aria-current");
    current = node;
    showCrumbs(node);
    const link = links.get(node.id);
    if (!link) return;
    link.setAttribute("aria-current", "location");
    const list = byId("contents");
    const offset = link.getBoundingClientRect().top - list.getBoundingClientRect().top;
    if (offset < 0 || offset > list.clientHeight - 30) list.scrollTop += offset - list.clientHeight / 3;
  }

  /** Fills the bar with the path to a node. What has no room becomes "…", from the outside in.
   * @param {Element} node */
  function showCrumbs(node) {
    const path = byId("path");
    const file = node.closest(".file");
    const crumbs = [];
    const spare = [];
    for (let n = /** @type {Element | null} */ (node); n; n = parentNode(n)) {
      const name = links.get(n.id)?.firstElementChild?.textContent ?? nameOf(n);
      const parent = parentNode(n);
      // The root goes without saying, and so does data.tar inside data.tar.xz.
      if (n !== node && (!parent || nameOf(parent).startsWith(`${name}.`))) continue;
      crumbs.unshift(Object.assign(document.createElement("a"), { href: `#${n.id}`, textContent: name.replace(/^…\//, ""), title: nameOf(n) }));
      if (n !== node && n !== file) spare.unshift(crumbs[0]);
    }
    path.replaceChildren(...crumbs);
    for (const crumb of spare) {
      if (path.scrollWidth > path.clientWidth) Object.assign(crumb, { className: "gap", textContent: "…" });
    }
  }

  const isSplit = () => getComputedStyle(page).getPropertyValue("--columns").trim() === "2";

  function showView() {
    byId("split").ariaPressed = String(isSplit());
    byId("unified").ariaPressed = String(!isSplit());
  }

  /** @param {boolean} split */
  function setView(split) {
    page.classList.toggle("split", split);
    page.classList.toggle("unified", !split);
    showView();
  }

  /** Opens or closes all folds of one kind. @param {string} id of the button @param {string} selector */
  function toggleFolds(id, selector) {
    const open = page.classList.toggle(id);
    byId(id).ariaPressed = String(open);
    for (const fold of all(selector)) fold.toggleAttribute("open", open);
  }

  /** Replaces a link with the rows it leads to. A script is all that a page on disk may load.
   * @param {HTMLAnchorElement} link */
  function loadMore(link) {
    if (link.ariaBusy) return;
    link.ariaBusy = "true";
    held = undefined;
    const script = document.createElement("script");
    script.src = link.getAttribute("href")?.replace(/html$/, "js") ?? "";
    script.onload = () => {
      link.insertAdjacentHTML("afterend", script.dataset.rows ?? "");
      const first = /** @type {HTMLElement} */ (link.nextElementSibling);
      first.tabIndex = -1;
      first.focus({ preventScroll: true });
      visited = first;
      link.remove();
      script.remove();
    };
    script.onerror = () => {
      link.ariaBusy = null;
      link.textContent = `Could not load ${script.getAttribute("src")}. Try again`;
    };
    document.head.append(script);
  }

  /** @type {Record<string, () => void>} by the id of a button */
  const buttons = {
    next: () => step(".x, .more", 1),
    previous: () => step(".x, .more", -1),
    split: () => setView(true),
    unified: () => setView(false),
    context: () => toggleFolds("context", ".f"),
    consequences: () => toggleFolds("consequences", ".node.follows"),
  };
  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    j: buttons.next,
    k: buttons.previous,
    n: () => step(".node", 1),
    p: () => step(".node", -1),
    v: () => setView(!isSplit()),
    x: buttons.context,
    c: buttons.consequences,
    "/": () => pathFilter.focus(),
  };

  for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
  addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const action = keys[event.key];
    if (target.matches("input, select")) {
      if (event.key === "Escape" || event.key === "Enter") target.blur();
    } else if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  });
  addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (link.dataset.cause) {
      [pathFilter.value, causeFilter.value] = ["", link.dataset.cause];
      applyFilters();
    }
    if (link.matches(".more")) {
      event.preventDefault();
      loadMore(link);
    } else if (link.hash === location.hash) {
      reveal(link.hash.slice(1));
    }
  });
  byId("contents").addEventListener("pointerover", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (link) link.title = nameOf(byId(link.hash.slice(1)));
  });
  addEventListener("hashchange", readLocation);
  new ResizeObserver(keepHold).observe(document.body);
  addEventListener("scroll", keepHold, { passive: true });
  for (const input of ["wheel", "touchmove", "pointerdown"]) addEventListener(input, () => (held = undefined), { passive: true });
  addEventListener("scroll", showPath, { passive: true });
  addEventListener("resize", showView);
  pathFilter.addEventListener("input", changeFilters);
  causeFilter.addEventListener("change", changeFilters);

  page.classList.add("scripted");
  for (const control of all("[data-script]")) control.hidden = false;
  if (matchMedia("(max-width: 800px)").matches) byId("contents").removeAttribute("open");
  showView();
  showPath();
  readLocation();
})();
