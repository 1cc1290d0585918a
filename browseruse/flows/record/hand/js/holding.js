// A press may take its target off the page, so it is kept from the page until Python has described the target. Python
// then delivers it as a real event. Whatever the person does meanwhile waits behind it, so that the order is kept.

const DRAG_PIXELS = 6;
const MAX_POPUP_GAP = 40;
const MODIFIER_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Fn|Process|Dead|Unidentified)$/;
const SCROLLING_KEYS = /^(PageUp|PageDown|Home|End)$/;

let heldCount = 0; // how many inputs this document has held
let isHolding = false;
let pressesWaiting = 0;

function hold(kind, data) {
  endEdit();
  isHolding = true;
  heldCount += 1;
  send(kind, { ...data, held: heldCount, clock: Date.now() });
}

// Another frame holds an input.
hand.startHolding = () => {
  isHolding = true;
};

// Let input through again, unless some has been held that Python does not know of yet.
hand.stopHolding = (knownCount) => {
  if (knownCount !== heldCount) return;
  isHolding = false;
  pressesWaiting = 0;
};

// As the browser's protocol counts them.
function modifiersOf(event) {
  return Number(event.altKey) + 2 * Number(event.ctrlKey) + 4 * Number(event.metaKey) + 8 * Number(event.shiftKey);
}

// ---- What brought a target into sight, if that was a click in a field or the pointer's resting on something

let visibleBefore = null;
let opener = null;

hand.noteWhatIsVisible = (unlessNoted = false) => {
  if (unlessNoted && visibleBefore) return;
  visibleBefore = new WeakSet([...document.getElementsByTagName("*")].filter(isVisible));
  opener = null;
};

const isVisible = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });

listen(["pointerover"], (event) => {
  const isKnown = visibleBefore?.has(event.target);
  if (isKnown && !isHolding && opener?.by !== "click") opener = { element: event.target, by: "hover" };
});

function openerOf(target) {
  if (!opener || visibleBefore.has(target) || target.getRootNode() !== document || !parts()) return null;
  const newParts = ancestorsOf(target).filter((each) => !visibleBefore.has(each));
  const box = opener.element.getBoundingClientRect();
  const isFloating = (each) => /^(absolute|fixed)$/.test(getComputedStyle(each).position);
  const isPopup = newParts.some((each) => isFloating(each) && parts().gap(each.getBoundingClientRect(), box) < MAX_POPUP_GAP);
  const reactsToHover = ancestorsOf(opener.element).some((each) => each.contains(target) && parts().opensOnHover(each));
  if (opener.by === "click" || isPopup || reactsToHover) return { id: idOf(opener.element), by: opener.by };
  return null;
}

// ---- The mouse

const presses = new Map();
let press = null; // the latest one, if it is kept from the page

function isOnScrollbar(event) {
  const element = event.composedPath()[0];
  if (element === document.documentElement) return event.clientX >= element.clientWidth || event.clientY >= innerHeight - 1;
  const overflows = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
  const isOutside = event.offsetX >= element.clientWidth || event.offsetY >= element.clientHeight;
  return element.clientWidth > 0 && overflows && isOutside;
}

// Whether a press there only puts the caret in a field, or opens the browser's own list.
function onlyFocuses(element) {
  if (element.closest("select")) return true;
  if (isEditor(element)) return !element.closest("a, button");
  const opensList = element.matches("[role=combobox], [aria-haspopup]") && element !== activeElement();
  return takesText(element) && !opensList;
}

function beginPress(event) {
  const element = elementAt(event);
  const isForTheBrowser = event.button > 2 || isOnScrollbar(event);
  if (isDelivered(event)) {
    if (onlyFocuses(element)) noteFieldClick(element);
    return;
  }
  press = null;
  if (pressBar(event) || pressToPick(event, element)) {
    press = { isOver: true };
  } else if (!isHolding && onlyFocuses(element)) {
    noteFieldClick(element);
  } else if (!isForTheBrowser) {
    holdPress(event, element);
  }
}

function noteFieldClick(field) {
  if (field === activeElement() && opener?.by === "click") return;
  hand.noteWhatIsVisible();
  opener = { element: field, by: "click" };
}

function holdPress(event, element) {
  const box = element.getBoundingClientRect();
  press = { element, text: element.textContent, x: event.clientX, y: event.clientY, dx: 0, dy: 0, count: 1 };
  press.offset = { x: event.clientX - box.left, y: event.clientY - box.top };
  presses.set(heldCount + 1, press);
  pressesWaiting += 1;
  hold("press", {
    button: event.button,
    modifiers: modifiersOf(event),
    onlyFocuses: onlyFocuses(element),
    opener: openerOf(element),
  });
}

