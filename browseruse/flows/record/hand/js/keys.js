// Holding the keys that may be steps, and all keys while something else is held.

const MODIFIER_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Fn|Process|Dead|Unidentified)$/;
const SCROLLING_KEYS = /^(PageUp|PageDown|Home|End)$/;
const TYPE_AHEAD_MS = 1000;

let typedAheadAt = -Infinity;
let pressedAt = 0; // when the last key was pressed, in milliseconds since 1970
const heldKeys = new Set();
let isNextKeyCleared = false;

hand.clearNextKey = () => {
  isNextKeyCleared = true;
};

function isBrowserShortcut(event) {
  if (/^F\d+$/.test(event.key)) return event.key !== "F2";
  if (event.altKey && !event.ctrlKey) return /^(Arrow|Home)/.test(event.key);
  return (event.ctrlKey || event.metaKey) && !event.altKey && /^([lrtnwfpd+=\-\d]|Tab|Page.*)$/i.test(event.key);
}

// Whether the key may be a step of its own, and not a part of typing, copying or scrolling.
function mayBeStep(event) {
  const element = activeElement();
  if ((event.ctrlKey || event.metaKey) && !event.altKey) return /^(Enter|s|k)$/.test(event.key);
  if (element?.localName === "select") return event.key === "Tab";
  if (element?.localName === "input" && PICKER_TYPES.test(element.type)) return event.key === "Enter";
  if (!takesText(element)) return !SCROLLING_KEYS.test(event.key) && !(event.repeat && element === document.body);
  if (/^(Tab|Escape)$/.test(event.key)) return true;
  if (element.localName !== "input") return event.key === "Enter" && !event.shiftKey;
  return event.key === "Enter" || (/^Arrow(Up|Down)$/.test(event.key) && element.type !== "number");
}

// A select joins letters into one word by their times, and the first letter's choice holds up the rest. So all are held.
const isTypeAhead = (event) => activeElement()?.localName === "select" && /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
const continuesTypeAhead = (event) => event.key === " " && event.timeStamp - typedAheadAt < TYPE_AHEAD_MS;

function describeKey(event) {
  const { key, code, keyCode, location } = event;
  // A busy page hears of a key late. And a select ignores one that is dated before the last, however little.
  pressedAt = Math.max(pressedAt + 1, Date.now() - (performance.now() - event.timeStamp));
  return { key, code, keyCode, location, pressedAt, modifiers: modifiersOf(event) };
}

listen(["keydown"], (event) => {
  if (event.isComposing || MODIFIER_KEYS.test(event.key) || isBrowserShortcut(event)) return;
  if (isDelivered(event) && isNextKeyCleared) {
    isNextKeyCleared = false;
    return;
  }
  const element = activeElement() ?? document.documentElement;
  if (!isDelivered(event) && keyForBar(event)) {
    // The bar has taken it.
  } else if ((isHolding || isTypeAhead(event) || continuesTypeAhead(event)) && !isDelivered(event)) {
    if (isTypeAhead(event)) typedAheadAt = event.timeStamp;
    hold("waiting_key", describeKey(event));
  } else if (mayBeStep(event)) {
    const field = takesText(element) ? describeField(element) : null;
    hold("key", { ...describeKey(event), id: idOf(element), field, comesFirst: isDelivered(event) });
  } else {
    if (event.key.length === 1 || /^(Backspace|Delete|Enter|Arrow(Up|Down))$/.test(event.key)) mayEdit();
    if (opener?.by === "click") opener = null;
    return;
  }
  heldKeys.add(`${event.code} ${isDelivered(event)}`);
  swallow(event);
});

listen(["keyup"], (event) => {
  if (heldKeys.delete(`${event.code} ${isDelivered(event)}`)) swallow(event);
});

// Text that comes with no key, such as an emoji from a picker.
listen(["beforeinput"], (event) => {
  if (!isHolding || hand.isDeliveringKey || event.inputType !== "insertText") return;
  swallow(event);
  hold("waiting_text", { text: event.data });
});

hand.setDeliveringKey = (isDelivering) => {
  hand.isDeliveringKey = isDelivering;
  reportEdit();
};
