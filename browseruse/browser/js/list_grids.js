// Lists, part 2: tables and grids, whose columns have headers.
// A grid is {root, headers, rows}, a header is {name, key, element}, and a row is {element, pieces, cells}.

const GRID_ROW = "tr, [role=row]";
const GRID_OWNER = "table, [role=grid], [role=table], [role=treegrid]";
const GRID_CELL = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
const COLUMN_ATTRIBUTES = ["aria-colindex", "col-id", "data-field"];
const TOTAL_WORDS = /^((grand|sub|page)[ -]?)?(totals?|sum|summe|gesamt|totale|totaal|итого|合计|总计|小计|合計|總計)\s*(\(.*\))?[:：]?$/i;
const EDGE_PIXELS = 4; // edges that are this close are in line
const MAX_LEVELS_TO_ROWS = 4; // from a header up to the element that also holds its rows
const MAX_HEADER_LENGTH = 60;

// A header is known by its words, without the arrow that shows the order.
const headerKey = (name) => listKey(name).replace(/[▲▼△▽▴▾↑↓↕⇅⬆⬇:：*]/g, "");
const widthShared = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left);
const isBold = (element) => [element, ...listedUnder(element)].some((each) => getComputedStyle(each).fontWeight >= 600);

function cellsOfRow(row) {
  const cells = [];
  for (const child of listedChildren(row)) {
    if (child.matches(GRID_CELL)) cells.push(child);
    else if (!child.matches(GRID_OWNER)) cells.push(...cellsOfRow(child));
  }
  return cells;
}

// For each row of a table, the cell at each position. A cell that spans rows is in each of them.
function tableMatrix(rows) {
  const matrix = rows.map(() => []);
  rows.forEach((row, y) => {
    let x = 0;
    for (const cell of cellsOfRow(row)) {
      while (matrix[y][x]) x++;
      const width = cell.colSpan ?? 1;
      const height = cell.rowSpan === 0 ? rows.length : (cell.rowSpan ?? 1);
      for (let below = y; below < y + height && rows[below]?.parentNode === row.parentNode; below++) {
        for (let n = 0; n < width; n++) matrix[below][x + n] = cell;
      }
      x += width;
    }
  });
  return matrix;
}

// Name each column from its header cells, top one first. Where names repeat, the upper cell or a number is added.
function namedHeaders(columns) {
  const texts = columns.map((cells) => [...new Set(cells)].map((cell) => listText(cell).split("\n")[0]).filter(Boolean));
  const headers = [];
  texts.forEach((own, n) => {
    let name = own.at(-1) ?? `(column ${n + 1})`;
    if (own.length > 1 && texts.some((other) => other !== own && other.at(-1) === name)) name = own.join(" / ");
    const stem = name;
    for (let count = 2; headers.some((each) => each.key === headerKey(name)); count++) name = `${stem} (${count})`;
    headers.push({ name, key: headerKey(name), element: columns[n].at(-1) });
  });
  return headers;
}

function headersOfRows(rows) {
  if (rows[0].localName === "tr") {
    const matrix = tableMatrix(rows);
    const width = Math.max(...matrix.map((line) => line.length));
    return namedHeaders(Array.from({ length: width }, (_, x) => matrix.map((line) => line[x]).filter(Boolean)));
  }
  const cells = rows.flatMap(cellsOfRow);
  const isAbove = (upper, lower) => boxOf(upper).bottom <= boxOf(lower).top + 1 && widthShared(boxOf(upper), boxOf(lower)) > EDGE_PIXELS;
  const named = cells.filter((cell) => listText(cell) || !cells.some((other) => isAbove(other, cell)));
  const lowest = named.filter((cell) => !named.some((other) => isAbove(cell, other)));
  return namedHeaders(lowest.map((cell) => [...named.filter((other) => isAbove(other, cell)), cell]));
}

// The header of a cell that is in no <table>: by an attribute that both have, or else by where they lie.
function headerAboveCell(cell, headers) {
  for (const name of COLUMN_ATTRIBUTES) {
    const header = cell.hasAttribute(name) && headers.find((each) => each.element.getAttribute(name) === cell.getAttribute(name));
    if (header) return header;
  }
  const box = boxOf(cell);
  const misfit = (header) => Math.abs(boxOf(header.element).left - box.left);
  const above = headers.filter((header) => widthShared(boxOf(header.element), box) > 0);
  return above.sort((a, b) => misfit(a) - misfit(b))[0];
}

