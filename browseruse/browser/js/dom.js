// What the other scripts share. All but probe.js and system_dialogs.js are joined into one scope, in a world that the page cannot touch.
// Python calls what is put on `api`.
const api = { own: new WeakSet() }; // `own`: elements that we put on the page, which are neither read nor watched
const TAG = "data-bread-id";
// A function that cannot do its work answers with a problem in words, and one of the codes in core/errors.py.
const NO_LONGER_THERE = { code: "gone", problem: "is no longer on the page" };

// ---- Asking probe.js

let reply = "";
performance.addEventListener("bread:reply", (event) => (reply = event.detail));
const questionEvent = new MouseEvent(""); // one serves for all questions, since making an event costs more than sending it
function probe(question, element = null) {
  reply = "";
  questionEvent.initMouseEvent("bread:" + question, false, false, null, 0, 0, 0, 0, 0, false, false, false, false, 0, element);
  performance.dispatchEvent(questionEvent);
  return reply;
}

// ---- Numbers. The attribute is only their outward sign, so nothing that a page does to it can change these maps.

const numbers = new WeakMap(), numbered = new Map();
function number(element, fresh) {
  if (!numbers.has(element)) {
    numbers.set(element, fresh());
    numbered.set(numbers.get(element), new WeakRef(element));
  }
  const id = numbers.get(element);
  if (element.getAttribute(TAG) !== `${id}`) element.setAttribute(TAG, id);
  return id;
}
function elementOf(id) {
  const element = numbered.get(id)?.deref();
  return element?.isConnected ? element : null;
}
api.elementOf = elementOf;

// A label or an editor's box stands in for the hidden control that it operates.
const standIns = new WeakMap();
const controlOf = (element) => standIns.get(element) ?? element;

// ---- The tree as it is rendered: through slots and shadow roots, closed ones too.

const closedRoots = new WeakMap(), roots = new Set([document]);
const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);
api.adopt = (root) => void closedRoots.set(root.host, root);

// A form's fields shadow its properties: <input name="children">. So these go by the prototypes.
const getter = (type, name) => Function.prototype.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
const firstChildOf = getter(Node, "firstChild"), parentNodeOf = getter(Node, "parentNode"), childElementsOf = getter(Element, "children");

function childrenOf(element) {
  if (element.localName === "slot" && element.assignedNodes?.().length) return element.assignedNodes();
  const children = [];
  for (let node = firstChildOf(shadowOf(element) ?? element); node; node = node.nextSibling) children.push(node);
  return children;
}
function parentOf(node) {
  const parent = parentNodeOf(node), closed = parent && closedRoots.get(parent);
  const slot = closed ? [...closed.querySelectorAll("slot")].find((each) => each.assignedNodes().includes(node)) : node.assignedSlot;
  return slot ?? (parent instanceof ShadowRoot ? parent.host : parent?.nodeType === 1 ? parent : null);
}
function closest(node, test) {
  while (node && !(node.nodeType === 1 && test(node))) node = parentOf(node);
  return node;
}
const contains = (outer, node) => !!closest(node, (each) => each === outer);

function hitAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  if (api.own.has(hit)) hit = document.elementsFromPoint(x, y).find((each) => !api.own.has(each));
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit && !contains(inner, hit); ) hit = inner;
  return hit;
}
function focused() {
  let active = document.activeElement;
  while (active && shadowOf(active)?.activeElement) active = shadowOf(active).activeElement;
  return active;
}

// ---- Boxes and text

const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
function boxOf(element) {
  const box = element.getBoundingClientRect();
  return (box.width && box.height) || !element.ownerSVGElement ? box : strokeBox(element, box);
}
const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
const meet = (a, b) => ({
  left: Math.max(a.left, b.left), top: Math.max(a.top, b.top), right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom),
});
const join = (a, b) => ({
  left: Math.min(a.left, b.left), top: Math.min(a.top, b.top), right: Math.max(a.right, b.right), bottom: Math.max(a.bottom, b.bottom),
});
const solid = (box) => box.right - box.left > 1 && box.bottom - box.top > 1;
const area = (box) => (solid(box) ? (box.right - box.left) * (box.bottom - box.top) : 0);
const gap = (a, b) => Math.max(0, a.top - b.bottom, b.top - a.bottom, a.left - b.right, b.left - a.right);
const sameRow = (a, b) => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > Math.min(a.bottom - a.top, b.bottom - b.top) / 2;
const isShown = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && solid(boxOf(element));

// Where a frame's own viewport lies in this one, and how it is scaled.
function frameOrigin(frame) {
  const box = boxOf(frame), style = getComputedStyle(frame), scale = box.width / frame.offsetWidth || 1;
  const x = box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale;
  return { x, y: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale, scale };
}

const pageScroller = () => document.scrollingElement ?? document.documentElement;
function scrolls(element, style = getComputedStyle(element)) {
  if (element === document.documentElement || isPageBody(element)) return false;
  const scrollable = (overflow) => overflow === "auto" || overflow === "scroll";
  return (scrollable(style.overflowY) && element.scrollHeight > element.clientHeight + 2) ||
    (scrollable(style.overflowX) && element.scrollWidth > element.clientWidth + 2);
}
// The body's overflow is the viewport's, unless the root has its own.
const isPageBody = (element) => element === document.body && getComputedStyle(document.documentElement).overflow === "visible";

// One line of plain text: no control characters, and none of the invisible or private ones that icon fonts use.
const tidy = (text) =>
  (text ?? "").replace(/[\u00ad\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\ue000-\uf8ff]|[\u{e0000}-\u{e001f}]/gu, "").replace(/[\s\x00-\x1f\x7f-\x9f]+/g, " ").trim().toWellFormed();
const shorten = (text, most) => (text.length > most ? text.slice(0, most).toWellFormed() + "…" : text);

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
// Frames stop in a hidden tab or frame, so never wait on one alone.
const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), pause(50)]);
const nextTask = () => new Promise((resolve) => {
  const channel = new MessageChannel();
  channel.port1.onmessage = () => (channel.port1.close(), resolve());
  channel.port2.postMessage(0);
});
