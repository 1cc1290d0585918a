// The page's side of typing and choosing.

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

// How text gets into this element.
let focusedBefore = null;
api.fieldKind = (id) => {
  const element = elementOf(id), control = controlOf(element), listeners = listenersOn(control);
  let kind = "other";
  focusedBefore = focused();
  if (control.localName === "select") kind = "select";
  else if (control.localName === "input") kind = control.type in PICKERS ? "picker" : isTextInput(control) ? "line" : "none";
  else if (control !== element || control.isContentEditable) kind = "editor";
  else if (control.localName === "textarea") kind = "area";
  else if (/^(slider|spinbutton)$/.test(roleOf(control))) kind = "slider";
  else if (/^(link|button|checkbox|radio|switch)$/.test(roleOf(control))) kind = "none";
  return {
    kind,
    wantsClick: kind === "other" || control.readOnly || PRESS.test(listeners) || control.getAttribute("role") === "combobox",
    editsInPlace: kind === "other" && (control.matches("td, [role=gridcell]") || /\bdblclick\b/.test(listeners)),
    wantsKeys: /\bkey(down|press)\b/.test(listeners),
    room: control.maxLength > 0 ? control.maxLength : null,
    boxes: codeBoxes(control).length,
  };
};

let typingInto = null, took = false; // `took`: the field held the text for at least a moment
addEventListener("input", () => (took ||= !!typingInto && !!valueOf(typingInto)), true);

// Put the focus in the field (or in its nth code box) and select what it holds. After a click, the focus may have
// gone to a field that the click opened; that one is meant.
api.focusField = (id, { box = 0, secret = false, clicked = false }) => {
  const element = elementOf(id), active = focused();
  let field = element && (box ? codeBoxes(controlOf(element))[box] : controlOf(element));
  const opened = clicked && active && (active !== focusedBefore || !element || contains(element, active) || solid(meet(boxOf(element), boxOf(active))) || !isShown(active));
  if (opened && takesKeys(active) && !(field && takesKeys(field) && field.checkVisibility() && !field.readOnly)) field = active;
  if (!field) return "is no longer on the page";
  if (!takesKeys(field) && !field.matches("[role=slider], [role=spinbutton], [role=textbox], canvas")) return "does not take text";
  field.focus({ preventScroll: true });
  if (focused() !== field && !contains(focused(), field)) return "does not take the focus";
  if (field.readOnly) return "is read-only; click it to see whether it opens a picker";
  field.select?.();
  took = false;
  secret ? masked.add(field) : masked.delete(field);
  typingInto = field === controlOf(element ?? field) ? element ?? field : field;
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

// What the field holds now, with the boxes or fields that the typing ran on into.
api.typed = (id) => {
  const first = elementOf(id), boxes = first ? codeBoxes(controlOf(first)) : [], field = typingInto;
  if (!field?.isConnected || (field !== first && api.typesBlind())) return null;
  const active = focused(), onward = active !== controlOf(field) && active && isTextInput(active) && isTextInput(field);
  const inputs = onward ? [...field.getRootNode().querySelectorAll("input")] : [];
  const fields = boxes.length > 1 ? boxes : onward ? inputs.slice(inputs.indexOf(field), inputs.indexOf(active) + 1) : [];
  if (isMasked(controlOf(field))) for (const each of fields) masked.add(each);
  return { value: (fields.length ? fields : [field]).map(valueOf).join(""), masked: isMasked(controlOf(field)), room: boxes.length > 1 ? boxes.length : field.maxLength ?? 0, stirred, took };
};

function announce(control) {
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

// Dates, times, colours and ranges take no typed text. Returns the format if `text` is not in it.
api.setPicker = (id, text) => {
  const control = controlOf(elementOf(id)), old = control.value;
  if (control.readOnly) return { problem: "is read-only" };
  if (control.type === "color" ? !/^#[\da-f]{6}$/i.test(text) : control.type === "range" && !Number.isFinite(parseFloat(text)))
    return { problem: `takes ${PICKERS[control.type]}` };
  control.focus({ preventScroll: true });
  control.value = text;
  if (text && !control.value) return (control.value = old), { problem: `takes ${PICKERS[control.type]}` };
  announce(control);
  return { value: control.value };
};

// An editor that draws its own text indents and closes brackets as one types, but leaves pasted text as it is.
api.paste = (id, text) => {
  const element = elementOf(id), clipboardData = new DataTransfer();
  if (!element || controlOf(element) === element) return false;
  clipboardData.setData("text/plain", text);
  return !controlOf(element).dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }));
};

api.sliderValue = (id) => parseFloat(elementOf(id)?.getAttribute("aria-valuenow"));

// Scroll the list around an option, which may hide its overflow and draw a bar of its own. Tells whether it moved.
api.scrollList = (id, direction) => {
  const list = closest(elementOf(id), (each) => each.scrollHeight > each.clientHeight + 8 && getComputedStyle(each).overflowY !== "visible");
  if (!list || list === document.body || list === document.documentElement) return false;
  const from = list.scrollTop;
  list.scrollTo({ top: direction === "top" ? 0 : from + list.clientHeight * 0.85, behavior: "instant" });
  stirred = true;
  return list.scrollTop !== from;
};

api.choose = (id, labels) => {
  const select = controlOf(elementOf(id)), options = [...select.options], fold = (text) => tidy(text).toLowerCase();
  if (labels.length !== 1 && !select.multiple) return { problem: "takes exactly one option" };
  const chosen = [];
  for (const label of labels) {
    const partly = options.filter((option) => fold(option.label).includes(fold(label).replace(/…$/, "")));
    const option = options.find((each) => tidy(each.label) === tidy(label)) ?? options.find((each) => fold(each.label) === fold(label)) ??
      options.find((each) => each.value === label) ?? (label.endsWith("…") && partly.length === 1 ? partly[0] : null);
    if (!option) return { missing: label, options: (partly.length ? partly : options).map((each) => tidy(each.label)) };
    if (option.matches(":disabled")) return { problem: `has the option "${tidy(option.label)}" disabled` };
    chosen.push(option);
  }
  select.focus({ preventScroll: true });
  for (const option of options) option.selected = chosen.includes(option);
  announce(select);
  return { chosen: chosen.map((option) => tidy(option.label)), stuck: chosen.every((option) => option.selected) };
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
