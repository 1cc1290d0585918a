// What a flow needs to know of a control beyond its label: its group, its column, and whether it is in a list.

const CONTROL_GROUPS = "fieldset, [role=group], [role=radiogroup]";
const TABLE_CELLS = "td, th, [role=gridcell], [role=cell], [role=rowheader], [role=columnheader]";
const TABLE_ROWS = "tr, [role=row]";
const WHOLE_TABLES = "table, [role=grid], [role=treegrid], [role=table]";
const ANY_CONTROL = "input:not([type=hidden]), select, textarea, [role=checkbox], [role=radio], [role=switch]";
const MAX_TITLE_LENGTH = 120;
const MAX_COMPARED_CONTROLS = 500;
const MAX_LEVELS_TO_GROUP = 6;
const MAX_LEVELS_TO_TITLE = 3;

// Many controls share a table, which is searched only once for all of them.
const matchesByHolder = new Map();
function matchesIn(holder, selector) {
  if (!matchesByHolder.size) queueMicrotask(() => matchesByHolder.clear());
  if (!matchesByHolder.has(holder)) matchesByHolder.set(holder, {});
  const matches = matchesByHolder.get(holder);
  matches[selector] ??= [...holder.querySelectorAll(selector)];
  return matches[selector];
}

// The name that the author gave to the fieldset or group around a control.
function declaredGroupName(control) {
  const nameOf = (group) => givenName(group) || tidy(group.querySelector(":scope > legend")?.textContent);
  const group = closest(parentOf(control), (each) => each.matches(CONTROL_GROUPS) && nameOf(each));
  return group ? nameOf(group) : "";
}

// The smallest part of the page that holds this control and another like it, unless it holds other kinds too.
function holderOfSiblings(control) {
  let holder = parentOf(control);
  for (let level = 0; holder && level < MAX_LEVELS_TO_GROUP; level++) {
    const all = matchesIn(holder, ANY_CONTROL).slice(0, MAX_COMPARED_CONTROLS);
    const controls = all.filter((each) => each.ariaHidden !== "true");
    if (controls.some((each) => roleOf(each) !== roleOf(control))) return null;
    if (controls.length > 1) return holder;
    holder = parentOf(holder);
  }
  return null;
}

// The text that stands at the start of such a part, or just before it.
function titleOfSiblings(control) {
  let holder = holderOfSiblings(control);
  if (!holder) return "";
  const textOf = (node) => {
    const isOrHasControl = node?.nodeType === 1 && (node.matches(ANY_CONTROL) || node.querySelector(ANY_CONTROL));
    const text = node && !isOrHasControl && !node.control ? tidy(node.textContent) : "";
    return text.length <= MAX_TITLE_LENGTH ? text : "";
  };
  const isBlank = (node) => node.nodeType !== 1 && !tidy(node.textContent);
  let firstPart = firstChildOf(shadowOf(holder) ?? holder);
  while (firstPart && isBlank(firstPart)) firstPart = firstPart.nextSibling;
  if (holder.localName === "slot") firstPart = childrenOf(holder).find((node) => !isBlank(node));
  const title = textOf(firstPart);
  for (let level = 0; !title && holder && level < MAX_LEVELS_TO_TITLE; level++) {
    if (holder.previousElementSibling) return textOf(holder.previousElementSibling);
    holder = parentOf(holder);
  }
  return title;
}

// The text of the smallest part of the page that holds some and this control, unless it holds another control too.
function captionOf(control) {
  for (const holder of ancestorsOf(control, MAX_LEVELS_TO_GROUP).slice(1)) {
    const others = [...holder.querySelectorAll(ANY_CONTROL)].filter((each) => !contains(each, control) && !contains(control, each));
    const text = tidy(holder.innerText);
    if (others.length || holder.matches(ROWS) || text.length > MAX_TITLE_LENGTH) return "";
    if (text) return text;
  }
  return "";
}

// The name attribute that a box shares with others.
function sharedName(control) {
  if (!isToggle(control) || !control.name) return "";
  const namesakes = matchesIn(control.getRootNode(), `input[name="${CSS.escape(control.name)}"]`);
  return namesakes.length > 1 ? control.name : "";
}

// The position of a cell in its row, counted from 1.
function columnNumberOf(cell) {
  if (cell.ariaColIndex) return Number(cell.ariaColIndex);
  const row = closest(cell, (each) => each.matches(TABLE_ROWS));
  let position = 1;
  for (const other of row?.querySelectorAll(TABLE_CELLS) ?? []) {
    if (other === cell) return position;
    if (other.closest(TABLE_ROWS) === row) position += other.colSpan ?? 1;
  }
  return 0;
}

