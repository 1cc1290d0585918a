// The page's side of typing.

const PICKERS = { date: "YYYY-MM-DD", time: "HH:MM", "datetime-local": "YYYY-MM-DDTHH:MM", month: "YYYY-MM", week: "YYYY-Www", color: "#rrggbb", range: "a number" };
const isTextInput = (element) => element.localName === "input" && /^(text|search|email|url|tel|password|number)$/.test(element.type);
const takesKeys = (element) => isTextInput(element) || element.localName === "textarea" || element.isContentEditable || !!element.editContext;

// The boxes of a code that is split into single characters, from this one on.
function codeBoxes(first) {
  const isBox = (each) => isTextInput(each) && each.maxLength === 1;
  const group = isBox(first) && closest(first, (each) => each.querySelectorAll("input").length > 1);
  const inputs = group ? [...group.querySelectorAll("input")].filter(isBox) : [];
  return inputs.slice(inputs.indexOf(first));
}

// An editor that draws its own text takes keys through a control that cannot be seen.
const isDrawnEditor = (element) => controlOf(element) !== element && !isFace(element) && controlOf(element).localName !== "input";

// A terminal takes each key as it comes, and has no text to replace. Only its name tells it from an editor.
function isTerminal(element) {
  if (!isDrawnEditor(element)) return false;
  const names = [givenName(controlOf(element)), element.className, element.parentElement?.className];
  return /\bterminal\b/i.test(names.join(" "));
}

// How text gets into this element.
let focusedBefore = null;
api.fieldKind = (id) => {
  const element = elementOf(id);
  if (!element) return NO_LONGER_THERE;
  const control = controlOf(element), listeners = listenersOn(control);
  let kind = "other";
  focusedBefore = focused();
  if (control.localName === "select") kind = "select";
  else if (control.readOnly && control.role === "spinbutton") kind = "slider"; // only its arrow keys change it
  else if (control.localName === "input") kind = control.type in PICKERS ? "picker" : isTextInput(control) ? "line" : "none";
  else if (control !== element || control.isContentEditable || control.editContext) kind = "editor";
  else if (control.localName === "textarea") kind = "area";
  else if (/^(slider|spinbutton)$/.test(roleOf(control))) kind = "slider";
  else if (/^(link|button|checkbox|radio|switch)$/.test(roleOf(control))) kind = "none";
  if (kind === "none") return { kind, code: "other", problem: "does not take text: click it instead" };
  return {
    kind,
    type: control.localName === "input" ? control.type : "",
    drawn: isDrawnEditor(element),
    terminal: isTerminal(element),
    segments: describeSegments(control),
    hasChips: !segmentsAround(control).length && noteChips(element),
    spins: roleOf(control) === "spinbutton",
    underPopup: kind === "line" && !control.readOnly && isUnderFieldPopup(element),
    wantsClick: kind === "other" || control.readOnly || PRESS.test(listeners) || control.getAttribute("role") === "combobox",
    editsInPlace: kind === "other" && (control.matches("td, [role=gridcell]") || /\bdblclick\b/.test(listeners)),
    wantsKeys: /\bkey(down|press)\b/.test(listeners),
    room: control.maxLength > 0 ? control.maxLength : null,
    boxes: codeBoxes(control).length,
  };
};

let typingInto = null, took = false; // `took`: the field held the text for at least a moment
addEventListener("input", () => (took ||= !!typingInto && !!ownText(typingInto)), true);

// Put the focus in the field (or in its nth code box) and select what it holds. After a click, the focus may have
// gone to a field that the click opened; that one is meant.
api.focusField = (id, { box = 0, secret = false, clicked = false, text = "" }) => {
  const element = elementOf(id), active = focused();
  let field = element && (box ? codeBoxes(controlOf(element))[box] : controlOf(element));
  const opened = clicked && active && (active !== focusedBefore || !element || contains(element, active) || solid(meet(boxOf(element), boxOf(active))) || !isShown(active));
  if (opened && takesKeys(active) && !(field && takesKeys(field) && field.checkVisibility() && !field.readOnly)) field = active;
  if (!field) return NO_LONGER_THERE;
  if (!takesKeys(field) && !field.matches("[role=slider], [role=spinbutton], [role=textbox], canvas")) return { code: "other", problem: "does not take text" };
  field.focus({ preventScroll: true });
  if (focused() !== field && !contains(focused(), field)) return { code: "other", problem: "does not take the focus" };
  if (field.readOnly && field.role !== "spinbutton") return { code: "other", problem: "is read-only; click it to see whether it opens a picker" };
  field.select?.();
  secret ? masked.add(field) : masked.delete(field);
  beginTyping(field === controlOf(element ?? field) ? element ?? field : field, text);
  return null;
};

// A terminal takes keys through a field that cannot be seen, and whose value tells nothing.
api.typesBlind = () => !isShown(typingInto) || boxOf(typingInto).right < 0;

