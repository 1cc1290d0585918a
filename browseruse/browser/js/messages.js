// How a page answers an action by its structure, whatever its language: alerts, error styles and invalid fields.

const ALERTS = "[role=alert], [aria-live=assertive]";
const STATUSES = "[role=status], [aria-live=polite], output";
const ERROR_STYLED = "[class*=error i], [class*=invalid i], [class*=alert-danger]";
const INVALID_FIELDS = "[aria-invalid=true], :is(input, select, textarea).is-invalid";
const ERROR_CLASS = /(?<!(no|without|hide)[-_]?)(error|invalid|danger|fail)/i;
const SUCCESS_CLASS = /success/i;
const MAX_MESSAGE_LENGTH = 400;
const MAX_CANDIDATES = 200;

// What the page held when the action began.
let earlierMessages = new WeakMap();
let earlierInvalidFields = new WeakSet();
let earlierFilledFields = new WeakSet();
let submittedForm = null;

const queryEverywhere = (selector) => [...roots].flatMap((root) => queryAll(root, selector));

// Utility classes such as "aria-invalid:border-red" apply only in some state, so they say nothing.
const plainClassesOf = (element) => [...element.classList].filter((name) => !/[:[]/.test(name)).join(" ");

// Whether a CSS colour is red, from a pale background to dark text. Pink, orange and grey are not.
function isRed(colour) {
  const [red, green, blue, alpha = 1] = (colour.match(/[\d.]+/g) ?? []).map(Number);
  if (!colour.startsWith("rgb") || alpha < 0.05) return false;
  const chroma = red - Math.min(green, blue);
  return chroma >= 12 && Math.abs(green - blue) < chroma / 4;
}

function looksLikeError(element) {
  const parts = [element, ...[...element.querySelectorAll("*")].slice(0, 20)].filter((part) => !isControl(part) && isShown(part));
  const classes = parts.map(plainClassesOf).join(" ");
  if (ERROR_CLASS.test(classes)) return true;
  if (SUCCESS_CLASS.test(classes)) return false;
  const style = getComputedStyle(element);
  return isRed(style.color) || isRed(style.backgroundColor);
}

// Returns { source, isError } if the element is a message or a part of one, and otherwise null.
function messageKindOf(element) {
  const alert = element.closest(ALERTS) ?? element.querySelector(ALERTS);
  if (alert) return { source: "alert_role", isError: looksLikeError(alert) };
  const status = element.closest(STATUSES);
  if (status) return { source: "status_role", isError: looksLikeError(status) };
  const isPageContent = element.closest("table, pre, code, nav, label, a, button") || element.querySelector("input, select, textarea");
  if (isPageContent || isField(element) || !ERROR_CLASS.test(plainClassesOf(element))) return null;
  return { source: "error_style", isError: true };
}

// Returns the messages on display, as a map from each element to its text.
function shownMessages() {
  const messages = new Map();
  for (const element of queryEverywhere(`${ALERTS}, ${STATUSES}, ${ERROR_STYLED}`).slice(0, MAX_CANDIDATES)) {
    if (element.textContent.length > 4 * MAX_MESSAGE_LENGTH || api.own.has(element)) continue;
    if (!element.checkVisibility({ visibilityProperty: true }) || !solid(boxOf(element))) continue;
    const text = tidy(element.innerText);
    if (/[\p{L}]/u.test(text) && text.length <= MAX_MESSAGE_LENGTH && messageKindOf(element)) messages.set(element, text);
  }
  return messages;
}

// Called when an action begins. Returns the texts of the messages that are there already.
function rememberMessages() {
  const messages = shownMessages();
  earlierMessages = new WeakMap(messages);
  earlierInvalidFields = new WeakSet(queryEverywhere(INVALID_FIELDS));
  earlierFilledFields = new WeakSet(queryEverywhere("input, textarea, select").filter((field) => field.value));
  submittedForm = null;
  return [...messages.values()];
}

function newMessages() {
  const fresh = [...shownMessages()].filter(([element, text]) => earlierMessages.get(element) !== text);
  return fresh.map(([element, text]) => ({ text, ...messageKindOf(element) }));
}

function invalidFields() {
  const shown = queryEverywhere(INVALID_FIELDS).filter((field) => field.checkVisibility());
  return shown.slice(0, MAX_CANDIDATES).map((field) => ({
    label: shorten(givenName(field) || field.getAttribute("name") || field.localName, 60),
    isEmpty: !valueOf(field),
    wasEmptied: !valueOf(field) && earlierFilledFields.has(field),
    wasInvalid: earlierInvalidFields.has(field),
    isInSubmittedForm: submittedForm !== null && field.form === submittedForm,
  }));
}

function noteSubmit(event) {
  submittedForm = event.target;
}

// ---- Reading fields back

// The value of a field, or for a checkbox, radio button or switch whether it is on.
function readBack(element) {
  const control = controlOf(element);
  if (isToggle(control) || control.matches("[aria-checked], [aria-pressed]")) {
    return String(statesOf(control).some((state) => state === "checked" || state === "pressed"));
  }
  const showsChoiceAsText = element.role === "combobox" && !isField(control);
  return valueOf(element) || (showsChoiceAsText ? tidy(element.innerText) : "");
}

const GUARDED_EVENTS = ["pointerup", "mouseup", "click", "keydown"];
let guardedFields = new Map();
let pressWasHeld = false;

// A field may change its value when it loses the focus, which is between the press of a button and its click.
// The click is then held back, so that the new value can be checked before anything is sent.
function holdPressIfFieldsChanged(event) {
  if (!event.isTrusted || (event.type === "keydown" && event.key !== "Enter")) return;
  for (const [element, value] of guardedFields) {
    if (element.isConnected && readBack(element) !== value) pressWasHeld = true;
  }
  if (pressWasHeld) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === "click" || event.type === "keydown") {
    guardedFields.clear(); // the page has the press now, and may empty its form
  }
}

function stopGuardingFields() {
  guardedFields = new Map();
  pressWasHeld = false;
  for (const type of GUARDED_EVENTS) removeEventListener(type, holdPressIfFieldsChanged, true);
}

// Returns the value of each field, or null for one that is gone. With `guard`, the next press is held if one changes.
api.readFields = (ids, guard) => {
  const elements = ids.map(elementOf);
  stopGuardingFields();
  if (guard) {
    guardedFields = new Map(elements.filter(Boolean).map((element) => [element, readBack(element)]));
    for (const type of GUARDED_EVENTS) addEventListener(type, holdPressIfFieldsChanged, true);
  }
  return elements.map((element) => element && readBack(element));
};