// A table whose body scrolls may keep its header in a table of its own, just before the boxes that it scrolls in.
function detachedHeadersOf(table) {
  let box = table.parentElement;
  for (let level = 0; box && level < MAX_LEVELS_TO_GROUP; level++) {
    const before = box.previousElementSibling;
    if (before) return level && before.querySelector("tbody td") ? [] : [...before.querySelectorAll("thead th")];
    box = box.parentElement;
  }
  return [];
}

// The header above a cell. Where headers come in several rows, it is the lowest one that has words.
function headerAbove(cell) {
  const table = closest(cell, (each) => each.matches(WHOLE_TABLES));
  const position = columnNumberOf(cell);
  if (!table || !position) return "";
  const isHeader = (each) => each.role === "columnheader" || !each.closest(TABLE_ROWS)?.querySelector("td");
  let headers = matchesIn(table, "th, [role=columnheader]").filter(isHeader);
  if (!headers.length) headers = detachedHeadersOf(table);
  const headerRows = new Set(headers.map((each) => each.closest(TABLE_ROWS)));
  const hasMergedRows = headerRows.size > 1 && headers.some((each) => each.rowSpan > 1);
  if (hasMergedRows && !cell.ariaColIndex) return ""; // counting cells would give the wrong column
  const above = headers.filter((each) => columnNumberOf(each) === position && each !== cell);
  const titled = above.filter((each) => !each.querySelector("input:not([type=checkbox])") && tidy(each.innerText));
  return tidy(titled.at(-1)?.innerText);
}

// The numbers that stand in elements of their own within a control, as badges do.
function badgesIn(element) {
  const texts = [...element.querySelectorAll("*")].slice(0, 30).map((each) => tidy(each.textContent));
  return texts.filter((text) => /^\d{1,3}(?:[.,]\d)?[k+]?$/i.test(text));
}

function controlFactsOf(element) {
  const control = controlOf(element);
  const cell = closest(element, (each) => each.matches(TABLE_CELLS));
  const item = closest(element, (each) => each.matches(ROWS));
  const isChoice = /^(checkbox|radio|switch)$/.test(roleOf(control));
  const title = isChoice ? titleOfSiblings(control) : "";
  const declared = declaredGroupName(control);
  const isSwitch = /^(checkbox|switch)$/.test(roleOf(control));
  const caption = isSwitch && !givenName(control) ? captionOf(control) : "";
  const isHeaderRow = !!cell && !!item && !item.querySelector("td, [role=gridcell], [role=cell]");
  return {
    group: declared || sharedName(control) || title,
    names: [control.getAttribute("name"), control.getAttribute("id"), declared, title, caption].filter(Boolean),
    placeholder: control.getAttribute("placeholder") ?? "",
    is_toggle: /^(checkbox|switch|menuitemcheckbox)$/.test(roleOf(control)) || control.hasAttribute("aria-pressed"),
    is_multiple: control.multiple === true || control.ariaMultiSelectable === "true",
    column: cell ? headerAbove(cell) : "",
    is_cell: !!cell && (cell === element || (!roleOf(control) && tidy(cell.innerText) === tidy(element.innerText))),
    in_list: !!item && !isHeaderRow && !closest(item, (each) => each.matches("nav, [role=navigation], [role=menu]")),
    badges: badgesIn(element),
  };
}

api.controlFacts = (ids) => ids.map(elementOf).map((element) => element && controlFactsOf(element));

// Scroll the box around some rows, to its top or down by most of its height. Tells whether it moved.
let scrolledRows = null;
api.scrollRows = (ids, direction) => {
  if (direction === "top") {
    const boxes = ids.map(elementOf).map((element) => closest(element, (each) => scrollsUpAndDown(each)));
    scrolledRows = boxes.findLast(Boolean) ?? null;
  }
  if (!scrolledRows?.isConnected) return ids.map(() => null);
  const from = scrolledRows.scrollTop;
  const top = direction === "top" ? 0 : from + scrolledRows.clientHeight * 0.8;
  scrolledRows.scrollTo({ top, behavior: "instant" });
  const moved = scrolledRows.scrollTop !== from;
  return nextFrame()
    .then(nextFrame)
    .then(() => ids.map(() => moved));
};

function scrollsUpAndDown(element) {
  return scrolls(element) && element.scrollHeight > element.clientHeight + 2;
}

// For each element, the cells of its table row, each as its header and its text.
api.rowColumns = (ids) => ids.map(elementOf).map((element) => {
  const row = element && closest(element, (each) => each.matches(TABLE_ROWS));
  const cells = row ? rowParts(row).flatMap((part) => [...part.querySelectorAll(TABLE_CELLS)]) : [];
  return cells.map((cell) => [headerAbove(cell), cellsIn(cell).join(" ")]);
});
