// The page's side of choosing options, in native selects and in dropdowns built of other elements.

const MAX_CHIP_BOX_HEIGHT = 160;
const MAX_POPUP_GAP = 40; // pixels between a field and its list or calendar
const NOT_A_CHOICE = "label, legend, kbd, style, script, svg, select, [role=listbox], [role=menu], [aria-live]";

// ---- Native selects

// List the options that a person could see. `key` is an option's position.
api.selectOptions = (id) => {
  const element = elementOf(id);
  if (!element) return NO_LONGER_THERE;
  const control = controlOf(element);
  const options = [];
  for (const [key, option] of [...control.options].entries()) {
    if (getComputedStyle(option).display === "none" && !option.selected) continue;
    options.push({
      key,
      label: tidy(option.label),
      group: tidy(option.closest("optgroup")?.label),
      value: option.getAttribute("value"),
      disabled: option.matches(":disabled"),
    });
  }
  return { multiple: control.multiple, options };
};

let choiceMade = "";

// Select exactly the given options, each a [position, label].
api.choose = (id, wanted) => {
  const element = elementOf(id);
  if (!element) return NO_LONGER_THERE;
  const control = controlOf(element);
  const options = [...control.options];
  if (wanted.some(([position, label]) => tidy(options[position]?.label) !== label)) {
    return { code: "changed", problem: "has other options now, so nothing was chosen" };
  }
  control.focus({ preventScroll: true });
  const positions = new Set(wanted.map(([position]) => position));
  for (const [position, option] of options.entries()) option.selected = positions.has(position);
  choiceMade = selectedValues(control);
  announce(control);
  return null;
};

function selectedValues(control) {
  return JSON.stringify([...control.selectedOptions].map((option) => option.value));
}

// Return what the select shows if that is no longer what `choose` selected, or else null.
api.changedChoice = (id) => {
  const element = elementOf(id);
  if (!element || selectedValues(controlOf(element)) === choiceMade) return null;
  return valueOf(element);
};

// ---- The options of other dropdowns

// Return those of the numbers whose elements lie in a layer that floats next to the open dropdown.
api.inPopupOf = (id, candidates) => {
  const dropdown = elementOf(id);
  if (!dropdown) return [];
  const isPopup = (each) => {
    if (!/^(absolute|fixed)$/.test(getComputedStyle(each).position) || contains(each, dropdown)) return false;
    return gap(boxOf(each), boxOf(dropdown)) < MAX_POPUP_GAP && !contains(dropdown, each) && !numbers.has(each);
  };
  return candidates.filter((number) => closest(elementOf(number), isPopup));
};

// Tell whether an option is chosen, whether its list takes several, and whether another option has the same text.
api.optionState = (id) => {
  const option = elementOf(id);
  if (!option) return { chosen: false, multiple: false, twins: false };
  const list = closest(option, (each) => each.matches("[role=listbox], [role=menu], [role=tree]"));
  const box = option.querySelector("input[type=checkbox]") ?? controlOf(option);
  const multiple = list?.ariaMultiSelectable === "true" || box.type === "checkbox" || option.role === "menuitemcheckbox";
  // In a list that does not say that it takes several, aria-selected may only follow the highlight.
  const chosen = box.checked === true || option.ariaChecked === "true" || (multiple && option.ariaSelected === "true");
  const others = [...(list?.querySelectorAll("[role]") ?? [])].filter((each) => each !== option && each.role === option.role);
  return { chosen, multiple, twins: others.some((each) => each.textContent === option.textContent) };
};

// For each [number, label], return the name of the option's group, or null if it only wraps an option of that label.
api.optionGroups = (_, entries) => {
  const sameLabel = Map.groupBy(entries, ([, label]) => label);
  return entries.map(([id, label]) => {
    const option = elementOf(id);
    if (!option) return null;
    const wrapsTwin = sameLabel.get(label).some(([other]) => other !== id && contains(option, elementOf(other)));
    return wrapsTwin ? null : groupOfOption(option);
  });
};

// A group has a name of its own, or is headed by the nearest earlier line of the list that is no option.
function groupOfOption(option) {
  const isList = (each) => each.matches("[role=listbox], [role=menu], [role=tree], body");
  for (let inner = option; inner && !isList(inner); inner = parentOf(inner)) {
    if (inner.role === "group" && givenName(inner)) return givenName(inner);
    for (let before = inner.previousElementSibling; before; before = before.previousElementSibling) {
      const isOption = option.role ? before.role === option.role : before.hasAttribute(TAG);
      const text = isOption || before.querySelector("[role=option]") ? "" : tidy(before.innerText);
      if (text) return shorten(text, 60);
    }
  }
  return "";
}

