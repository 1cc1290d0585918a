// What a flow needs in order to find an element again: what stands around it, and how plain Playwright could reach it.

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
  const parts = elements.length > 20 ? [] : elements.filter(Boolean).map((each) => [each, tidy(ownPart(each).textContent)]);
  return elements.map((element) => {
    if (!element) return null;
    let row = [], listed = false;
    const tableRow = closest(parentOf(element), (each) => each.matches("tr, [role=row]"));
    for (let holder = parentOf(element); holder && holder !== document.body && shares.get(holder) === 1 && !listed; holder = parentOf(holder)) {
      if (holder.textContent.length > (holder.matches(ROWS) ? 4000 : 800)) break;
      row = rowParts(holder).flatMap((part) => cellsIn(part, element));
      listed = row.length > 0 && (tableRow && shares.get(tableRow) === 1 ? holder === tableRow : isItem(holder));
    }
    const loose = !row.length && shares.get(parentOf(element)) > 1;
    const section = sectionOf(element), own = ownPart(element);
    const names = (each) => (each.matches(HEADINGS) ? tidy(textWithin(each)) : givenName(each)) === section;
    const apart = !!section && [own, ...own.querySelectorAll(`${HEADINGS}, ${SECTIONS}`)].some(names);
    if (!listed && !loose) row = [...new Set([...panelTitle(element, shares), ...row])];
    const common = listed ? [] : row.filter((cell) => parts.some(([twin, text]) => twin !== element && text.includes(cell)));
    return { common, row: loose ? beside(element, elements) : row, listed, loose, section, apart };
  });
};

// The texts of the button that opened the panel around an element, however much the panel holds.
function panelTitle(element, shares) {
  const opener = "summary, [aria-expanded=true]";
  for (let holder = parentOf(element); holder && holder !== document.body && shares.get(holder) === 1; holder = parentOf(holder)) {
    const head = childElementsOf(holder)[0];
    const button = head && !contains(head, element) && head.textContent.length < 200 && (head.matches(opener) ? head : head.querySelector(opener));
    if (button) return childrenOf(button).flatMap((part) => cellsIn(part));
  }
  return [];
}

// With no wrapper to go by, its row is what shares its line, unless a twin does too.
function beside(element, twins) {
  const box = boxOf(element), level = (node) => node !== element && sameRow(box, node.nodeType === 1 ? boxOf(node) : contentBox(node));
  const siblings = childrenOf(parentOf(element)), at = siblings.indexOf(element);
  const neighbours = siblings.slice(Math.max(0, at - 16), at + 16).filter((node) => (node.nodeType === 1 || node.nodeType === 3) && level(node));
  return neighbours.some((node) => twins.some((twin) => twin && contains(node, twin))) ? [] : neighbours.flatMap((node) => cellsIn(node));
}

// ---- Selectors, for where Playwright's own role and name would not lead to the element

const isLasting = (name) => /^[a-z][\w-]{0,39}$/i.test(name ?? "") && !/\d{3}|^(css|sc|jsx|ember)-?|active|selected|hover|focus|open|checked|current/i.test(name);
const everywhere = (css) => [...roots].flatMap((root) => [...root.querySelectorAll(css)]).filter((each) => each.checkVisibility({ visibilityProperty: true }));

function cssOfKind(element) {
  const name = isField(element) && element.getAttribute("name"), classes = [...element.classList].filter(isLasting).slice(0, 3);
  return CSS.escape(element.localName) + (name ? `[name=${JSON.stringify(name)}]` : classes.map((each) => "." + each).join(""));
}

function cssOfOne(element) {
  const alone = (css) => everywhere(css).length === 1, own = cssOfKind(element);
  if (alone(own)) return own;
  if (isLasting(element.id) && alone("#" + element.id)) return "#" + element.id;
  const parent = parentOf(element), host = element.getRootNode().host;
  if (!parent) return own;
  for (let outer = parent; outer && outer.getRootNode() === element.getRootNode(); outer = parentOf(outer)) {
    const within = `${isLasting(outer.id) ? "#" + outer.id : cssOfKind(outer)} ${own}`;
    if (alone(within)) return within;
  }
  let nth = 0;
  for (let each = element; each; each = each.previousElementSibling) nth++;
  const step = `${CSS.escape(element.localName)}:nth-child(${nth})`;
  return `${cssOfOne(element.parentElement ?? host ?? parent)} > ${step}`;
}