function followPress(event) {
  if (event.type === "mousedown") press.count = event.detail;
  if (press.isOver || event.type === "pointercancel" || (event.type === "drag" && !event.clientX)) return;
  press.dx = event.clientX - press.x;
  press.dy = event.clientY - press.y;
  press.hasMoved ||= Math.hypot(press.dx, press.dy) > DRAG_PIXELS;
  const buttonIsUp = event.type === "pointermove" && !event.buttons;
  press.isOver = buttonIsUp || /^(pointerup|mouseup|dragend)$/.test(event.type);
}

// A finger makes mouse events only once it is clear that it taps and does not scroll.
listen(["pointerdown", "mousedown"], (event) => {
  const isFinger = event.pointerType === "touch" || event.sourceCapabilities?.firesTouchEvents;
  if (event.type === (isFinger ? "mousedown" : "pointerdown")) beginPress(event);
});

const BUTTON_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
listen([...BUTTON_EVENTS, "pointermove", "drag", "dragend"], (event) => {
  if (!press || isDelivered(event) || event.pointerType === "touch") return;
  followPress(event);
  if (press.isLetThrough || !BUTTON_EVENTS.includes(event.type)) return;
  if (/up$/.test(event.type)) press.releasedAt = event.timeStamp;
  const isMadeByKey = event.type === "click" && event.timeStamp !== press.releasedAt;
  if (isMadeByKey || (event.type === "contextmenu" && event.button !== 2)) return;
  // Cancelling pointerdown would suppress mousedown, which counts the clicks and moves the focus.
  if (event.type === "pointerdown") event.stopImmediatePropagation();
  else swallow(event);
});

// A menu must not close because the pointer has moved on while its item's press waits.
listen(["pointerout", "pointerleave", "mouseout", "mouseleave", "pointerover", "mouseover", "mousemove"], (event) => {
  if (pressesWaiting > 0 && !isDelivered(event)) event.stopImmediatePropagation();
});

// Return where the press now belongs, since the page may have moved or redrawn its element. Null if that has gone.
hand.locatePress = (number) => {
  const held = presses.get(number);
  const hitAt = (x, y) => parts()?.hitAt(x, y) ?? document.elementFromPoint(x, y);
  if (!held.element.isConnected) {
    const successor = hitAt(held.x, held.y);
    if (successor?.localName !== held.element.localName || successor.textContent !== held.text) return null;
    held.element = successor;
  }
  const pointOn = (box) => ({ x: box.left + held.offset.x, y: box.top + held.offset.y });
  const reaches = ({ x, y }) => ancestorsOf(hitAt(x, y)).includes(held.element);
  const isInView = ({ x, y }) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
  let point = [held, pointOn(held.element.getBoundingClientRect())].find(reaches);
  if (!point && !isInView(pointOn(held.element.getBoundingClientRect()))) {
    held.element.scrollIntoView({ block: "center", behavior: "instant" });
  }
  const box = held.element.getBoundingClientRect();
  point ??= [pointOn(box), { x: box.left + box.width / 2, y: box.top + box.height / 2 }].find(reaches);
  if (!point) return null;
  const { dx, dy, count, hasMoved = false, isOver = false } = held;
  return { id: idOf(held.element), x: point.x, y: point.y, dx, dy, count, hasMoved, isOver };
};

hand.pointWithin = (index, x, y) => {
  const box = globalThis.bread.elementOf(index).getBoundingClientRect();
  return [Math.round(x - box.left), Math.round(y - box.top)];
};

hand.pressState = (number) => {
  const { x, y, dx, dy, hasMoved = false, isOver = false } = presses.get(number);
  return { x, y, dx, dy, hasMoved, isOver };
};

// The button is still down, so the rest of the drag can be the person's own. Return false if it is too late for that.
hand.letDragThrough = (number) => {
  const held = presses.get(number);
  held.isLetThrough = !held.isOver;
  pressesWaiting = 0;
  return held.isLetThrough;
};

// ---- The keyboard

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

function describeKey(event) {
  const { key, code, keyCode, location } = event;
  return { key, code, keyCode, location, modifiers: modifiersOf(event) };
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
  } else if (isHolding && !isDelivered(event)) {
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
