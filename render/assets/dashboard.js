// @ts-check
// Shows the table of packages a page at a time. The filters live in the URL, so a view can be linked to.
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

  /** @param {string | undefined} joined */
  const valuesOf = (joined) => joined?.split("; ") ?? [];
  /** @param {string | undefined} text */
  const small = (text) => (text ? [make("small", {}, text)] : []);
  /** @param {string} kind @param {string} text */
  const tag = (kind, text) => make("span", { className: `tag ${kind}` }, text);
  /** @param {string} bug a web address, or else text */
  const bugLink = (bug) =>
    /^https?:\/\/\S+$/i.test(bug) ? make("a", { href: bug, rel: "noreferrer" }, bug.match(/\d+(?=\/?$)/)?.[0].replace(/^/, "#") ?? "bug") : `${bug} `;

  /** @type {Record<string, (row: Row) => string[]>} */
  const facets = {
    status: (row) => [row.status],
    change: (row) => valuesOf(row.change),
    cause: (row) => row.causes ?? [],
    generator: (row) => row.generators ?? [],
    group: (row) => valuesOf(row.group),
    maintainer: (row) => valuesOf(row.maintainer),
    bug: (row) => (hasBugs ? [row.bug ? "filed" : "not filed"] : []),
  };
  const hasBugs = rows.some((row) => row.bug);

  /** @type {Column[]} */
  const allColumns = [
    { title: "Package", key: (row) => row.name, cell: (row) => [row.html ? make("a", { href: row.html }, row.name) : row.name] },
    {
      title: "Status",
      key: (row) => `${worstFirst.indexOf(row.status)}${row.change === "regressed" ? 0 : 1}`,
      cell: (row) => [make("span", { className: `status ${row.status}` }, statusLabels.get(row.status) ?? ""), row.change ? tag(row.change, row.change) : ""],
    },
    {
      title: "Causes",
      key: (row) => row.causes?.join() ?? row.summary ?? "",
      cell: (row) => [...facets.cause(row).map((cause) => tag("cause", cause)), ...facets.generator(row).map((name) => tag("", name)), ...small(row.summary)],
    },
    { title: "Group", key: (row) => row.group ?? "", cell: (row) => [row.group ?? ""] },
    { title: "Maintainer", key: (row) => row.maintainer ?? "", cell: (row) => [row.maintainer ?? ""] },
    { title: "Notes", key: (row) => (row.remark ?? "") + (row.bug ?? ""), cell: (row) => [...valuesOf(row.bug).map(bugLink), ...small(row.remark)] },
  ];
  const columns = allColumns.filter((column, i) => i < 2 || rows.some(column.key));

  let state = new URLSearchParams();
  /** @type {Row[]} */
  let matching = [];
  let first = 0;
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
    (row.text ??= [row.name, row.causes, row.generators, row.summary, row.group, row.maintainer, row.remark, row.bug].join(" ").toLowerCase());

  function select() {
    const words = (state.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const wanted = [...state].filter(([name]) => Object.hasOwn(facets, name));
    matching = sorted(currentSort()).filter(
      (row) => wanted.every(([name, value]) => facets[name](row).includes(value)) && words.every((word) => textOf(row).includes(word)),
    );
    for (const header of document.querySelectorAll("th")) {
      header.ariaSort = currentSort() === header.textContent ? "ascending" : currentSort() === `-${header.textContent}` ? "descending" : null;
    }
    showPage(0);
  }

  /** @param {number} start */
  function showPage(start) {
    first = start;
    const shown = matching.slice(first, first + pageSize);
    document.querySelector("tbody")?.replaceChildren(
      ...shown.map((row) =>
        make("tr", {}, ...columns.map((column) => make("td", {}, ...column.cell(row).filter(Boolean))), make("td", {}, make("a", { href: row.badge }, "badge"))),
      ),
    );
    byId("range").textContent = shown.length ? `${first + 1}–${first + shown.length} of ${matching.length}` : "No package matches.";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + pageSize >= matching.length;
  }

  /** @param {string} name @param {string} value */
  function set(name, value) {
    if (value) state.set(name, value);
    else state.delete(name);
    history.replaceState(null, "", `#${state}`);
    select();
  }

  function readLocation() {
    state = new URLSearchParams(location.hash.slice(1));
    for (const control of byId("filters").children) byId(control.id).value = state.get(control.id) ?? "";
    select();
    if (location.hash) byId("packages").scrollIntoView();
  }

  for (const [name, facet] of Object.entries(facets)) {
    const values = new Set();
    for (const row of rows) for (const value of facet(row)) values.add(value);
    if (!values.size) continue;
    const options = [...values].sort().map((value) => make("option", { value }, (name === "status" && statusLabels.get(value)) || value));
    byId("filters").append(make("select", { id: name, ariaLabel: `Filter by ${name}` }, make("option", { value: "" }, `Any ${name}`), ...options));
  }
  for (const { title } of columns) {
    const button = make("button", {}, title);
    button.addEventListener("click", () => set("sort", currentSort() === title ? `-${title}` : title));
    byId("headings").append(make("th", {}, button));
  }
  byId("headings").append(make("th", { ariaLabel: "Badge" }));
  for (const control of byId("filters").children) control.addEventListener("input", () => set(control.id, byId(control.id).value));
  for (const [id, rowsOn] of Object.entries({ previous: -pageSize, next: pageSize })) {
    byId(id).addEventListener("click", () => {
      showPage(first + rowsOn);
      byId("packages").scrollIntoView();
    });
  }
  addEventListener("hashchange", readLocation);
  byId("packages").hidden = false;
  readLocation();
})();