function rowOfCells(element, cells, headers) {
  const byHeader = new Map();
  cells.forEach((cell, n) => {
    const header = headerAboveCell(cell, headers) ?? (cells.length === headers.length ? headers[n] : null);
    if (header && !byHeader.has(header.key)) byHeader.set(header.key, cell);
  });
  return { element, pieces: [element], cells: byHeader };
}

function rowsOfTable(elements, headers) {
  if (elements[0]?.localName !== "tr") return elements.map((row) => rowOfCells(row, cellsOfRow(row), headers));
  return tableMatrix(elements).map((line, y) => {
    const cells = new Map();
    headers.forEach((header, x) => {
      if (line[x] && line[x] !== line[x - 1]) cells.set(header.key, line[x]);
    });
    return { element: elements[y], pieces: [elements[y]], cells };
  });
}

// Pinned columns are rows of their own, at the same height as the rest.
function joinPinnedRows(rows) {
  if (rows.every((row) => row.element.parentNode === rows[0].element.parentNode)) return rows;
  const byTop = new Map();
  for (const row of rows) {
    const top = Math.round(boxOf(row.cells.values().next().value ?? row.element).top);
    const first = byTop.get(top) ?? byTop.get(top - 1) ?? byTop.get(top + 1);
    if (!first) {
      byTop.set(top, row);
      continue;
    }
    first.pieces.push(...row.pieces);
    for (const [key, cell] of row.cells) {
      if (!first.cells.has(key) || !listText(first.cells.get(key))) first.cells.set(key, cell);
    }
  }
  return [...byTop.values()];
}

function isHeaderRow(row) {
  if (row.parentElement?.localName === "thead") return true;
  const cells = cellsOfRow(row);
  const isHeader = (cell) => cell.matches("th:not([scope=row]), [role=columnheader]");
  return cells.some(isHeader) && cells.every((cell) => isHeader(cell) || !listText(cell));
}

// Whether a row of ordinary cells serves as the header. `wanted` has the keys of the headers, if they are known.
function readsAsHeader(cells, cellsBelow, wanted) {
  const texts = cells.map(listText);
  if (wanted) return wanted.every((key) => key.startsWith("(column") || texts.some((text) => headerKey(text) === key));
  if (!cellsBelow?.length || texts.filter(Boolean).length < 2) return false;
  if (texts.some((text) => text.length > MAX_HEADER_LENGTH || /\d/.test(text))) return false;
  const isNamedSo = ancestorsOf(cells[0], 3).some((each) => !contains(each, cellsBelow[0]) && /head|hdr/i.test(each.className));
  const standsOut = cells.filter(listText).every(isBold) && !cellsBelow.every(isBold);
  const isAboveNumbers = texts.every(Boolean) && cellsBelow.some((cell) => kindOfValue(listText(cell)) !== "words");
  return isNamedSo || standsOut || (isAboveNumbers && cells.length === cellsBelow.length && !cells.some((cell) => firstMatching(cell, "a[href]")));
}

// The header of pinned columns may follow other rows in the document, and still lie above them.
const isAboveBody = (row, { body }) => !body.length || (row.localName !== "tr" && boxOf(row).top < boxOf(body[0]).top);

// The rows of each <table> or ARIA grid, as {owner, head, body}.
function tableSections(elements, wanted) {
  const sections = new Map();
  for (const row of elements.filter((each) => each.matches(GRID_ROW))) {
    const owner = closest(row, (each) => each.matches(GRID_OWNER)) ?? parentOf(row);
    if (!sections.has(owner)) sections.set(owner, { owner, head: [], body: [] });
    const section = sections.get(owner);
    if (!isHeaderRow(row)) section.body.push(row);
    else if (isAboveBody(row, section) && cellsOfRow(row).some((cell) => solid(boxOf(cell)))) section.head.push(row);
  }
  for (const { head, body } of sections.values()) {
    if (head.length > 1 && cellsOfRow(head.at(-1)).length === 1 && head.at(-1).localName === "tr") head.pop(); // a group's title
    if (!head.length && body.length && readsAsHeader(cellsOfRow(body[0]), body[1] && cellsOfRow(body[1]), wanted)) head.push(body.shift());
  }
  return [...sections.values()];
}

