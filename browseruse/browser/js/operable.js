// What a person could operate, and whether something lies over it.

const CONTROL_ROLES = new Set(["button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio",
  "option", "treeitem", "combobox", "textbox", "searchbox", "slider", "spinbutton"]);
const PRESS = /\b(click|dblclick|contextmenu|(mouse|pointer)(down|up))\b/;
const HOVER = /\b(mouse|pointer)(enter|over)\b/;
const DRAG_CURSOR = /^(grab|grabbing|move|all-scroll|.*-resize)$/;
// These listen on behalf of what they hold, or for a click that dismisses them.
const HOLDERS = /^(dialog|alertdialog|form|main|nav|navigation|region|tabpanel|tablist|toolbar|menubar)$/;
const LISTS = new Set(["ul", "ol", "menu", "table", "tbody"]);

function isControl(element) {
  switch (element.localName) {
    case "button": case "summary": case "input": return true;
    case "a": if (element.hasAttribute("href")) return true; break;
    case "video": case "audio": return element.controls;
  }
  return CONTROL_ROLES.has(element.getAttribute("role"));
}

function listenersOn(element) {
  const types = probe("listeners", element) || (element.onclick || element.hasAttribute("onclick") ? "click " : "");
  return types.split(" ").length > 24 ? "" : types; // a framework's root listens to everything
}

// Why an ordinary element seems operable: "pointer", "drag", "drop", "listener", "hover", "focus", or not at all.
function hintOf(element, style, context) {
  if (element === document.body || element === document.documentElement) return "";
  const cursor = style.cursor, ownCursor = cursor !== context.cursor, listeners = listenersOn(element);
  if (!firstChildOf(element) && element.parentElement?.role === "row" && boxOf(element).width < 10) return ""; // a cell's edge
  if (element.getAttribute("draggable") === "true" || (ownCursor && DRAG_CURSOR.test(cursor))) return "drag";
  if (/\b(drop|dragover)\b/.test(listeners)) return PRESS.test(listeners) ? "drop listener" : "drop";
  if (style.pointerEvents === "none" || (cursor !== "pointer" && isBystander(element))) return "";
  if (HOLDERS.test(element.getAttribute("role") ?? element.localName) && element.querySelector("a, button, input, [role]")) return "";
  if (cursor === "pointer" && (ownCursor || element.hasAttribute("title") || element.hasAttribute("aria-label"))) return "pointer";
  if (PRESS.test(listeners) || element.localName === "canvas") return "listener";
  if (context.delegated) return context.delegated;
  if (isQuietTarget(element, style)) return "pointer";
  if (isDropPlace(element, style)) return "drop";
  if (HOVER.test(listeners) || opensOnHover(element)) return "hover";
  return element.hasAttribute("tabindex") && (element.tabIndex >= 0 || element.matches("[role=gridcell], table[role=grid] td")) ? "focus" : "";
}

// These listen or take the focus, but not for their own sake: panels, messages, a widget's label.
function isBystander(element) {
  if (element.localName === "span" && element.querySelector(":scope > span[role=spinbutton]")) return true; // a part of a date
  if (element.localName === "label") return !!(element.id || element.htmlFor);
  return /^(tabpanel|toolbar|group|tooltip|alert|status)$/.test(element.getAttribute("role"));
}

// Where a drag by the pointer may end, nothing listens. Its name tells, or its outline on a page with things to
// drag, or it is the empty twin of a list to drag from.
const DRAGGED = "[aria-roledescription=draggable], [aria-roledescription=sortable], [class*=draggable]:not([role=dialog])";
let hasDragged = null; // found out at most once in a walk
function isDropPlace(element, style) {
  if (style.borderLeftStyle !== "none" && element.offsetHeight >= 48 && (hasDragged ??= queryAll(document, DRAGGED).length > 0) && !element.closest(DRAGGED)) return true;
  const names = element.getAttribute("class") ?? "";
  if (/drop[_-]?(zone|area|target|pable)(\s|$)/i.test(`${names} ${element.id}`)) return true;
  if (!(names || element.localName === "ul") || childElementsOf(element).length || element.textContent.trim() || boxOf(element).height < 16) return false;
  const twins = names ? document.getElementsByClassName(names) : document.getElementsByTagName("ul");
  for (let n = 0; n < 8 && twins[n]; n++)
    if (twins[n].firstElementChild && DRAG_CURSOR.test(getComputedStyle(twins[n].firstElementChild).cursor)) return true;
  return false;
}

