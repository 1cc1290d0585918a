// Shapes, swatches and cells that can be operated although nothing of their own says so, and the shapes around them.

const SHAPES = "circle, ellipse, line, path, polygon, polyline, rect";
const MAX_PARTS = 40; // of a drawing that listens for all its shapes
const MAX_LANDMARKS = 12; // a drawing with more is a picture
const MAX_SWATCH_SIDE = 64;
const MAX_CELL_TEXT = 12;

// Whether a drawing, or a group in it, listens on behalf of separate shapes. The parts of an icon are not separate.
function holdsShapes(element) {
  const parts = [...childElementsOf(element)].filter((part) => part instanceof SVGGraphicsElement && solid(boxOf(part)));
  const box = boxOf(element);
  if (parts.length < 2 || parts.length > MAX_PARTS || Math.max(box.width, box.height) <= MAX_ICON_SIDE) return false;
  if (closest(element, isControl)) return false;
  if (element.localName === "svg") return true;
  const isApart = (part) => parts.every((other) => other === part || !solid(meet(boxOf(part), boxOf(other))));
  return parts.every((part) => part.matches(SHAPES) && isApart(part));
}

// Whether a row is part of a board or a timetable, whose cells are picked one by one.
function isRowOfSlots(row) {
  const cells = [...row.querySelectorAll(":scope > td")];
  const isBlank = (cell) => !cell.firstElementChild && !cell.textContent.trim();
  if (cells.length < 2 || cells.some((cell) => cell.textContent.trim().length > MAX_CELL_TEXT)) return false;
  if (cells.every(isBlank)) return true;
  return row.firstElementChild.localName === "th" && Boolean(columnHeader(cells[0])) && Boolean(row.parentElement.querySelector(":scope > tr > td:empty"));
}

// Whether a wordless thing gets the hand only under the pointer, or is one of the swatches for which its holder listens.
function isQuietTarget(element, style) {
  if (firstChildOf(element) && !element.matches(SHAPES)) return false;
  if (sheets.hands && element.matches(sheets.hands)) return true;
  if (!isOpaque(style.backgroundColor) && style.backgroundImage === "none" && !style.backgroundColor.startsWith("ok")) return false;
  const { width, height } = boxOf(element);
  const hasTwin = [element.previousElementSibling, element.nextElementSibling].some((each) => each && kindOf(each) === kindOf(element));
  if (!hasTwin || Math.min(width, height) < 12 || Math.max(width, height) > MAX_SWATCH_SIDE) return false;
  return PRESS.test(listenersOn(element.parentElement));
}

// A straight line has no area but that of its stroke.
function strokeBox(shape, box) {
  const style = getComputedStyle(shape);
  if (style.stroke === "none" || !shape.matches(SHAPES) || !(box.width || box.height)) return box;
  const half = Math.max(parseFloat(style.strokeWidth), 2) / 2;
  return box.width ? new DOMRect(box.x, box.y - half, box.width, 2 * half) : new DOMRect(box.x - half, box.y, 2 * half, box.height);
}

// Points on a shape's outline, which is all there is to hit of a ring or a curve.
function pointsOnOutline(shape) {
  const matrix = shape instanceof SVGGeometryElement && shape.getScreenCTM();
  if (!matrix) return [];
  const points = [0.5, 0.3, 0.7, 0.1, 0.9].map((share) => shape.getPointAtLength(share * shape.getTotalLength()).matrixTransform(matrix));
  return points.map(({ x, y }) => ({ x, y }));
}

// The colour of the one wordless thing that an element holds, or its own in a notation that has no name yet.
function paintOf(element) {
  if (element.localName === "svg") return "";
  let inner = element;
  while (childElementsOf(inner).length && !inner.matches(SHAPES)) {
    const parts = [...childElementsOf(inner)].filter((part) => solid(boxOf(part)));
    if (parts.length !== 1 || parts[0].localName === "svg") return "";
    inner = parts[0];
  }
  const style = getComputedStyle(inner);
  if (inner.localName === "line") return colourName(asRgb(style.stroke));
  if (inner.ownerSVGElement) return colourName(asRgb(style.fill)) || colourName(asRgb(style.stroke));
  const isPlain = style.backgroundImage === "none" && style.maskImage === "none" && getComputedStyle(inner, "::before").content === "none";
  return isPlain && !inner.matches("input, img") ? colourName(asRgb(style.backgroundColor)) : "";
}

function asRgb(css) {
  if (!/^(ok)?l(ab|ch)\(|^color\(/.test(css)) return css;
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.fillStyle = css;
  canvas.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
  return `rgba(${red}, ${green}, ${blue}, ${alpha / 255})`;
}

// After the lines of each drawing that can be operated, add a remark for each of its other shapes: the box to drag
// into, or the dot to draw through.
function addLandmarks(lines) {
  const drawn = lines.filter((line) => line.element instanceof SVGElement && line.hint && !line.covered);
  const offered = new Set(drawn.map((line) => line.element));
  for (const [drawing, members] of Map.groupBy(drawn, (line) => line.element.ownerSVGElement ?? line.element)) {
    const frame = boxOf(drawing);
    const all = drawing.querySelectorAll(SHAPES);
    if (Math.min(frame.width, frame.height) <= MAX_ICON_SIDE || all.length > MAX_PARTS + MAX_LANDMARKS) continue;
    const isOffered = (shape) => closest(shape, (each) => each !== drawing && (offered.has(each) || isControl(each)));
    const isSeen = (shape) => isShown(shape) && solid(meet(boxOf(shape), frame));
    const others = [...all].filter((shape) => !isOffered(shape) && !shape.closest("defs, marker, clipPath, mask, symbol") && isSeen(shape) && paintOf(shape));
    if (others.length > MAX_LANDMARKS) continue;
    const last = members.at(-1);
    const remarks = others.map((shape) => {
      const box = boxOf(shape);
      const { at, size } = geometryOf(box);
      const text = `(${paintOf(shape)} ${shape.localName} at="${at}" size="${size}")`;
      return { text, remark: true, box, passage: 0, distance: last.distance, floating: last.floating };
    });
    lines.splice(lines.indexOf(last) + 1, 0, ...remarks);
  }
}
