// Text that is laid out in plain view, and that a person still cannot see: on the back of a card, under a lid, or in
// the colour of its background.

const MIN_TEXT_HEIGHT = 4;
const MAX_LIDDED_SIDE = 400; // something larger is a panel under an overlay, which has rules of its own
const MAX_LIDDED_CHILDREN = 4;
const NO_COLOUR = "rgba(0, 0, 0, 0)";
const isOpaque = (colour) => colour.startsWith("rgb(");

// Whether an element has its back to the viewer, and is not drawn from behind.
function isTurnedAway(element, style) {
  if (style.backfaceVisibility !== "hidden") return false;
  const hasOwnSide = (child) => getComputedStyle(child).transform !== "none";
  if (style.transformStyle === "preserve-3d" && [...childElementsOf(element)].some(hasOwnSide)) return false;
  let matrix = turnOf(style);
  for (let holder = parentOf(element); holder; holder = parentOf(holder)) {
    const outer = getComputedStyle(holder);
    if (outer.transformStyle !== "preserve-3d") break;
    matrix = turnOf(outer).multiply(matrix);
  }
  return matrix.inverse().m33 < 0;
}

// The `rotate` and `transform` properties as one matrix.
function turnOf(style) {
  const matrix = new DOMMatrix(style.transform);
  const parts = style.rotate.split(" ");
  const degrees = parseFloat(parts.pop());
  const axis = { x: [1, 0, 0], y: [0, 1, 0] }[parts[0]] ?? parts.map(Number);
  return axis.length === 3 ? new DOMMatrix().rotateAxisAngle(...axis, degrees).multiply(matrix) : matrix;
}

// Return the opaque child that lies over all the rest of a small box, if it has one.
function lidOf(element, box) {
  const children = childElementsOf(element);
  if (!children.length || children.length > MAX_LIDDED_CHILDREN) return null;
  if (box.width > MAX_LIDDED_SIDE || box.height > MAX_LIDDED_SIDE || !solid(box)) return null;
  for (const child of children) {
    const style = getComputedStyle(child);
    if (style.position !== "absolute" || style.opacity !== "1" || !isOpaque(style.backgroundColor)) continue;
    if (area(meet(boxOf(child), box)) < 0.8 * area(box) || element.querySelector("a, button, input, select, textarea")) continue;
    if (isOnTop(child, box)) return child;
  }
  return null;
}

// The text of a box may reach beyond its lid, or lie on it.
function isUnderLid(node, box, lid) {
  return !contains(lid, node) && area(meet(box, boxOf(lid))) > 0.9 * area(box) && isOnTop(lid, box) && !takesNoPointer(node);
}

const takesNoPointer = (node) => getComputedStyle(parentOf(node)).pointerEvents === "none";
const isOnTop = (element, box) => contains(element, hitAt((box.left + box.right) / 2, (box.top + box.bottom) / 2));

// Whether text is too small to be seen, or has no ink that shows on its background.
function isInvisibleInk(node, style, box) {
  const holder = parentOf(node);
  if (box.bottom - box.top < MIN_TEXT_HEIGHT && !holder.ownerSVGElement) return true;
  if (holder.ownerSVGElement) return style.stroke === "none" && (style.fillOpacity === "0" || ["none", NO_COLOUR].includes(style.fill));
  const ink = style.color;
  const ownBackground = style.backgroundColor;
  if (ink !== ownBackground && (ink !== "rgb(255, 255, 255)" || ownBackground !== NO_COLOUR)) return false;
  if (style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px" || style.webkitTextFillColor !== ink) return false;
  return plainBackgroundOf(holder, box) === ink;
}

// Return the one colour behind an element's text, or "" if anything else may be drawn there.
function plainBackgroundOf(element, box) {
  const drawsMore = (each, side) => getComputedStyle(each, side).content !== "none";
  for (let each = element; each; each = parentOf(each)) {
    const style = getComputedStyle(each);
    if (style.backgroundImage !== "none" || style.mixBlendMode !== "normal" || style.boxShadow.includes("inset")) return "";
    if (style.backgroundColor !== NO_COLOUR && style.backgroundColor !== getComputedStyle(element).color) return "";
    if (drawsMore(each, "::before") || drawsMore(each, "::after") || style.borderImageSource !== "none") return "";
    if (style.backgroundColor !== NO_COLOUR) return each === element || liesOnAncestors(element, box) ? style.backgroundColor : "";
    if (style.position !== "static" || style.display.includes("grid")) return ""; // it may lie over a picture
  }
  const isLight = !getComputedStyle(document.documentElement).colorScheme.includes("dark");
  return isLight && self === self.top && liesOnAncestors(element, box) ? "rgb(255, 255, 255)" : "";
}

// Whether nothing but an element's own ancestors is behind its text. That can be known only in view.
function liesOnAncestors(element, box) {
  const stack = document.elementsFromPoint((box.left + box.right) / 2, (box.top + box.bottom) / 2);
  if (!stack.length || !stack.every((each) => contains(each, element))) return false;
  const pictures = document.querySelectorAll("img, video, canvas, svg, iframe"); // these may take no pointer
  return ![...pictures].some((picture) => solid(meet(boxOf(picture), box)));
}

// Return the text within an element that may name it although it is not seen. Words that are kept for screen readers
// do, and so does any text of a real control. What a card hides until it is turned over does not.
function unseenName(element) {
  const isReal = isControl(element);
  function textOf(node, isForReaders) {
    if (node.nodeType === Node.TEXT_NODE) return isForReaders ? node.data : "";
    if (node.nodeType !== Node.ELEMENT_NODE) return "";
    const whole = node === element ? textWithin(node) : textUnder(node);
    if (!whole.trim()) return whole;
    const style = getComputedStyle(node);
    if (isTurnedAway(node, style)) return "";
    if (node !== element && (node.localName === "title" || node.matches("[aria-label], [alt]"))) return whole;
    const lid = style.position !== "static" && lidOf(node, boxOf(node));
    const children = lid ? [lid] : childrenOf(node);
    const text = children.map((child) => textOf(child, isForReaders || isKeptForReaders(node, style))).join("");
    return style.display === "inline" ? text : ` ${text} `;
  }
  return shorten(tidy(textOf(element, isReal)), 80);
}

function isKeptForReaders(element, style) {
  const box = boxOf(element);
  if (isClippedAway(style) || Math.abs(parseFloat(style.textIndent)) >= 100 || box.right + scrollX < 0) return true;
  return style.overflow === "hidden" && !solid(box);
}