// One listener or cursor often serves a whole list. Then its items are what a person operates.
function delegates(element, hint) {
  if (!/listener|pointer/.test(hint)) return false;
  if (LISTS.has(element.localName)) return true;
  if (/^(svg|g)$/.test(element.localName) && hint !== "pointer" && holdsShapes(element)) return true;
  if (element.localName === "tr" && isRowOfSlots(element)) return true;
  const items = [...childElementsOf(element)], kind = (item) => `${item.localName} ${item.classList[0] ?? ""}`;
  if (element.localName === "tr") return items.length > 2 && items.every((cell) => cell.textContent.trim().length <= 2);
  if (items.length < (hint === "pointer" ? 3 : 2) || childrenOf(element).some((node) => node.nodeType === 3 && node.data.trim())) return false;
  return items.every((item) => kind(item) === kind(items[0])) && (hint !== "pointer" || !!items[0].classList[0]);
}

// ---- What the style sheets give away: what opens on :hover, and what is fixed to the viewport.

let sheets = { key: "", hover: [], fixed: [] };
function readSheets() {
  const all = [...document.styleSheets], rulesOf = (sheet) => {
    try { return sheet.cssRules; } catch { return []; } // another origin's
  };
  const key = all.map((sheet) => rulesOf(sheet).length).join();
  if (key === sheets.key) return sheets;
  sheets = { key, hover: [], fixed: [] };
  const hands = [];
  (function scan(list) {
    for (const holder of list) for (const rule of rulesOf(holder)) {
      if (!rule.selectorText) {
        if (rule.styleSheet || rule.cssRules) scan([rule.styleSheet ?? rule]);
        continue;
      }
      const style = rule.style;
      if (style.position === "fixed") sheets.fixed.push(rule.selectorText);
      if (!rule.selectorText.includes(":hover")) continue;
      if (style.cursor === "pointer") hands.push(...rule.selectorText.split(",").flatMap((selector) => selector.match(/^([^()&]*[^\s()&>+~]):hover\s*$/)?.[1] ?? []));
      if (!((style.display && style.display !== "none") || style.visibility === "visible" || style.opacity === "1")) continue;
      for (const selector of rule.selectorText.split(",")) {
        const [, trigger, shown] = selector.match(/^([^()]+):hover([ >+~][^:()]+)$/) ?? [];
        if (trigger && CSS.supports(`selector(${trigger}${shown})`)) sheets.hover.push([trigger, shown]);
      }
    }
  })(all);
  sheets.hands = hands.length ? `:is(${hands.join()})` : ""; // these get the hand only under the pointer
  sheets.triggers = sheets.hover.length ? `:is(${sheets.hover.map(([trigger]) => trigger).join()})` : "";
  return sheets;
}
// The elements that may be fixed to the viewport.
function possibleFloaters() {
  const selectors = ["dialog[open]", "[popover]", "[style*=fixed]", ...sheets.fixed];
  const dependsOnState = (selector) => selector.includes(":") || selector.includes(TAG);
  const lasting = `:is(${selectors.filter((each) => !dependsOnState(each)).join()})`;
  const passing = selectors.filter(dependsOnState).join();
  return [...whileUnchanged(document, lasting, () => select(lasting)), ...(passing ? select(`:is(${passing})`) : [])];
}
function select(selector) {
  try { return document.querySelectorAll(selector); } catch { return []; } // a fragment of a selector may be none
}
// Something is worth hovering over if that shows more than the permalink of a heading.
function opensOnHover(element) {
  const says = (each) => each.textContent.trim().length > 1 || childElementsOf(each).length;
  return !!sheets.triggers && element.matches(sheets.triggers) && sheets.hover.some(([trigger, shown]) => {
    if (!element.matches(`:is(${trigger})`)) return false;
    const next = element.nextElementSibling;
    if (/^\s*[+~]/.test(shown)) return next?.matches(`:is(${trigger}${shown})`) && says(next);
    return [...element.querySelectorAll(`:is(:scope${shown})`)].slice(0, 20).some((each) => says(each) && each.parentElement.closest(`:is(${trigger})`) === element);
  });
}

// Editors that draw their own text take keys through a field that cannot be seen. Their box stands in for it.
function findEditors(root) {
  findFaces(root);
  for (const field of queryAll(root, "textarea, [role=textbox]")) {
    const box = boxOf(field), parent = field.parentElement;
    if (field.ariaHidden === "true" && field.readOnly) continue; // a helper of the real one
    if (!parent || !field.checkVisibility({ visibilityProperty: true }) || getComputedStyle(field).position !== "absolute") continue;
    if (isShown(field) && !(field.editContext && !field.textContent) && box.width > 4 && box.height > 4 && solid(boxOf(parent))) continue;
    let holder = parent;
    for (let up = 0; up < 2 && holder && !solid(boxOf(holder)); up++) holder = holder.parentElement;
    if (!holder || holder === document.body || holder.localName === "form" || gap(box, boxOf(holder)) > 4) continue;
    if (![...holder.querySelectorAll("input, textarea, select, button")].some((other) => other !== field && isShown(other) && other.ariaHidden !== "true")) standIns.set(holder, field);
  }
}

