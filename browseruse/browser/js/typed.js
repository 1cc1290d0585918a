// Reading a field back after typing, and noticing when the page changes it as the focus leaves.

const MAX_LEVELS_TO_CHIP = 4;

let typedText = ""; // what was meant to go into `typingInto`; empty for a secret
let textBefore = ""; // what that field held before
let copiedText = null; // the whole text of an editor that draws only part of it
let valueOnLeaving = null; // what the field held when it began to lose the focus

function beginTyping(field, text) {
  typingInto = field;
  typedText = text;
  textBefore = ownText(field);
  copiedText = null;
  valueOnLeaving = null;
  took = false;
}

// The text in a field itself, without the chips or the choice that its face shows.
function ownText(field) {
  return isFace(field) ? controlOf(field).value : valueOf(field);
}

api.hasText = () => ownText(typingInto) !== "";
api.ignoredKeys = () => !took && ownText(typingInto) === textBefore;

// Return the field with the code boxes or the later fields that the typing ran on into.
function fieldsTypedInto(first) {
  const boxes = first ? codeBoxes(controlOf(first)) : [];
  if (boxes.length > 1) return boxes;
  const active = focused();
  if (!active || active === typingInto || !isTextInput(active) || !isTextInput(typingInto)) return [typingInto];
  const inputs = [...typingInto.getRootNode().querySelectorAll("input")];
  const following = inputs.slice(inputs.indexOf(typingInto) + 1, inputs.indexOf(active) + 1);
  // Typing runs on only from a field that is full. Otherwise the page has merely moved the focus.
  return typingInto.value.length < typedText.length || !typedText ? [typingInto, ...following] : [typingInto];
}

// Describe what the field holds now. Return null if it has gone, or if its value tells nothing.
api.typed = (id) => {
  const first = elementOf(id);
  if (!typingInto?.isConnected || isTerminal(typingInto) || (typingInto !== first && api.typesBlind())) return null;
  const control = controlOf(typingInto);
  const fields = fieldsTypedInto(first);
  const isSecret = isMasked(control);
  if (isSecret) fields.forEach((field) => masked.add(field));
  const value = copiedText ?? fields.map(ownText).join("");
  const boxes = first ? codeBoxes(controlOf(first)).length : 0;
  const wasEmptied = value === "" && took && stirred;
  return {
    value,
    alsoReads: control.ariaValueNow !== null && !isTextInput(control) ? [control.ariaValueNow] : [],
    masked: isSecret,
    joined: fields.length > 1,
    room: boxes > 1 ? boxes : (control.maxLength ?? 0),
    stirred,
    consumed: wasEmptied && (isSecret || boxes > 1 || isShownBeside(typingInto, typedText)),
    completed: isCompleted(control),
    showsPart: isDrawnEditor(typingInto) && copiedText === null && showsPartOfTypedText(value),
  };
};

// Whether text that has left its field now stands beside it, as chips or as a new item of a list.
function isShownBeside(field, text) {
  let holder = field;
  for (let level = 0; level < MAX_LEVELS_TO_CHIP; level++) holder = holder.parentElement ?? holder;
  const shown = tidy(holder.innerText).toLowerCase();
  const parts = text.split(/[,;\s]+/).filter(Boolean);
  return parts.length > 0 && parts.every((part) => shown.includes(part.toLowerCase()));
}

// Whether the page has added the rest of a suggestion, and selected it.
function isCompleted(control) {
  if (!typedText || !isTextInput(control) || control.value.length <= typedText.length) return false;
  return control.selectionStart === typedText.length && control.selectionEnd === control.value.length;
}

// For an editor that cannot be read whole: it shows something new, and none of its old lines that should have gone.
function showsPartOfTypedText(shown) {
  const squeeze = (text) => text.replace(/\s/g, "");
  const wanted = squeeze(typedText);
  const lines = shown.split("\n").map(squeeze).filter((line) => /\D/.test(line));
  const strangers = lines.filter((line) => !wanted.includes(line));
  return strangers.length < lines.length && !strangers.some((line) => squeeze(textBefore).includes(line));
}

// Ask an editor for its selected text, as copying does. The real clipboard is not touched.
api.readByCopying = async () => {
  await nextFrame();
  const clipboardData = new DataTransfer();
  const event = new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true, composed: true });
  controlOf(typingInto).dispatchEvent(event);
  copiedText = clipboardData.getData("text/plain") || null;
};

// ---- Leaving the field

// These come before the page's own handlers. A button that sets the field has done so earlier, on mousedown.
for (const type of ["change", "blur"]) {
  addEventListener(type, noteValueOnLeaving, true);
}

function noteValueOnLeaving(event) {
  if (event.isTrusted && typingInto && event.composedPath().includes(controlOf(typingInto))) {
    valueOnLeaving ??= ownText(typingInto);
  }
}

// Whether pressing `element` is a press on a button that takes the focus from the field that was last typed into.
function leavesTypedField(element) {
  const control = typingInto && controlOf(typingInto);
  if (!control || focused() !== control || !isTextInput(control) || isMasked(control)) return false;
  valueOnLeaving = null;
  return roleOf(element) === "button";
}

// Return how the field changed as it lost the focus, or null if it did not.
api.changeOnLeaving = async () => {
  await nextTask();
  await nextTask();
  if (valueOnLeaving === null || !typingInto.isConnected) return null;
  const now = ownText(typingInto);
  if (now === valueOnLeaving || (now === "" && isShownBeside(typingInto, valueOnLeaving))) return null;
  const control = controlOf(typingInto);
  return { label: givenName(control) || tidy(control.placeholder || control.name), earlier: [valueOnLeaving, typedText], now };
};

// Swallow the rest of the click that has begun.
api.cancelClick = () => {
  missed = true;
};

// ---- Pressing Enter in the field

// Enter fires `change`, then clicks the form's button, then submits. The last two wait if the first changed the value.
let valueAtEnter = null;
let submitWasHeld = false;

for (const type of ["click", "submit"]) {
  addEventListener(type, holdSubmitIfChanged, true);
}
addEventListener("keyup", () => (valueAtEnter = null), true);

function holdSubmitIfChanged(event) {
  if (valueAtEnter === null) return;
  // A field that is empty now has been used by the page's own key handler.
  if (!event.isTrusted || [valueAtEnter, ""].includes(ownText(typingInto))) {
    valueAtEnter = null; // the page has the press now, and may empty its form
    return;
  }
  submitWasHeld = true;
  event.preventDefault();
  event.stopImmediatePropagation();
}

// Guard the next press of Enter. Return false if the field is in no form, so that there is nothing to guard.
api.guardSubmit = () => {
  const control = typingInto?.isConnected && controlOf(typingInto);
  submitWasHeld = false;
  valueAtEnter = control && isTextInput(control) && control.form ? ownText(typingInto) : null;
  return valueAtEnter !== null;
};

api.submitWasHeld = () => submitWasHeld;
