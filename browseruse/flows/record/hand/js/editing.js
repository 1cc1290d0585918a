// Typing reaches its field at once, so that the caret, pasting and input methods work as ever. Python is told the value.

const NOT_FOR_TEXT = /^(button|submit|reset|image|checkbox|radio|file|hidden)$/;
const PICKER_TYPES = /^(date|time|datetime-local|month|week|color|range)$/;

const passwordFields = new WeakSet(); // a field stays one when the page shows its text
let edited = null; // the field that is being typed into, and the value that was last reported

function isEditor(element) {
  return Boolean(element?.isContentEditable || element?.editContext);
}

function takesText(element) {
  if (element?.localName === "input") return !NOT_FOR_TEXT.test(element.type) && !element.readOnly;
  if (element?.localName === "textarea") return !element.readOnly;
  return isEditor(element);
}

function isPasswordField(field) {
  const isMasked = field.type === "password" || (getComputedStyle(field).webkitTextSecurity ?? "none") !== "none";
  if (isMasked || /\b(current|new)-password\b/.test(field.autocomplete ?? "")) passwordFields.add(field);
  return passwordFields.has(field);
}

new MutationObserver((records) => {
  for (const record of records) {
    if (record.oldValue === "password") passwordFields.add(record.target);
  }
}).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });

function textIn(field) {
  if (field.localName === "input" || !parts()) return field.value ?? field.innerText;
  return parts().valueOf(editorBoxOf(field) ?? field);
}

// An editor that draws its own text takes keys through a field that cannot be seen.
const editorBoxOf = (field) => ancestorsOf(field).slice(1).find((each) => parts()?.controlOf(each) === field);

function describeField(field) {
  return {
    id: idOf(field),
    text: textIn(field),
    isPassword: isPasswordField(field),
    isMultiline: field.localName !== "input",
    origin: self.origin,
  };
}

// Enter adds a line in most multi-line fields, but in some, such as a chat's, it sends the text.
let contentAtEnter = null;
const contentOf = (field) => (editorBoxOf(field) ?? field).innerHTML + (field.value ?? "");

hand.beforeEnter = (id) => {
  contentAtEnter = contentOf(nodes.get(id));
};

hand.hasNewLine = (id) => {
  const field = nodes.get(id);
  if (!field.isConnected || contentOf(field) === contentAtEnter || !textIn(field).trim()) return false;
  send("edit", describeField(field));
  return true;
};

// Editors and input masks cancel the browser's own editing, so the value is compared after anything that may edit.
function mayEdit() {
  const field = activeElement();
  if (!takesText(field)) return;
  if (edited?.field !== field) {
    reportEdit();
    edited = { field, text: textIn(field) };
  }
  setTimeout(reportEdit, 0);
}

function reportEdit() {
  if (!edited?.field.isConnected || textIn(edited.field) === edited.text) return;
  edited.text = textIn(edited.field);
  send("edit", describeField(edited.field));
}

// From here on, a change of the field is the page's doing.
function endEdit() {
  reportEdit();
  edited = null;
}

hand.flush = reportEdit;

listen(["beforeinput", "paste", "cut"], mayEdit);
listen(["keyup"], reportEdit);
listen(["focusout"], () => {
  if (activeElement() !== edited?.field) endEdit();
});
listen(["input"], (event) => {
  const field = parts()?.focused()?.getRootNode().host === event.target ? activeElement() : event.composedPath()[0];
  if (field.localName === "select" || field.type === "file") {
    holdChoice(event);
  } else if (field.localName === "input" && (PICKER_TYPES.test(field.type) || field.matches(":autofill"))) {
    send("edit", describeField(field));
  } else {
    reportEdit();
  }
});

// ---- Choices in a select or a file chooser. The page hears of one only after its field has been described.

const choices = new Map(); // by the id of their field

function holdChoice(event) {
  const field = event.composedPath()[0];
  event.stopImmediatePropagation();
  field.addEventListener("change", holdChange, true);
  const options = [...(field.selectedOptions ?? [])];
  choices.set(idOf(field), options);
  // A choice that a delivered key has made comes before the input that waits behind that key.
  const choice = { id: idOf(field), comesFirst: Boolean(hand.isDeliveringKey) };
  if (field.type === "file") hold("files", { ...choice, count: field.files.length });
  else hold("choice", { ...choice, labels: options.map((option) => option.label.trim()) });
}

function holdChange(event) {
  if (event.isTrusted && choices.has(idsOfNodes.get(event.composedPath()[0]))) event.stopImmediatePropagation();
}
listen(["change"], holdChange);

// The events of a file field that is in no document never reach the window.
hand.watchFileField = (field) => {
  if (!field.isConnected) field.addEventListener("input", holdFiles, true);
};
const holdFiles = (event) => event.isTrusted && holdChoice(event);

hand.fileOf = (id, position) => nodes.get(id).files[position];

hand.announceChoice = (id) => {
  const field = nodes.get(id);
  for (const option of field.options ?? []) option.selected = choices.get(id).includes(option);
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
};