function markedGrids(elements, wanted) {
  const sections = tableSections(elements, wanted);
  const grids = [];
  for (const { owner, head, body } of sections.filter((each) => each.head.length)) {
    const box = boxOf(owner);
    // A header that stays in view is often a table of its own, above one without a header.
    const near = ancestorsOf(owner, MAX_LEVELS_TO_ROWS).at(-1);
    const next = sections[sections.findIndex((each) => each.owner === owner) + 1];
    const isSplit = !body.length && next && !next.head.length && contains(near, next.owner) && Math.abs(boxOf(next.owner).left - box.left) <= EDGE_PIXELS;
    const headers = headersOfRows(head);
    const rows = rowsOfTable(isSplit ? next.body : body, headers);
    const root = isSplit ? commonAncestor([owner, next.owner]) : owner;
    const beside = grids.find((grid) => Math.abs(grid.box.top - box.top) <= 1 && widthShared(grid.box, box) >= -EDGE_PIXELS);
    if (!beside) {
      grids.push({ root, box, headers, rows });
      continue;
    }
    beside.root = commonAncestor([beside.root, root]);
    beside.box = join(beside.box, box);
    beside.headers = beside.headers.concat(headers);
    beside.rows = beside.rows.concat(rows);
  }
  return grids.map((grid) => ({ ...grid, rows: joinPinnedRows(grid.rows) }));
}

// ---- Grids of plain elements, which only their layout makes into rows and columns

function childLines(element, skipped) {
  const lines = [];
  let last = null;
  for (const child of childrenOf(element)) {
    if (skipped?.has(child) || !isListed(child)) continue;
    const box = boxOf(child);
    if (last && box.left >= last.right - 1 && box.top <= last.bottom && box.left > last.left) lines.at(-1).push(child);
    else lines.push([child]);
    last = box;
  }
  return lines;
}

// The cells of an element that is one line of them, within any wrappers.
function cellsInLine(element) {
  const lines = childLines(element);
  if (lines.length !== 1) return [];
  return lines[0].length === 1 ? cellsInLine(lines[0][0]) : lines[0];
}

function linesUp(cells, headers) {
  const isUnder = (cell, { element }) => ["left", "right"].some((side) => Math.abs(boxOf(cell)[side] - boxOf(element)[side]) <= EDGE_PIXELS);
  const matched = headers.filter((header) => cells.some((cell) => isUnder(cell, header)));
  return cells.length > 1 && matched.length > headers.length / 2;
}

// The rows among these siblings and within them. One that lacks cells is known by the class of the others.
function rowsInLine(elements, headers, skipped) {
  const fitting = new Set(elements.filter((each) => linesUp(cellsInLine(each), headers)));
  const [model] = fitting;
  return elements.flatMap((element) => {
    if (fitting.has(element)) return [rowOfCells(element, cellsInLine(element), headers)];
    if (model?.className && element.className === model.className) return [rowOfCells(element, listedChildren(element), headers)];
    return model ? [] : rowsInLine(childLines(element, skipped).flat(), headers, skipped);
  });
}

function gridBelow(holder, lines, skipped) {
  const headers = namedHeaders(lines[0].map((cell) => [cell]));
  if (lines.length > 1) {
    // A CSS grid may hold all its cells directly.
    const rows = lines.slice(1).filter((cells) => linesUp(cells, headers));
    return { root: holder, headers, rows: rows.map((cells) => ({ ...rowOfCells(cells[0], cells, headers), pieces: cells })) };
  }
  for (const level of ancestorsOf(holder, MAX_LEVELS_TO_ROWS)) {
    const following = [];
    for (let each = level.nextElementSibling; each && !each.matches(LIST_HEADINGS); each = each.nextElementSibling) {
      if (!skipped?.has(each) && isListed(each)) following.push(each);
    }
    const rows = rowsInLine(following, headers, skipped);
    if (rows.length) return { root: parentOf(level), headers, rows: joinPinnedRows(rows) };
    if (following.length) break;
  }
  return { root: parentOf(holder), headers, rows: [] };
}

