// Lists, part 1: the value that a column has in one cell or item. A column is a `Column` of flows/parts.py.

const NOT_LIST_TEXT = /^(script|style|noscript|template|svg)$/;
const LIST_TOGGLES = "input[type=checkbox], input[type=radio], [role=checkbox], [role=switch], [role=radio]";
const LIST_DATE = /\d{4}[-/.年]\d|\d[-/.]\d\d?[-/.]\d|\d:\d\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d|\bago$/i;
const MAX_UNIT_LETTERS = 3; // as in "12 kg"

// Thrown where the page does not allow a sure answer. Its message is for the user.
class ListProblem extends Error {}

// Texts are compared without case and spacing, which a snapshot and the page may give differently.
const listKey = (text) => tidy(text).normalize("NFC").toLowerCase().replace(/[\s|]/g, "");
const listKeyWithoutNumbers = (text) => listKey(text).replace(/\d[\d.,]*/g, "0");

function isListed(node) {
  if (node.nodeType !== 1 || api.own.has(node) || NOT_LIST_TEXT.test(node.localName)) return false;
  return node.checkVisibility({ visibilityProperty: true }) || getComputedStyle(node).display === "contents";
}
const listedChildren = (element) => [...childrenOf(element)].filter(isListed);

// The visible elements under `root` in reading order, through shadow roots. Those in `skipped` are not entered.
function listedUnder(root, skipped, found = []) {
  for (const child of childrenOf(root)) {
    if (skipped?.has(child) || !isListed(child)) continue;
    found.push(child);
    listedUnder(child, skipped, found);
  }
  return found;
}

function rawListText(node) {
  if (node.nodeType === 3) return node.data.replace(/\s+/g, " ");
  if (node.localName === "br") return "\n";
  if (!isListed(node)) return "";
  if (node.localName === "select") return [...node.selectedOptions].map((option) => option.label).join(", ");
  if (node.matches("input, textarea")) return node.matches(LIST_TOGGLES) || isMasked(node) ? "" : node.value;
  const style = getComputedStyle(node);
  const isForScreenReaders = style.position === "absolute" && style.overflow === "hidden" && !solid(boxOf(node));
  if (isForScreenReaders) return "";
  const text = [...childrenOf(node)].map(rawListText).join("");
  if (style.display === "inline" || style.display === "contents") return text;
  return style.display.startsWith("inline") ? ` ${text} ` : `\n${text}\n`;
}
const tidyLines = (text) => text.split("\n").map(tidy).filter(Boolean).join("\n");
const listText = (element) => tidyLines(rawListText(element));

function ownListText(element) {
  const texts = [...childrenOf(element)].map((node) => (node.nodeType === 3 ? rawListText(node) : "\n"));
  return tidyLines(texts.join(""));
}

const firstMatching = (scope, selector) => [scope, ...listedUnder(scope)].find((each) => each.matches(selector));

function toggleState(scope) {
  // A styled box hides its input.
  const box = firstMatching(scope, LIST_TOGGLES) ?? scope.querySelector(LIST_TOGGLES);
  if (!box) return "";
  return box.checked || box.getAttribute("aria-checked") === "true" ? "yes" : "no";
}

// What an element without text shows: the name of its icon, or the state of its box.
function wordlessValue(element) {
  const icon = firstMatching(element, "img[alt], [role=img][aria-label]");
  return icon ? givenName(icon) : toggleState(element);
}

function takeValue(element, take) {
  if (take === "href") return firstMatching(element, "a[href]")?.href ?? element.closest("a[href]")?.href ?? "";
  if (take === "checked") return toggleState(element);
  if (take === "own_text") return ownListText(element);
  return listText(element) || wordlessValue(element);
}

function kindOfValue(text) {
  if (/^\S+@\S+\.\w+$/.test(text)) return "email";
  if (LIST_DATE.test(text)) return "date";
  const letters = text.match(/\p{L}/gu) ?? [];
  if (!/\d/.test(text) || letters.length > MAX_UNIT_LETTERS) return "words";
  return /\p{Sc}/u.test(text) ? "price" : "number";
}

