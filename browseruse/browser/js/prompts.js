// Words that stand in a field and are not its value. `placeholderOf` knows those of dropdowns that mark them.

const PROMPT_WORDS = /^(please |bitte )?(select|choose|pick)\b|^(请选择|請選擇|選択)|(…|\.\.\.)$|^[-–—]{2}|^[-–—] .* [-–—]$/i;
const DATE_PATTERN = /^[dmyhsatjp]{2,4}([ ./:-]+[dmyhsatjp]{2,4})+$/i;
const EMPTY_MASK = /^(\+\d{1,3})?[ ()./:-]*__[ ()./:_-]*$/;

// Return the prompt that an empty field shows in place of a value, or "".
function promptOf(element) {
  const control = controlOf(element);
  if (control.localName === "select") {
    const option = control.selectedOptions[0];
    return option?.index === 0 && !option.value && (control.required || PROMPT_WORDS.test(tidy(option.label))) ? tidy(option.label) : "";
  }
  if (isEditable(control) && control.role !== "spinbutton") return editorPrompt(control);
  if (isTextInput(control) && control === element) return !isMasked(control) && isBlankMask(control) ? control.value : "";
  if (isEmptySegment(control)) return control.isContentEditable ? "" : tidy(control.textContent);
  const isDropdown = control.role === "combobox" || control.ariaHasPopup === "listbox";
  const nodes = isDropdown && !control.value && (control.role === "combobox" || givenName(control)) ? wordNodes(element) : [];
  if (nodes.length !== 1) return "";
  const holder = parentOf(nodes[0]);
  const isDimmed = isFaint(holder) || Number(getComputedStyle(holder).opacity) <= 0.7;
  const text = tidy(nodes[0].data);
  return isNamedPlaceholder(holder) || (isDimmed && PROMPT_WORDS.test(text)) ? text : "";
}

const isBlankMask = (input) => EMPTY_MASK.test(input.value) || (input.value === input.placeholder && DATE_PATTERN.test(input.value));

// An empty editor may hold its prompt as a part that cannot be edited or pointed at.
function editorPrompt(editor) {
  const part = editor.querySelector("[contenteditable=false]");
  if (!part || tidy(part.textContent) !== tidy(editor.textContent)) return "";
  const isPrompt = isNamedPlaceholder(part) || part.ariaHidden === "true" || getComputedStyle(part).pointerEvents === "none";
  return isPrompt ? tidy(part.textContent) : "";
}

// An empty field may be transparent until it has the focus, and show only the label that lies over it.
function showsOnlyItsLabel(element) {
  if (!isTextInput(element) || element.tabIndex < 0 || element.ariaHidden === "true" || faces.has(element)) return false;
  return labelsOf(element).some((label) => !label.contains(element) && isShown(label) && solid(meet(boxOf(label), boxOf(element))));
}