function plainGrids(elements, wanted, skipped) {
  const grids = [];
  const taken = new Set();
  for (const holder of elements) {
    if (childElementsOf(holder).length < 2 || holder.matches(GRID_ROW) || closest(holder, (each) => taken.has(each))) continue;
    const lines = childLines(holder, skipped);
    if (!(lines[0]?.length > 1) || lines[0].some((cell) => cell.textContent.trim().length > MAX_HEADER_LENGTH)) continue;
    if (wanted ? !readsAsHeader(lines[0], null, wanted) : lines[0].some((cell) => /\d/.test(cell.textContent))) continue;
    const grid = gridBelow(holder, lines, skipped);
    if (!wanted && !readsAsHeader(lines[0], [...(grid.rows[0]?.cells.values() ?? [])], null)) continue;
    grids.push(grid);
    for (const row of grid.rows) taken.add(row.element);
  }
  return grids;
}

// ---- Rows that are no items

function sumsUp(row, others) {
  const amount = (cell) => Number((cell ? listText(cell) : "").replace(/[^\d-]/g, ""));
  return [...row.cells].some(([key, cell]) => amount(cell) && amount(cell) === others.reduce((sum, other) => sum + amount(other.cells.get(key)), 0));
}

// A total is known by its place or its looks as well as its word, since a customer may be called Total.
function isSummaryRow(row, grid) {
  if (row.element.parentElement?.localName === "tfoot") return true;
  const cells = [...row.cells.values()];
  const first = cells.find((cell) => cell.textContent.trim());
  if (!first || !TOTAL_WORDS.test(first.textContent.trim())) return false;
  const filled = cells.filter(listText);
  const isMarked = /total|sum|foot/i.test(row.element.className) || filled.every(isBold);
  return isMarked || filled.length < grid.headers.length - 1 || sumsUp(row, grid.rows.filter((other) => other !== row));
}

// One cell across the table is a group's title, an item's details or "No results".
function isBannerRow(row, grid) {
  if (row.cells.size !== 1 || grid.headers.length === 1) return row.cells.size === 0;
  const [cell] = row.cells.values();
  return cell.colSpan > 1 || boxOf(cell).width > boxOf(grid.headers[0].element).width + boxOf(grid.headers[1].element).width / 2;
}

// The grids under `root`: all of them, or those that have the `wanted` headers.
function gridsUnder(root, wanted, skipped) {
  const elements = [root, ...listedUnder(root, skipped)];
  const fits = (grid) => !wanted || wanted.every((key) => grid.headers.some((header) => header.key === key));
  let grids = markedGrids(elements, wanted).filter(fits);
  if (!wanted || !grids.length) grids = grids.concat(plainGrids(elements, wanted, skipped).filter(fits));
  return grids.map((grid) => {
    const totals = new Set(grid.rows.filter((row) => !isBannerRow(row, grid) && isSummaryRow(row, grid)));
    const rows = grid.rows.filter((row) => !isBannerRow(row, grid) && !totals.has(row));
    return { ...grid, rows, totals: [...totals].filter((row) => row.element.parentElement?.localName !== "tfoot") };
  });
}

const sectionOfGrid = (grid) => headingAbove(closest(grid.headers[0].element, (each) => each.matches("thead, tbody")) ?? parentOf(grid.headers[0].element));

// The one grid that a `read_list` step means, or null.
function findGrid(step, root, skipped) {
  const wanted = step.columns.map((column) => headerKey(column.header));
  let grids = gridsUnder(root, wanted, skipped);
  if (step.section && !skipped) {
    const inSection = grids.filter((grid) => isSameHeading(sectionOfGrid(grid), step.section));
    if (inSection.length || showsHeading(step.section)) grids = inSection;
  }
  if (grids.some((grid) => grid.rows.length)) grids = grids.filter((grid) => grid.rows.length); // a floating copy of the header
  if (grids.length > 1 && grids[0].rows.length) throw new ListProblem(`${grids.length} tables have these headers: give the step a \`section\`, the heading above the right one`);
  return grids[0] ?? null;
}

// Says which header has gone, if a table has some of the others.
function missingHeaders(step) {
  for (const grid of gridsUnder(document.documentElement, null)) {
    const missing = step.columns.filter((column) => !grid.headers.some((header) => header.key === headerKey(column.header)));
    if (!missing.length || missing.length === step.columns.length) continue;
    const names = grid.headers.map((header) => `"${header.name}"`).join(", ");
    return `the table has no column "${missing[0].header}"; it has ${names}`;
  }
  return "";
}