// ---- What a dropdown shows of its choices

// A bare input has its chips beside it, in the box that is drawn around both.
function choiceBox(element) {
  if (element.localName !== "input") return element;
  if (isOutlined(element)) return null;
  const holder = element.parentElement;
  const isOwn = holder?.querySelectorAll("input:not([type=hidden]), textarea").length === 1;
  return isOwn && holder !== document.body && boxOf(holder).height <= MAX_CHIP_BOX_HEIGHT ? holder : null;
}

// Return the visible text nodes under `node` that hold words.
function wordNodes(node) {
  if (node.nodeType === Node.TEXT_NODE) return /[\p{L}\p{N}]/u.test(node.data) ? [node] : [];
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches(NOT_A_CHOICE)) return [];
  const style = getComputedStyle(node);
  const isUnseen = style.display === "none" || style.visibility !== "visible" || style.opacity === "0";
  return isUnseen || isClippedAway(style) ? [] : childrenOf(node).flatMap(wordNodes);
}

function choiceNodes(id) {
  const element = elementOf(id);
  const box = element && choiceBox(element);
  return box && !placeholderOf(element) ? wordNodes(box) : [];
}

api.shownChoices = (id) => choiceNodes(id).map((node) => tidy(node.data));

// Press the button that removes the chip with this text. Return whether there is one.
api.removeChip = (id, label) => {
  const node = choiceNodes(id).find((each) => tidy(each.data) === label);
  if (!node) return false;
  const box = choiceBox(elementOf(id));
  const isChip = (each) => each !== box && !each.querySelector("input") && wordNodes(each).length === 1;
  for (let chip = parentOf(node); isChip(chip); chip = parentOf(chip)) {
    const button = [...chip.querySelectorAll("*")].findLast((each) => isRemoveButton(each, node));
    if (!button) continue;
    for (const type of ["mousedown", "mouseup", "click"]) {
      button.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, composed: true }));
    }
    return true;
  }
  return false;
};

function isRemoveButton(element, chipText) {
  if (element.contains(chipText) || element.matches("a[href^=http], a[href^='/']")) return false;
  return element.matches("button, [role=button], svg, i") || /^[×✕✖⨯]$/.test(element.textContent.trim());
}

// ---- Placeholders that are drawn as ordinary text

// Return the text on a dropdown if it is only a prompt such as "Select…", or else "".
function placeholderOf(element) {
  const control = controlOf(element);
  if (control.localName === "select") {
    const option = control.selectedOptions[0];
    return option && !option.value && (option.disabled || option.hidden) ? tidy(option.label) : "";
  }
  const isDropdown = isFace(element) || (element.role === "combobox" && !isField(element));
  const nodes = isDropdown && !control.value ? wordNodes(element) : [];
  if (nodes.length !== 1) return "";
  const holder = parentOf(nodes[0]);
  const named = closest(holder, (each) => each === element || isNamedPlaceholder(each));
  // A choice is dimmed too while its list is open, and in a disabled field.
  const mayBeDimmed = control.ariaExpanded === "true" || statesOf(control).includes("disabled");
  const isDimmed = !mayBeDimmed && isFaint(holder) && !isFaint(control) && !isFaint(element);
  return isNamedPlaceholder(named) || isDimmed ? tidy(nodes[0].data) : "";
}

function isNamedPlaceholder(element) {
  if (/^(true)?$/.test(element.getAttribute("data-placeholder") ?? "no")) return true;
  const names = [element.id, ...element.classList];
  // Some widgets show the choice in the placeholder's element, and then say so in another class.
  return names.some((name) => /^[\w-]*placeholder$/i.test(name)) && !names.some((name) => /selected/i.test(name));
}

// Whether text is half transparent or a middle grey.
function isFaint(element) {
  const colour = getComputedStyle(element).color.match(/^rgba?\((.*)\)$/);
  if (!colour) return false;
  const [red, green, blue, alpha = 1] = colour[1].split(",").map(Number);
  const brightest = Math.max(red, green, blue);
  const darkest = Math.min(red, green, blue);
  return alpha <= 0.65 || (brightest - darkest < 24 && darkest > 108 && brightest < 195);
}
