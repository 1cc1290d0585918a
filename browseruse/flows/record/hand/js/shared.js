// What the scripts for recording by hand share. They are joined into one scope, and run first in each document, in the
// isolated world of the snapshot's scripts. The page can reach neither them nor their channel to Python.
// Python calls what is put on `hand`.
const hand = {};

const nodes = new Map(); // the elements that Python has been told of, by their ids
const idsOfNodes = new WeakMap();
const listeners = [];

function send(kind, data) {
  globalThis.browseruseReport(JSON.stringify({ kind, ...data }));
}

function idOf(node) {
  if (!idsOfNodes.has(node)) {
    idsOfNodes.set(node, nodes.size + 1);
    nodes.set(nodes.size + 1, node);
  }
  return idsOfNodes.get(node);
}

// Listen before the page does. Events that a script has made are no person's input, and are ignored.
function listen(types, handler) {
  const listener = (event) => event.isTrusted && handler(event);
  for (const type of types) {
    listeners.push([type, listener]);
    addEventListener(type, listener, true);
  }
}

// document.open() removes every listener. Adding one that is still there does nothing.
new MutationObserver(() => {
  for (const [type, listener] of listeners) addEventListener(type, listener, true);
}).observe(document, { childList: true });

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// Python dates the input that it delivers a little ahead, which no real input can be.
const isDelivered = (event) => event.timeStamp > performance.now() + 100;

// The snapshot's scripts can see into closed shadow roots, but are there only once the document has been read.
const parts = () => globalThis.bread?.parts;
const elementAt = (event) => parts()?.hitAt(event.clientX, event.clientY) ?? event.composedPath()[0];
const activeElement = () => (parts() ? parts().focused() : document.activeElement);

function ancestorsOf(node) {
  const ancestors = [];
  for (let each = node; each instanceof Element; each = parts() ? parts().parentOf(each) : each.parentElement) {
    ancestors.push(each);
  }
  return ancestors;
}

// Return which of the snapshot's `indices` stands for the element with this id, or null.
hand.indexOf = (id, indices) => {
  if (!parts()) return null;
  const byControl = new Map();
  for (const index of indices) {
    const element = globalThis.bread.elementOf(index);
    if (element) byControl.set(element, index).set(parts().controlOf(element), index);
  }
  for (const each of ancestorsOf(nodes.get(id))) {
    if (byControl.has(each)) return byControl.get(each);
    if (each.localName === "label" && byControl.has(each.control)) return byControl.get(each.control);
  }
  return null;
};