// ---- Overlays

const isPinned = (element) => /^(fixed|sticky)$/.test(getComputedStyle(element).position);

// What floats over the page: the layers seen at a few points, and whether they hide all the rest.
function surveyLayers() {
  const layers = new Set(), hits = [];
  let veiled = true, full = false;
  for (const x of [0.03, 0.5, 0.97]) for (const y of [0.03, 0.5, 0.97]) {
    const hit = hitAt(x * (innerWidth - 16), y * innerHeight);
    let floats = false;
    for (let each = hit; each; each = parentOf(each)) {
      if (getComputedStyle(each).position !== "fixed" && !each.matches(":modal")) continue;
      layers.add(each);
      floats = true;
      full ||= each.matches(":modal") || area(meet(boxOf(each), viewport())) > 0.85 * innerWidth * innerHeight;
    }
    veiled &&= floats;
    if (hit) hits.push(hit);
  }
  return { layers, hits, veiled: veiled && full };
}

// Whether a click that lands on `hit` counts as a click on `element`.
function reaches(hit, element) {
  if (!hit) return false;
  const control = controlOf(element);
  if (contains(element, hit) || hit === control || hit.closest("label")?.control === control) return true;
  // Text slotted into a shadow tree is hit as its host.
  if (shadowOf(hit) && contains(hit, element) && element.querySelector("slot")) return true;
  // A floating label, a placeholder or a painted tick lies over its own field.
  const holder = element.parentElement?.parentElement ?? element.parentElement;
  return isField(control) && !!holder && contains(holder, hit) && !contains(hit, element) && !closest(hit, isControl) &&
    boxOf(hit).height <= boxOf(element).height * 2 + 8 && !closest(hit, (each) => isPinned(each) && !contains(each, element));
}

// Points at which to try an element, the likeliest first.
function* pointsOn(element, within) {
  for (const [fx, fy] of [[0.5, 0.5], [0.1, 0.5], [0.9, 0.5], [0.5, 0.12], [0.5, 0.88], [0.04, 0.1], [0.96, 0.9]])
    for (const rect of [...element.getClientRects(), ...(solid(boxOf(element)) ? [] : [contentBox(element)])].slice(0, 3)) {
      const box = meet(rect, within);
      if (solid(box)) yield { x: box.left + (box.right - box.left) * fx, y: box.top + (box.bottom - box.top) * fy };
    }
  yield* pointsOnOutline(element).filter(({ x, y }) => gap(within, { left: x, right: x, top: y, bottom: y }) === 0);
}
const range = document.createRange();
function contentBox(node) {
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

// A field that lies under the calendar or the suggestions of the focused field needs no pointer: the Tab key reaches it.
function isUnderFieldPopup(element) {
  const active = focused();
  if (!(element.localName === "select" || element.localName === "textarea" || isTextInput(element))) return false;
  if (!active || active === element || !isTextInput(active)) return false;
  const box = boxOf(element), cover = hitAt((box.left + box.right) / 2, (box.top + box.bottom) / 2);
  const floats = (each) => /^(absolute|fixed)$/.test(getComputedStyle(each).position) && !contains(each, element);
  const popup = closest(cover, floats);
  if (!popup || contains(popup, active) || popup.closest("[aria-modal=true]")) return false;
  return gap(boxOf(popup), boxOf(active)) < MAX_POPUP_GAP && area(meet(boxOf(popup), boxOf(active))) < area(boxOf(active)) / 2;
}

// Covered, in a way that scrolling would not mend.
function isCovered(element, box, context, survey) {
  if (context.inert) return true;
  const view = context.view, seen = meet(box, view);
  if (!solid(seen)) return context.scroller ? context.scroller.covered : survey.veiled && !context.floating;
  let cover;
  for (const { x, y } of pointsOn(element, view)) {
    const hit = hitAt(x, y);
    if (reaches(hit, element)) return false;
    cover ??= hit;
  }
  if (!cover || (!survey.veiled && isUnderFieldPopup(element))) return false;
  if (contains(cover, element)) return survey.veiled && !context.floating;
  const bar = closest(cover, (each) => isPinned(each) && !contains(each, element));
  if (!bar || (survey.veiled && !context.floating) || (context.fixed && !context.scroller)) return true;
  const scroller = context.scroller?.element ?? pageScroller(), edge = boxOf(bar);
  const clearsBelow = edge.bottom < view.bottom - 24 && edge.bottom - box.bottom + 4 < scroller.scrollTop;
  const clearsAbove = edge.top > view.top + 24 && box.top - edge.top + 4 < scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop;
  return !(clearsBelow || clearsAbove);
}
