// What a flow needs in order to find an element again: what stands around it.

const MAX_ROW_LENGTH = 4000; // of the text of a table row or a list item
const MAX_CARD_LENGTH = 800; // and of any other part of the page that counts as a row

// The texts in an element, one for each block or link, however they are wrapped.
function cellsIn(holder, skip) {
  const cells = [""];
  (function collect(node) {
    if (node.nodeType === 3) return void (cells[cells.length - 1] += node.data);
    if (node.nodeType !== 1 || cells.length > 60 || UNSEEN.has(node.localName)) return;
    const style = getComputedStyle(node), apart = style.display !== "inline" || isControl(node) || node.localName === "br" || !runsOn(node);
    if (style.display === "none") return;
    if (apart) cells.push("");
    if (node !== skip && !isField(node) && !/^(button)$/.test(roleOf(node))) childrenOf(node).forEach(collect);
    if (apart) cells.push("");
  })(holder);
  return cells.map((cell) => shorten(tidy(cell), LABEL_LENGTH)).filter(Boolean);
}
const runsOn = (inline) => [inline.previousSibling, inline.nextSibling].some((node) => node?.nodeType === 3 && node.data.trim());

const kindOf = (element) => element.localName + " " + (element.classList[0] ?? "");
const isItem = (element) => element.matches(ROWS) ||
  (!!element.classList[0] && [element.previousElementSibling, element.nextElementSibling].some((each) => each && kindOf(each) === kindOf(element) && each.childElementCount > 1));

// For each of some twins: the cells of its row, which is the list item around it, or else the most that it has to itself.
api.surroundings = (ids) => {
  const elements = ids.map(elementOf), shares = new Map();
  for (let each of elements) for (; each; each = parentOf(each)) shares.set(each, (shares.get(each) ?? 0) + 1);
  const ownPart = (element) => closest(element, (each) => shares.get(parentOf(each)) !== 1);
  const parts = elements.length > 20 || elements.length < 2 ? [] : elements.filter(Boolean).map((each) => [each, tidy(ownPart(each).textContent)]);
  return elements.map((element) => {
    if (!element) return null;
    let row = [], listed = false;
    const tableRow = closest(parentOf(element), (each) => each.matches("tr, [role=row]"));
    for (let holder = parentOf(element); holder && holder !== document.body && shares.get(holder) === 1 && !listed; holder = parentOf(holder)) {
      if (holder.textContent.length > (holder.matches(ROWS) ? MAX_ROW_LENGTH : MAX_CARD_LENGTH)) break;
      row = rowParts(holder).flatMap((part) => cellsIn(part, element));
      listed = row.length > 0 && (tableRow && shares.get(tableRow) === 1 ? holder === tableRow : isItem(holder));
    }
    const loose = !row.length && shares.get(parentOf(element)) > 1;
    const section = sectionOf(element);
    if (!listed && !loose) row = [...new Set([...panelTitle(element, shares), ...row])];
    const common = listed ? [] : row.filter((cell) => parts.some(([twin, text]) => twin !== element && text.includes(cell)));
    return { common, row: loose ? beside(element, elements) : row, listed, loose, section };
  });
};

// The texts of the button that opened the panel around an element, however much the panel holds.
function panelTitle(element, shares) {
  for (let holder = parentOf(element); holder && holder !== document.body && shares.get(holder) === 1; holder = parentOf(holder)) {
    const button = !contains(childElementsOf(holder)[0], element) && panelOpenerOf(holder);
    if (button) return childrenOf(button).flatMap((part) => cellsIn(part));
  }
  return [];
}

// The button at the head of an open panel, if `holder` is one.
function panelOpenerOf(holder) {
  const opener = "summary, [aria-expanded=true]";
  const head = childElementsOf(holder)[0];
  return head && head.textContent.length < 200 && (head.matches(opener) ? head : head.querySelector(opener));
}

// With no wrapper to go by, its row is what shares its line, unless a twin does too.
function beside(element, twins) {
  const box = boxOf(element), level = (node) => node !== element && sameRow(box, node.nodeType === 1 ? boxOf(node) : contentBox(node));
  const siblings = childrenOf(parentOf(element)), at = siblings.indexOf(element);
  const neighbours = siblings.slice(Math.max(0, at - 16), at + 16).filter((node) => (node.nodeType === 1 || node.nodeType === 3) && level(node));
  return neighbours.some((node) => twins.some((twin) => twin && contains(node, twin))) ? [] : neighbours.flatMap((node) => cellsIn(node));
}
