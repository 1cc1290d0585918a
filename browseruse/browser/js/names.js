// What a person would call an element, and the state and value that it shows.

const BUTTON_INPUTS = new Set(["submit", "button", "reset", "image"]);
const INPUT_ROLES = { checkbox: "checkbox", radio: "radio", range: "slider", number: "spinbutton", search: "searchbox", file: "button" };
const TAG_ROLES = { a: "link", area: "link", button: "button", summary: "button", textarea: "textbox", tr: "row", li: "listitem", img: "img" };
const TOOLTIPS = ["title", "data-tooltip", "data-title", "data-original-title", "data-tip"];
const CHOSEN_CLASS = /(?:^|[\s_-])(?<!(?:un|not|in|no)[_-])(?:selected|active|checked|chosen)(?:\s|$)/i;
const ICON_NOISE = /^(icons?|btn|button|svg|img|images?|fa[srlb]?|fw|bi|mdi|material|outlined?|solid|sm|md|lg|xl|xs|ui|js|is|has|hover|png|gif|jpe?g|[^x]|.*\d.*)$/i;
const AGE = /^(just )?now$|^(\d+|an?) ?[a-z.]+ ago$/i; // of a row, which names no field in it
const masked = new WeakSet(); // fields that were given a secret
const challenged = new WeakSet(); // fields that the browser has refused to submit

const isEditable = (element) => element.isContentEditable && !element.parentElement?.isContentEditable;
const isToggle = (element) => element.localName === "input" && (element.type === "checkbox" || element.type === "radio");
const isField = (element) => element.localName === "select" || element.localName === "textarea" ||
  (element.localName === "input" && !BUTTON_INPUTS.has(element.type)) || isEditable(element);

