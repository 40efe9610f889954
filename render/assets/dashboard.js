// @ts-check
// Shows the table of packages a page at a time. Filters, order and page live in the URL, so a view can be linked to.
"use strict";
(() => {
  /**
   * A package, as in index.json.
   * @typedef {object} Row
   * @property {string} name
   * @property {string} status
   * @property {string} badge
   * @property {string[]} [causes]
   * @property {string[]} [generators]
   * @property {string} [summary]
   * @property {string} [change]
   * @property {string} [html]
   * @property {string} [group]
   * @property {string} [maintainer]
   * @property {string} [remark]
   * @property {string} [bug]
   * @property {string} [sole_cause]
   * @property {string} [sole_generator]
   * @property {string} [evidence]
   * @property {string[]} [sources]
   * @property {string[]} [variations]
   * @property {{left: string, right: string}} [versions]
   * @property {string[]} [notable]
   * @property {string} [text] what a search looks in, made on first use
   */
  /** @typedef {{title: string, key: (row: Row) => string, cell: (row: Row) => (Node | string)[]}} Column */

  const pageSize = 100;
  const worstFirst = ["different", "timeout", "error", "hidden", "allowed", "identical"];

  /** @param {string} id */
  const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
  /** @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children */
  function make(tag, properties, ...children) {
    const element = document.createElement(tag);
    Object.assign(element, properties);
    element.append(...children);
    return element;
  }

  /** @type {Row[]} sorted by name */
  const rows = JSON.parse(byId("rows").textContent ?? "");
  const statusLabels = new Map([...document.querySelectorAll("[data-status]")].map((link) => [link.getAttribute("data-status"), link.getAttribute("data-label")]));

  /** Splits at commas and semicolons, but not inside quotes or brackets. @param {string | undefined} cell */
  const valuesOf = (cell) => (cell?.match(/(?:"[^"]*"|\([^)]*\)|[^,;])+/g) ?? []).map((value) => value.trim()).filter(Boolean);
  /** @param {string | undefined} text */
  const small = (text) => (text ? [make("small", {}, text)] : []);
  /** @param {string} kind @param {string} text */
  const tag = (kind, text) => make("span", { className: `tag ${kind}` }, text);
  /** @param {Row} row */
  const statusOf = (row) => (row.versions && row.status === "different" ? "two versions" : (statusLabels.get(row.status) ?? ""));
  /** @param {Row} row */
  const changeOf = (row) => (row.change === "allowed" ? "newly allowed" : (row.change ?? ""));
  /** @param {Row} row */
  const versionsOf = (row) => row.versions && `${row.versions.left} → ${row.versions.right}`;

  /** A bug's number is a parameter of its address, or ends the path. A fragment is a message in it.
   * @param {string} address */
  function bugLabel(address) {
    const [path, query = ""] = address.split("#")[0].split("?");
    const number = query.match(/(?:^|[&;])(?:bug|id|bug_id)=(\d+)/)?.[1] ?? path.match(/\/\/.*\/\D*(\d+)\/?$/)?.[1];
    return number ? `#${number}` : "bug";
  }

  /** @param {string} cell web addresses, or text, or both */
  const bugLinks = (cell) =>
    cell.split(/[,;]?\s+|[,;](?=http)/).map((word) => (/^https?:\/\/./i.test(word) ? make("a", { href: word, rel: "noreferrer" }, bugLabel(word)) : word && `${word} `));

  /** @type {Record<string, (row: Row) => string[]>} */
  const facets = {
    status: (row) => [row.status],
    change: (row) => valuesOf(row.change),
    cause: (row) => row.causes ?? [],
    generator: (row) => row.generators ?? [],
    evidence: (row) => valuesOf(row.evidence),
    variation: (row) => row.variations ?? [],
    notable: (row) => row.notable ?? [],
    group: (row) => valuesOf(row.group),
    maintainer: (row) => valuesOf(row.maintainer),
    bug: (row) => (hasBugs ? [row.bug ? "filed" : "not filed"] : []),
  };
  const hasBugs = rows.some((row) => row.bug);

  /** What a link above the table leaves as it is: whose packages are shown, and in which order. */
  const lasting = ["group", "maintainer", "bug", "sort"];

  /** @type {Column[]} */
  const allColumns = [
    { title: "Package", key: (row) => row.name, cell: (row) => [row.html ? make("a", { href: reportAddress(row.html) }, row.name) : row.name, ...small(versionsOf(row))] },
    {
      title: "Status",
      key: (row) => `${worstFirst.indexOf(row.status)}${row.change === "regressed" ? 0 : 1}`,
      cell: (row) => [make("span", { className: `status ${row.status}` }, statusOf(row)), row.change ? tag(row.change, changeOf(row)) : ""],
    },
    {
      title: "Causes",
      key: (row) => row.causes?.join() ?? row.summary ?? "",
      cell: (row) => [
        ...facets.cause(row).map((cause) => tag("cause", cause)),
        ...facets.evidence(row).map((evidence) => tag(evidence === "proven" ? evidence : "", evidence)),
        ...facets.generator(row).map((name) => tag("", name)),
        ...small(row.summary),
        ...small(row.sources && `Source: ${row.sources.join(", ")}`),
        ...small(row.variations && `Varies with: ${row.variations.join(", ")}`),
        ...small(row.notable && `Notable: ${row.notable.join(", ")}`),
      ],
    },
    { title: "Group", key: (row) => row.group ?? "", cell: (row) => [row.group ?? ""] },
    { title: "Maintainer", key: (row) => row.maintainer ?? "", cell: (row) => [row.maintainer ?? ""] },
    { title: "Notes", key: (row) => (row.remark ?? "") + (row.bug ?? ""), cell: (row) => [...bugLinks(row.bug ?? ""), ...small(row.remark)] },
  ];
  const columns = allColumns.filter((column, i) => i < 2 || rows.some(column.key));

  let state = new URLSearchParams();
  let page = 1;
  /** @type {Map<string, Row[]>} the rows in each order that has been asked for */
  const orders = new Map();

  /** Rows without a value come last either way. @param {string} sort a column's title, after "-" if reversed */
  function sorted(sort) {
    const column = columns.find(({ title }) => title === sort.replace("-", "")) ?? columns[1];
    const sign = sort.startsWith("-") ? -1 : 1;
    const order = orders.get(sort) ?? rows
      .map((row) => ({ row, key: column.key(row).toLowerCase() }))
      .sort((a, b) => (a.key === b.key ? 0 : !a.key ? 1 : !b.key ? -1 : a.key < b.key ? -sign : sign))
      .map(({ row }) => row);
    orders.set(sort, order);
    return order;
  }

  const currentSort = () => state.get("sort") ?? "Status";
  /** @param {Row} row */
  const textOf = (row) =>
    (row.text ??= [
      row.name, row.status, statusOf(row), changeOf(row), row.causes, row.generators, row.summary, row.evidence, row.sources,
      row.variations, row.notable, versionsOf(row), row.group, row.maintainer, row.remark, row.bug,
    ].join(" ").toLowerCase());

  /** A report's page gives the state back in its link to here. @param {string} address */
  const reportAddress = (address) => (state.size ? `${address}?table=${encodeURIComponent(String(state))}` : address);

  /** @returns {(row: Row) => boolean} whether a row passes the filters */
  function currentFilter() {
    const words = (state.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const wanted = [...state].filter(([name]) => Object.hasOwn(facets, name));
    /** @param {Row} row @param {string} name @param {string} value */
    const has = (row, name, value) => {
      if (state.has("alone") && (name === "cause" || name === "generator")) return row[`sole_${name}`] === value;
      return facets[name](row).includes(value) || ((name === "maintainer" || name === "group") && row[name] === value);
    };
    return (row) => wanted.every(([name, value]) => has(row, name, value)) && words.every((word) => textOf(row).includes(word));
  }

  /** Draws the table and its controls as the state says. */
  function show() {
    const matching = sorted(currentSort()).filter(currentFilter());
    const pages = Math.max(1, Math.ceil(matching.length / pageSize));
    page = Math.min(pages, Math.max(1, parseInt(state.get("page") ?? "") || 1));
    const first = (page - 1) * pageSize;
    const shown = matching.slice(first, first + pageSize);
    body.replaceChildren(
      ...shown.map((row) =>
        make("tr", {}, ...columns.map((column) => make("td", {}, ...column.cell(row).filter(Boolean))), make("td", {}, make("a", { href: row.badge }, "badge"))),
      ),
    );
    const range = shown.length ? `${first + 1}–${first + shown.length} of ${matching.length}` : "No package matches.";
    byId("range").textContent = byId("range-below").textContent = range;
    for (const button of pageButtons) button.disabled = page === (button.dataset.step === "1" ? pages : 1);
    showControls();
  }

  function showControls() {
    for (const header of document.querySelectorAll("th")) {
      header.ariaSort = currentSort() === header.textContent ? "ascending" : currentSort() === `-${header.textContent}` ? "descending" : null;
    }
    byId("alone-switch").hidden = !state.has("cause") && !state.has("generator");
    byId("alone").checked = state.has("alone");
    byId("clear").hidden = ![...state.keys()].some((name) => name === "search" || Object.hasOwn(facets, name));
    const kept = new URLSearchParams([...state].filter(([name]) => lasting.includes(name)));
    for (const [link, address] of filterLinks) link.setAttribute("href", kept.size ? `${address}&${kept}` : address);
    for (const [link, address] of reportLinks) link.setAttribute("href", reportAddress(address));
  }

  /** @param {string} name @param {string} value */
  function set(name, value) {
    state.delete("page");
    if (value) state.set(name, value);
    else state.delete(name);
    if (!state.has("cause") && !state.has("generator")) state.delete("alone");
    history.replaceState(null, "", `#${state}`);
    show();
  }

  /** Scrolls to the table, from where Tab leads to its first row. */
  function goToTable() {
    body.focus({ preventScroll: true });
    byId("packages").scrollIntoView();
  }

  /** Takes the state from the address. A value that no package has is still shown, so that it can be cleared. */
  function readLocation() {
    state = new URLSearchParams([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
    byId("search").value = state.get("search") ?? "";
    for (const menu of menus) {
      const value = state.get(menu.id) ?? "";
      if (![...menu.options].some((option) => option.value === value)) menu.append(make("option", { value }, value));
      menu.value = value;
      menu.hidden = menu.options.length === 1;
    }
    show();
    if (location.hash) goToTable();
  }

  /** @param {string} name of a facet */
  function makeMenu(name) {
    const values = new Set(rows.flatMap(facets[name]));
    const options = [...values].sort().map((value) => make("option", { value }, (name === "status" && statusLabels.get(value)) || value));
    const any = make("option", { value: "" }, `Any ${name === "notable" ? "notable change" : name}`);
    return make("select", { id: name, ariaLabel: `Filter by ${name}`, autocomplete: "off" }, any, ...options);
  }

  /** @param {string} selector @returns {[Element, string][]} each link with the address that it was written with */
  const linksOf = (selector) => [...document.querySelectorAll(selector)].map((link) => [link, link.getAttribute("href") ?? ""]);

  const body = /** @type {HTMLElement} */ (document.querySelector("#packages tbody"));
  const pageButtons = /** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll("[data-step]"));
  const filterLinks = linksOf('a[href^="#"]');
  const reportLinks = linksOf('.cards a[href^="reports/"]');
  const menus = Object.keys(facets).map(makeMenu);
  byId("filters").append(...menus);
  for (const { title } of columns) {
    const button = make("button", {}, title);
    button.addEventListener("click", () => set("sort", currentSort() === title ? `-${title}` : title));
    byId("headings").append(make("th", {}, button));
  }
  byId("headings").append(make("th", { ariaLabel: "Badge" }));

  for (const control of [byId("search"), ...menus]) control.addEventListener("input", () => set(control.id, control.value));
  byId("alone").addEventListener("change", () => set("alone", byId("alone").checked ? "1" : ""));
  byId("clear").addEventListener("click", () => (location.hash = String(new URLSearchParams({ sort: currentSort() }))));
  for (const button of pageButtons) {
    button.addEventListener("click", () => {
      set("page", String(page + Number(button.dataset.step)));
      goToTable();
    });
  }
  for (const [link] of filterLinks) link.addEventListener("click", () => link.getAttribute("href") === location.hash && goToTable());
  addEventListener("hashchange", readLocation);
  byId("packages").hidden = false;
  readLocation();
})();
