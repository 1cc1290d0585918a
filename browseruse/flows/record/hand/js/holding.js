// A press may take its target off the page, so it is kept from the page until Python has described the target. Python
// then delivers it as a real event. Whatever the person does meanwhile waits behind it, so that the order is kept.

let heldCount = 0; // how many inputs this document has held
let isHolding = false;
let pressesWaiting = 0;

function hold(kind, data) {
  endEdit();
  isHolding = true;
  heldCount += 1;
  showWaiting(true);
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
  showWaiting(false);
  pressesWaiting = 0;
};

// As the browser's protocol counts them.
function modifiersOf(event) {
  return Number(event.altKey) + 2 * Number(event.ctrlKey) + 4 * Number(event.metaKey) + 8 * Number(event.shiftKey);
}