function roleOf(element) {
  const given = element.getAttribute("role")?.trim().split(" ")[0];
  if (given && given !== "presentation" && given !== "none") return given;
  if (element.localName === "input") return BUTTON_INPUTS.has(element.type) ? "button" : INPUT_ROLES[element.type] ?? "textbox";
  if (element.localName === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (element.localName === "a" && !element.hasAttribute("href")) return "";
  return isEditable(element) ? "textbox" : TAG_ROLES[element.localName] ?? "";
}

// The text under a node, less that of fields. Names may come from text that is only there for screen readers.
function textUnder(node, skip, hiddenToo) {
  if (node.nodeType === 3) return node.data;
  if (node.nodeType !== 1 || node === skip || /^(script|style|select|textarea|noscript|desc)$/.test(node.localName)) return "";
  if (node.localName === "title") return ` ${node.textContent} `;
  const style = getComputedStyle(node);
  if (!hiddenToo && (style.display === "none" || style.visibility !== "visible")) return "";
  const text = node.getAttribute("aria-label") || node.getAttribute("alt") || textWithin(node, skip, hiddenToo);
  return style.display === "inline" && node.localName !== "br" && node.localName !== "img" ? text : ` ${text} `;
}
const textWithin = (element, skip, hiddenToo) => childrenOf(element).map((child) => textUnder(child, skip, hiddenToo)).join("");

// The browser's own `labels` searches the whole document for each control, so they are listed once for a task.
const labelLists = new Map();
function labelsOf(element) {
  if (!("labels" in element || (element.id && element.role))) return [];
  const root = element.getRootNode();
  if (!labelLists.size) queueMicrotask(() => labelLists.clear());
  if (!labelLists.has(root)) labelLists.set(root, Map.groupBy(queryAll(root, "label"), (label) => label.control ?? root.getElementById?.(label.htmlFor)));
  return labelLists.get(root).get(element) ?? [];
}

// The name that the author gave outright.
function givenName(element) {
  const root = element.getRootNode(), from = (sources, hiddenToo) => tidy(sources.map((each) => textWithin(each, element, hiddenToo)).join(" "));
  // A dropdown may name itself after its label and its own text, which is its value.
  const references = element.getAttribute("aria-labelledby")?.split(/\s+/).map((id) => root.getElementById?.(id))
    .filter((each) => each && !(element.ariaHasPopup && element.contains(each))) ?? [];
  const name = from(references, true) || tidy(element.getAttribute("aria-label")) || from(labelsOf(element));
  if (name || element.localName !== "input" || !BUTTON_INPUTS.has(element.type)) return name || tidy(element.getAttribute("alt"));
  return tidy(element.alt || element.value) || { submit: "Submit", reset: "Reset" }[element.type] || "";
}

function tooltipOf(element) {
  for (const each of [element, ...[...element.querySelectorAll("[title]")].slice(0, 1)])
    for (const name of TOOLTIPS) if (each.getAttribute(name)) return tidy(each.getAttribute(name));
  return "";
}

// A bare count beside an icon does not say what it counts. Its tooltip does, or that of its wrapper.
function countName(element, count) {
  if (!/^\d+$/.test(count) || !element.querySelector("svg, img, i")) return count;
  const wrapper = element.parentElement, tip = tooltipOf(element) || (wrapper?.childElementCount === 1 ? tidy(wrapper.title) : "");
  return tip.includes(count) ? tip : tidy(`${count} ${tip}`);
}

// For a control with no words at all: what its generated content, class names and image files suggest.
function iconHint(element) {
  const parts = [element, ...[...element.querySelectorAll("i, span, svg, use, img")].slice(0, 3)].reverse();
  const file = (url) => (url && !url.startsWith("data:") ? url.split("?")[0].split(/[/#]/).pop() : "");
  for (const part of parts) {
    for (const side of ["::before", "::after"]) {
      const content = tidy(getComputedStyle(part, side).content.match(/^"(.*)"$/)?.[1]);
      if (content) return content;
    }
    const style = getComputedStyle(part), drawn = `${style.content} ${style.backgroundImage}`.match(/url\("(.*?)"\)/)?.[1];
    const sources = [part.getAttribute("data-icon"), part.getAttribute("data-action"), file(part.getAttribute("src") ?? (part.localName === "use" ? part.href.baseVal : drawn)),
      part.getAttribute("class"), part.getAttribute("id"), part.getAttribute("data-testid")];
    for (const source of sources) {
      const words = (source ?? "").replace(/([a-z])([A-Z])/g, "$1 $2").split(/[^a-z\d]+/i).filter((word) => word && !ICON_NOISE.test(word));
      if (words.length) return `(${[...new Set(words)].slice(0, 4).join(" ").toLowerCase()})`;
    }
  }
  return "";
}

function columnHeader(element) {
  const cell = element.closest("td"), head = cell?.closest("table")?.rows[0];
  const header = head && head !== cell.parentElement && head.cells.length === cell.parentElement.cells.length && head.cells[cell.cellIndex];
  return header && [...head.cells].slice(1).every((each) => each.localName === "th") ? tidy(textWithin(header)) : "";
}

// Text that belongs to something else names no field: a message, another field's help, or an item of a list.
function isContent(line, field) {
  const holder = line.node?.parentElement;
  const owner = holder?.closest("li, [role=listitem], [role=option], [role=alert], [role=status], [role=log], output, pre, blockquote");
  if (owner && !owner.contains(field) && !(owner.localName === "li" && owner.parentElement.contains(field))) return true;
  const id = holder?.closest("[id]")?.id;
  const described = id && field.getRootNode().querySelector(`:is(input, select, textarea)[aria-describedby~="${CSS.escape(id)}"]`);
  return !!described && described !== field && !field.getAttribute("aria-describedby")?.includes(id);
}

// Above a field, these are content too: a figure, a short sentence, and the last of a series.
function isData(line, field) {
  if (line.heading || line.label || /[:：?？*]$/.test(line.text)) return false;
  if (!/\p{L}/u.test(line.text) || /\p{Ll}{5}[.!]$|[。！]$/u.test(line.text)) return true;
  const holder = line.node?.parentElement, previous = holder?.previousElementSibling;
  const isLike = (other) => !!other && kindOf(other) === kindOf(holder) && !!other.textContent.trim();
  return isLike(previous) && isLike(previous.previousElementSibling) && !holder.parentElement.contains(field);
}

// The name of a field that has no label: the text beside or above it. `before` and `after` are its neighbouring lines.
// With `lenient`, data may name it too, as it does in some stored flows.
function nearbyName(field, box, before, after, lenient = false) {
  const usable = (line) => line?.text && !isContent(line, field) && !AGE.test(line.text) && !(line.label && line.label !== field && isShown(line.label)) && line.text.split(" | ").pop().length <= 80;
  const ticks = /^(checkbox|radio|switch)$/.test(roleOf(field));
  const follows = usable(after) && after.text.length <= 80 && (ticks ? sameRow(box, after.box) && gap(box, after.box) < 60 : solid(meet(box, after.box)));
  if (follows) return [after.text.split(" | ")[0], after];
  const header = columnHeader(field);
  if (header) return [header];
  const above = usable(before) && (lenient || !isData(before, field)) && !isToggle(field) && !/\s.*\s.*[.!。]$/.test(before.text) && gap(box, before.box) < 48 && (!before.row || !before.text.includes(" | "));
  if (above || (usable(before) && sameRow(box, before.box))) return [before.text.split(" | ").pop(), before];
  return usable(after) && sameRow(box, after.box) ? [after.text.split(" | ")[0], after] : [""];
}

function statesOf(element) {
  const is = (name) => element.getAttribute("aria-" + name) === "true", native = isField(element);
  const broken = element.willValidate && !element.validity.valid && (element.value || challenged.has(element) || element.validity.badInput);
  const sort = element.closest("[aria-sort]")?.ariaSort;
  const states = {
    checked: isToggle(element) && element.role !== "switch" ? element.checked && !element.indeterminate : is("checked") || (element.checked === true && !element.ariaChecked),
    mixed: element.indeterminate || element.getAttribute("aria-checked") === "mixed",
    disabled: element.matches(":disabled") || is("disabled"),
    required: element.required === true || is("required"),
    readonly: element.readOnly === true || is("readonly"),
    invalid: is("invalid") || (native && broken),
    expanded: is("expanded") || (element.localName === "summary" && element.parentElement?.open),
    collapsed: (element.getAttribute("aria-expanded") ?? (element.ariaHasPopup === "true" && "false")) === "false",
    selected: is("selected") || (!native && !element.ariaSelected && !element.ariaChecked && CHOSEN_CLASS.test(element.getAttribute("class") ?? "")),
    pressed: is("pressed"),
    ascending: sort === "ascending",
    descending: sort === "descending",
    multiple: element.multiple === true,
  };
  return Object.keys(states).filter((name) => states[name]);
}

function attributesOf(element, label) {
  const attributes = {}, keep = (name, value = element.getAttribute(name)) => value && (attributes[name] = shorten(tidy(value), 40));
  if (element.localName === "input") keep("type", element.type);
  if (!/^(presentation|none)$/.test(element.role)) keep("role");
  if (element.role === "slider") keep("min", element.ariaValueMin), keep("max", element.ariaValueMax);
  if (!isField(element)) return attributes;
  if (!isToggle(element) || element.type === "radio" || !label) keep("name");
  if (!element.value && tidy(element.getAttribute("placeholder")).replace(/\s*[:：]$/, "") !== label) keep("placeholder");
  if (/^(range|number|date)$/.test(element.type)) keep("min"), keep("max");
  return attributes;
}

// `element` is the field itself, or the box of an editor that draws its own text.
function valueOf(element) {
  const control = controlOf(element);
  if (control.localName === "select") return [...control.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (control.type === "file") return [...control.files].map((file) => file.name).join(", ");
  if (isToggle(control) || isEmptySegment(control)) return "";
  if (isFace(element)) return control.type === "range" ? control.value : faceValue(element);
  if (control === element && isEditable(control) && editorPrompt(control)) return "";
  if (control !== element || isEditable(control)) {
    const text = element.innerText.replace(/\u200b/g, "").replace(/\u00a0/g, " ").replace(/\n{2,}/g, "\n").trim();
    return control === element ? text : withoutGutter(text.split("\n")).join("\n");
  }
  return isField(control) ? control.value : control.getAttribute("aria-valuetext") ?? control.getAttribute("aria-valuenow") ?? "";
}
function withoutGutter(lines) {
  const numbers = lines.findIndex((line, n) => +line !== +lines[0] + n);
  return lines.slice(Math.max(0, numbers));
}
const isMasked = (control) => control.type === "password" || masked.has(control) ||
  (control.localName === "input" && (getComputedStyle(control).webkitTextSecurity ?? "none") !== "none");
