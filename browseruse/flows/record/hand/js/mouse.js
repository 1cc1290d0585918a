// Holding the presses of mouse buttons.

const DRAG_PIXELS = 6;

const presses = new Map();
let wasClickDelivered = false;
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

function holdPress(event, element) {
  const box = element.getBoundingClientRect();
  press = { element, text: element.textContent, x: event.clientX, y: event.clientY, dx: 0, dy: 0, count: 1 };
  press.offset = { x: event.clientX - box.left, y: event.clientY - box.top };
  presses.set(heldCount + 1, press);
  pressesWaiting += 1;
  const shownBy = openerOf(element);
  press.undoers = shownBy?.by === "hover" ? keepInSight(element) : [];
  const modifiers = modifiersOf(event);
  hold("press", { button: event.button, modifiers, onlyFocuses: onlyFocuses(element), opener: shownBy });
}

hand.endPress = (number) => {
  for (const undo of presses.get(number).undoers.splice(0)) undo();
};

function followPress(event) {
  if (event.type === "mousedown") press.count = event.detail;
  if (press.isOver || event.type === "pointercancel" || (event.type === "drag" && !event.clientX)) return;
  press.dx = event.clientX - press.x;
  press.dy = event.clientY - press.y;
  press.hasMoved ||= Math.hypot(press.dx, press.dy) > DRAG_PIXELS;
  const buttonIsUp = event.type === "pointermove" && !event.buttons;
  const from = press.letThroughFrom;
  const hasMovedOn = from && Math.hypot(press.dx - from.dx, press.dy - from.dy) > DRAG_PIXELS;
  press.isLetThrough ||= event.type.startsWith("drag") || (event.type === "pointermove" && !buttonIsUp && hasMovedOn);
  press.isOver = buttonIsUp || /^(pointerup|mouseup|dragend)$/.test(event.type);
}

// A finger makes mouse events only once it is clear that it taps and does not scroll.
listen(["pointerdown", "mousedown"], (event) => {
  const isFinger = event.pointerType === "touch" || event.sourceCapabilities?.firesTouchEvents;
  if (event.type === (isFinger ? "mousedown" : "pointerdown")) beginPress(event);
});

const BUTTON_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "contextmenu"];
listen([...BUTTON_EVENTS, "pointermove", "drag", "dragend"], (event) => {
  if (event.type === "click") wasClickDelivered = isDelivered(event);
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
  const { x, y, dx, dy, hasMoved = false, isOver = false, isLetThrough = false } = presses.get(number);
  return { x, y, dx, dy, hasMoved, isOver, isLetThrough };
};

// The button is still down, so the rest of the drag can be the person's own, if the pointer moves on.
hand.letDragThrough = (number) => {
  const held = presses.get(number);
  held.letThroughFrom = { dx: held.dx, dy: held.dy };
  pressesWaiting = 0;
};

// The browser makes dblclick from the second click and dates it anew, so it goes the way that its click went.
listen(["dblclick"], (event) => {
  if (!wasClickDelivered && press) swallow(event);
});