// Whether keys still come to this document. `text` goes into a plain field at once, before the focus can move.
api.keepSecret = (_, text) => {
  const active = focused();
  if (!document.hasFocus() || !active || active.matches("iframe, frame, object, embed")) return "lost";
  return text && isTextInput(active) && document.execCommand("insertText", false, text) ? "inserted" : "held";
};

function announce(control) {
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

// Dates, times, colours and ranges take no typed text. If the control cannot hold `text`, it is left as it was.
api.setPicker = (id, text) => {
  const element = elementOf(id);
  if (!element) return NO_LONGER_THERE;
  const control = controlOf(element), old = control.value;
  const wrongFormat = { code: "other", problem: `takes ${PICKERS[control.type]}` };
  if (control.readOnly) return { code: "disabled", problem: "is read-only" };
  if (control.type === "color" && !/^#[\da-f]{6}$/i.test(text)) return wrongFormat;
  if (control.type === "range" && !(text && Number.isFinite(Number(text)))) return wrongFormat;
  control.focus({ preventScroll: true });
  beginTyping(element, text);
  control.value = text;
  const held = control.value;
  if (text && !held) {
    control.value = old;
    return wrongFormat;
  }
  if (control.type === "range" && Number(held) !== Number(text)) {
    control.value = old;
    const range = `from ${control.min || 0} to ${control.max || 100} in steps of ${control.step || 1}`;
    return { code: "not_kept", problem: `cannot be set to ${text}: it goes ${range}` };
  }
  announce(control);
  return null;
};

// An editor that draws its own text indents and closes brackets as one types, but leaves pasted text as it is.
// Returns whether it took the text, which it shows by stopping the event or by drawing something else.
api.paste = async (id, text) => {
  const element = elementOf(id), clipboardData = new DataTransfer();
  if (!element || !isDrawnEditor(element)) return false;
  const before = element.innerText;
  clipboardData.setData("text/plain", text);
  if (!controlOf(element).dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }))) return true;
  await nextFrame();
  await nextFrame();
  return element.innerText !== before;
};

api.sliderValue = (id) => parseFloat(elementOf(id)?.getAttribute("aria-valuenow") ?? elementOf(id)?.value);

// Scroll the list around an option, which may hide its overflow and draw a bar of its own. Tells whether it moved.
api.scrollOptions = (id, direction) => {
  const list = closest(elementOf(id), (each) => each.scrollHeight > each.clientHeight + 8 && getComputedStyle(each).overflowY !== "visible");
  if (!list || list === document.body || list === document.documentElement) return false;
  const from = list.scrollTop;
  list.scrollTo({ top: direction === "top" ? 0 : from + list.clientHeight * 0.85, behavior: "instant" });
  stirred = true;
  return list.scrollTop !== from;
};

// Select the passage that reads `wanted`, whatever its spacing; "first words … last words" stands for a long one.
// The focused field or editor is searched first. Gives what was selected, or how many places fit if not one.
api.selectText = (wanted) => {
  const literal = (text) => [...text.replace(/\s/g, "")].map((each) => each.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")).join("\\s*");
  const ends = wanted.split(/ (?:…|\.\.\.) /), pattern = new RegExp(ends.map(literal).join("[^]*?"), "gu"), active = focused();
  const inField = active && typeof active.selectionStart === "number" && !isMasked(active) ? [...active.value.matchAll(pattern)] : [];
  if (inField.length > 1) return { places: inField.length };
  if (inField.length) return active.setSelectionRange(inField[0].index, inField[0].index + inField[0][0].length), { text: inField[0][0] };

  for (const scope of active?.isContentEditable ? [active, document.body] : [document.body]) {
    const pieces = [];
    let all = "";
    (function collect(node) {
      if (node.nodeType === 3) return pieces.push([all.length, node]), (all += node.data);
      if (node.nodeType === 1 && !UNSEEN.has(node.localName) && !api.own.has(node) && getComputedStyle(node).display !== "none") childrenOf(node).forEach(collect);
    })(scope ?? document.documentElement);
    const found = [...all.matchAll(pattern)];
    if (found.length > 1) return { places: found.length };
    if (!found.length) continue;
    const from = found[0].index, to = from + found[0][0].length;
    const [firstAt, first] = pieces.findLast(([at]) => at <= from), [lastAt, last] = pieces.findLast(([at]) => at < to);
    closest(first, isEditable)?.focus({ preventScroll: true });
    parentOf(first).scrollIntoView({ block: "nearest" });
    getSelection().setBaseAndExtent(first, from - firstAt, last, to - lastAt);
    parentOf(last).dispatchEvent(new MouseEvent("mouseup", { bubbles: true, composed: true })); // toolbars for a selection open on this
    return { text: tidy(found[0][0]) };
  }
  return { places: 0 };
};