// A field that has only a text beside it is the first after that text, or the last before it.
function pathByText(field, label) {
  if (!label || label.includes('"') || field.getRootNode() !== document) return null;
  const kind = field.localName + (field.localName === "input" ? '[not(@type="hidden")]' : "");
  for (const axis of isToggle(field) ? ["preceding", "following"] : ["following"]) {
    const path = `//text()[normalize-space(translate(., ":", ""))="${label}"]/${axis}::${kind}[1]`;
    const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    if (found.snapshotLength === 1 && found.snapshotItem(0) === field) return "xpath=" + path;
  }
  return null;
}

// How text gets in, or an option is chosen, where Playwright's own fill and select_option would not do.
function widgetOf(element, tool) {
  const control = controlOf(element);
  if (tool === "upload_file") return control.type !== "file" && /\bdrop\b/.test(listenersOn(element)) && !PRESS.test(listenersOn(element)) ? "drop" : null;
  if (tool === "select_option") return control.localName === "select" ? null : "list";
  if (tool !== "type_text") return null;
  const field = api.fieldKind(numbers.get(element));
  if (field.kind === "line") return control.readOnly ? "editor" : field.boxes > 1 || /\bkey(down|press|up)\b/.test(listenersOn(control)) ? "keys" : null;
  return { editor: "editor", other: "editor", slider: "slider" }[field.kind] ?? null;
}

// `named` is whether role and label, or the text alone, lead to it and to no more than its `twins`; with 0, only to its address.
api.selectors = (id, label, twins, tool) => {
  const element = elementOf(id);
  if (!element) return null;
  const control = controlOf(element), role = roleOf(control), bare = (text) => tidy(text).toLowerCase().replace(/^[\s:：*]+|[\s:：*]+$/g, "");
  const nameOf = (each) => bare(!role ? each.textContent : givenName(each) || (isField(each) ? each.title || each.getAttribute("placeholder") : tidy(textWithin(each)) || each.title));
  const fits = (each) => (label.endsWith("…") ? nameOf(each).startsWith(bare(label.slice(0, -1))) : nameOf(each) === bare(label));
  const hasRole = /^(button|link|checkbox|radio|switch|tab|menuitem\w*|option|treeitem|row|img)$/.test(role) ? true : !!role && role !== "listitem" && (!!givenName(control) || isField(control));
  const natural = control === element && !closest(control, (each) => each.ariaHidden === "true") && !/^(summary|h\d|label)$/.test(control.localName) &&
    (role ? hasRole && (control.hasAttribute("role") || !(isEditable(control) || control.list)) : !!label);
  const near = (each) => each.textContent.length < 2 * element.textContent.length + 40 && (isField(control) || each.textContent.includes(element.textContent.trim().slice(0, 20)));
  const rivals = () => [...roots].flatMap((root) => [...root.querySelectorAll(role ? `${CSS.escape(control.localName)}, [role=${CSS.escape(role)}]` : "body *, :host *")])
    .filter((each) => near(each) && (role ? roleOf(each) === role : !childrenOf(each).some((child) => child.nodeType === 1 && fits(child))) && each.checkVisibility({ visibilityProperty: true }) && fits(each));
  const closed = !!closest(element, (each) => each.getRootNode().mode === "closed"), findable = natural && fits(control);
  const widget = widgetOf(element, tool), alike = findable ? rivals() : [];
  const named = findable && (twins ? alike.length <= twins : alike.every((each) => each.href === control.href));
  return { named, findable, closed, widget, kind: cssOfKind(element), one: (isField(element) && pathByText(element, label)) || cssOfOne(element) };
};
