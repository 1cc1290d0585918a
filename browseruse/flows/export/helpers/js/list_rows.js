// Return the rows of a list that are on the page, and what stands around them. This gives list_values.js what it needs.
/* global listedUnder, listKey, listText, matchesChain, columnValue, headingAbove, isSameHeading */
/* eslint-disable no-unused-vars */
(query) => {
  const TABLES = "table, [role=grid], [role=treegrid], [role=table]";
  const MORE = /^(next( page)?|older|(show|load|view|see) more.*|[›>→»]|next [›>→»]|下一页|加载更多)$/i;
  const MAX_NOTE_LENGTH = 120;
  const api = { own: new WeakSet() };
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  const shorten = (text, length) => text.slice(0, length);
  const childrenOf = (element) => [...(element.shadowRoot ?? element).childNodes];
  const parentOf = (node) => node.parentElement ?? node.parentNode?.host ?? null;
  const contains = (outer, node) => outer.contains(node);
  const boxOf = (element) => element.getBoundingClientRect();
  const solid = (box) => box.width > 1 && box.height > 1;
  const isMasked = (field) => field.type === "password";
  const givenName = (element) => tidy(element.ariaLabel ?? element.alt);
  const headerKey = (text) => listKey(text).replace(/[▲▼△▽↑↓⇅↕]/g, "");

  // include: list_values.js

  const all = listedUnder(document.body);
  const isInSection = (element) => !query.section || isSameHeading(headingAbove(element), query.section);
  const positionOf = (cell) => cell.ariaColIndex ?? String([...cell.parentElement.children].indexOf(cell) + 1);

  // Return the rows of a table, or null if it lacks one of the columns.
  function rowsOfTable(table) {
    const own = (selector) => [...table.querySelectorAll(selector)].filter((each) => each.closest(TABLES) === table);
    const headers = own("thead th, thead td, tr:not(:has(td)) > th, [role=columnheader]");
    const keys = new Map(headers.map((header) => [positionOf(header), headerKey(listText(header))]));
    if (!query.columns.every((column) => [...keys.values()].includes(headerKey(column.header)))) {
      return null;
    }
    const rows = [];
    for (const element of own("tbody > tr, [role=row]").filter((row) => row.checkVisibility())) {
      const cells = [...element.querySelectorAll(":scope > :is(td, th), [role=gridcell], [role=cell]")];
      const isNote = cells.length === 1 && cells[0].colSpan > 1;
      if (cells.length && !isNote && !headers.includes(cells[0])) {
        if (cells.length < keys.size && !cells[0].ariaColIndex) {
          throw new Error("a row has merged cells, so its columns cannot be told");
        }
        rows.push({ element, cells: new Map(cells.map((cell) => [keys.get(positionOf(cell)), cell])) });
      }
    }
    return rows;
  }

  let rows;
  let table = null;
  if (query.items) {
    const items = all.filter((element) => matchesChain(element, query.items) && isInSection(element));
    rows = items.length ? items.map((element) => ({ element })) : null;
  } else {
    const tables = all.filter((element) => element.matches(TABLES) && rowsOfTable(element));
    const fitting = tables.length > 1 ? tables.filter(isInSection) : tables;
    table = fitting.length === 1 ? fitting[0] : null;
    rows = table && rowsOfTable(table);
  }
  if (query.scroll) {
    const row = query.scroll === "first" ? rows?.at(0) : rows?.at(-1);
    row?.element.scrollIntoView({ block: "start", behavior: "instant" });
  }

  const elements = new Set(rows?.map((row) => row.element));
  const around = listedUnder(document.body, elements);
  const isOff = (control) => control.closest(":disabled, [aria-disabled=true], .disabled");
  const controls = around.filter((each) => each.matches("a[href], button, [role=button]") && !isOff(each));
  const headerRows = table?.querySelectorAll("thead tr, [role=row]:has([role=columnheader])").length ?? 0;
  return {
    rows: rows?.map((row) => query.columns.map((column) => columnValue(row, column))) ?? null,
    notes: around.map((each) => tidy(each.innerText)).filter((text) => text && text.length <= MAX_NOTE_LENGTH),
    rowCount: table?.ariaRowCount ? Number(table.ariaRowCount) - headerRows : null,
    more: controls.map((each) => givenName(each) || tidy(each.innerText)).find((label) => MORE.test(label)) ?? null,
  };
};
