// Grids built of ARIA roles. One with pinned columns keeps each row in several parts, in separate containers.

const GRIDS = "[role=grid], [role=treegrid], [role=table]";
const GRID_CELLS = "[role=gridcell], [role=cell], [role=rowheader], td";

// Return all the parts of a row from left to right. Most rows have one.
function rowParts(row) {
  const index = row.getAttribute("aria-rowindex");
  const grid = index && row.closest(GRIDS);
  if (!grid) return [row];
  const parts = [...grid.querySelectorAll(`[aria-rowindex="${CSS.escape(index)}"]:is([role=row], tr)`)];
  return parts.filter((part) => part === row || part.closest(GRIDS) === grid).sort((a, b) => leftEdge(a) - leftEdge(b));
}

// A part that has been scrolled sideways reaches under its pinned neighbour, so the order of columns decides.
function leftEdge(part) {
  return Number(part.querySelector("[aria-colindex]")?.ariaColIndex ?? boxOf(part).left);
}

// Put the lines of each grid in the order of its rows, and note on each element its row and column.
function arrangeGrids(lines) {
  if (![...roots].some((root) => queryAll(root, GRIDS).length)) return;
  const entries = [];
  for (const [position, line] of lines.entries()) {
    const element = line.element ?? line.node?.parentElement;
    const part = element?.closest("[role=row], tr");
    const grid = part?.closest(GRIDS);
    if (grid) entries.push({ position, line, element, part, grid });
  }
  for (const [grid, members] of Map.groupBy(entries, (entry) => entry.grid)) {
    const rows = joinRowParts(members);
    const inOrder = rows.flat();
    members.forEach(({ position }, n) => (lines[position] = inOrder[n].line));
    noteCells(grid, rows);
  }
}

// Group a grid's entries by row. If any row has several parts, sort the rows and their parts.
function joinRowParts(members) {
  const rows = [...Map.groupBy(members, ({ part }) => part.ariaRowIndex ?? part).values()];
  const isSplit = rows.some((row) => row.some(({ part }) => part !== row[0].part));
  if (!isSplit) return rows;
  for (const row of rows) {
    row.sort((a, b) => leftEdge(a.part) - leftEdge(b.part));
    for (const { line } of row) line.passage = row[0].line.passage;
  }
  return rows.sort((a, b) => Number(a[0].part.ariaRowIndex) - Number(b[0].part.ariaRowIndex));
}

// Every element in a cell gets its column's name. The first element of each row also gets the row's number.
function noteCells(grid, rows) {
  const headers = [...grid.querySelectorAll("[role=columnheader], tr:not(:has(> td)) > th")].filter((header) => header.closest(GRIDS) === grid);
  if (!headers.length) return;
  const names = new Map(headers.map((header) => [header, shorten(tidy(header.innerText), 40)]));
  const headerRows = new Set(headers.map((header) => Number(header.closest("[aria-rowindex]")?.ariaRowIndex ?? 0)));
  const lastHeaderRow = Math.max(...headerRows);
  let count = 0;
  for (const row of rows) {
    const inCells = row.filter(({ element }) => element.closest(GRID_CELLS));
    if (!inCells.length) continue;
    count++;
    const index = Number(row[0].part.ariaRowIndex) - lastHeaderRow;
    const elements = inCells.filter(({ line }) => line.element);
    for (const [n, { line, element }] of elements.entries()) {
      const column = names.get(headerOfCell(element.closest(GRID_CELLS), headers, names));
      line.cellAttributes = {};
      if (n === 0) line.cellAttributes.row = String(index > 0 ? index : count);
      if (column) line.cellAttributes.column = column;
    }
  }
}

// Return the lowest header that has a name and stands over the cell.
function headerOfCell(cell, headers, names) {
  const box = boxOf(cell);
  const middle = (box.left + box.right) / 2;
  return headers.findLast((header) => {
    if (!names.get(header)) return false;
    if (cell.ariaColIndex && header.ariaColIndex) return cell.ariaColIndex === header.ariaColIndex;
    return boxOf(header).left <= middle && middle < boxOf(header).right;
  });
}

// A cell of a plain table that is operated by itself gets the names of its row and column.
function slotAttributes(element) {
  if (element.localName !== "td") return {};
  const first = element.parentElement.firstElementChild;
  const names = { row: first.localName === "th" ? tidy(first.innerText) : "", column: columnHeader(element) };
  return Object.fromEntries(Object.entries(names).filter(([, name]) => name).map(([key, name]) => [key, shorten(name, 40)]));
}

// Return a row's text with a place for each empty cell, if it has one. Otherwise the cells after it would seem to
// stand under the wrong headers.
function alignedText(line) {
  const row = line.text.includes(" | ") && line.node?.parentElement?.closest("tr, [role=row]");
  if (!row) return undefined;
  const cells = [...childElementsOf(row)];
  const isEmpty = (cell) => !cell.textContent.trim();
  if (!cells.some(isEmpty)) return undefined;
  const head = row.closest(`table, ${GRIDS}`)?.querySelector("tr, [role=row]");
  if (!head?.querySelector("th, [role=columnheader]") || childElementsOf(head).length !== cells.length) return undefined;
  const parts = line.text.split(" | ");
  const shown = cells.filter((cell, n) => solid(boxOf(cell)) && !(isEmpty(cell) && isEmpty(childElementsOf(head)[n])));
  if (parts.length !== shown.filter((cell) => !isEmpty(cell)).length) return undefined;
  return shown.map((cell) => (isEmpty(cell) ? "" : parts.shift())).join(" | ").replace(/ {2}/g, " ").replace(/[ |]+$/, "").trim();
}