function commonestKind(texts) {
  const counts = new Map();
  for (const kind of texts.filter(Boolean).map(kindOfValue)) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a))[0];
}

// Like `element.matches`, but ">" also leads out of a shadow root.
function matchesChain(element, selector) {
  let current = element;
  for (const part of selector.split(" > ").reverse()) {
    if (!current?.matches(part)) return false;
    current = parentOf(current);
  }
  return true;
}

// The text just before an element, such as the term of a definition.
function labelBefore(element) {
  for (let node = element.previousSibling; node; node = node.previousSibling) {
    const text = tidy(rawListText(node));
    if (text) return text;
  }
  return "";
}

function columnMatches(scope, column) {
  if (!column.selector) return [scope];
  const found = listedUnder(scope).filter((each) => matchesChain(each, column.selector));
  return column.label ? found.filter((each) => listKey(labelBefore(each)) === listKey(column.label)) : found;
}

// The element that holds a column's value. A position counts only where the item has all the expected parts.
function columnElement(scope, column) {
  const found = columnMatches(scope, column);
  if (found.length === (column.of ?? 1)) return found[(column.nth ?? 1) - 1];
  if (!found.length) return null;
  const values = found.map((each) => takeValue(each, column.take));
  if (!column.of && new Set(values).size === 1) return found[0];
  const alike = found.filter((each, n) => values[n] && kindOfValue(values[n]) === column.like?.kind);
  if (column.like?.of === 1 && alike.length <= 1) return alike[0] ?? null;
  if (column.like && alike.length === column.like.of) return alike[column.like.nth - 1];
  const item = shorten(tidy(listText(scope)), 80);
  throw new ListProblem(`the item "${item}" has other parts than expected, so its ${column.name} cannot be told from them`);
}

// A row is {element, pieces, cells}. Only a table's row has `cells`, by the key of their header.
function columnValue(row, column) {
  const scope = column.header ? row.cells.get(headerKey(column.header)) : row.element;
  const element = scope && columnElement(scope, column);
  return element ? takeValue(element, column.take) : "";
}

const LIST_HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading], caption, legend";
const OWN_SECTIONS = "aside, nav, section, article, li, table, form, dialog";

// The heading that an element stands under. `known` remembers earlier answers, which keeps a long list quick.
function headingAbove(element, known = new Map()) {
  let heading = "";
  let node = element;
  while (node && !heading) {
    const previous = node.previousElementSibling;
    if (previous && known.has(previous)) {
      heading = known.get(previous);
      break;
    }
    if (previous && isListed(previous)) heading = headingIn(previous, node);
    node = previous ?? parentOf(node);
  }
  known.set(element, heading);
  return heading;
}

function headingIn(element, follower) {
  if (element.matches(LIST_HEADINGS)) return tidy(listText(element));
  const isTwin = element.localName === follower.localName && element.className && element.className === follower.className;
  if (isTwin || element.matches(OWN_SECTIONS)) return "";
  const headings = [...element.querySelectorAll(LIST_HEADINGS)].filter(isListed);
  return headings.length === 1 ? tidy(listText(headings[0])) : "";
}

const isSameHeading = (one, other) => listKeyWithoutNumbers(one) === listKeyWithoutNumbers(other);

function showsHeading(text) {
  return listedUnder(document.documentElement).some((each) => each.matches(LIST_HEADINGS) && isSameHeading(listText(each), text));
}

function commonAncestor(elements) {
  let ancestor = elements[0];
  for (const element of elements) while (!contains(ancestor, element)) ancestor = parentOf(ancestor);
  return ancestor;
}

function ancestorsOf(element, count = Infinity) {
  const found = [];
  for (let each = element; each && found.length < count; each = parentOf(each)) found.push(each);
  return found;
}
