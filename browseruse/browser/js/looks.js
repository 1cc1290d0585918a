// What words cannot tell of swatches, shapes and drawing surfaces: their colour, and where they lie.

const HUES = [[15, "red"], [45, "orange"], [70, "yellow"], [165, "green"], [195, "cyan"], [260, "blue"], [290, "purple"], [325, "magenta"], [345, "pink"], [361, "red"]];
const isDrawn = (element) => element.localName === "canvas" || element instanceof SVGElement;

function colourName(css) {
  const [red, green, blue, alpha = 1] = css.match(/^rgba?\((.*)\)$/)?.[1].split(",").map(Number) ?? [];
  if (blue === undefined || alpha < 0.2) return "";
  const most = Math.max(red, green, blue), least = Math.min(red, green, blue), lightness = (most + least) / 510;
  if (most - least < 24) return lightness < 0.12 ? "black" : lightness > 0.93 ? "white" : "grey";
  const hue = ((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI + 360) % 360;
  return (lightness < 0.3 ? "dark " : lightness > 0.75 ? "light " : "") + HUES.find(([end]) => hue < end)[1];
}

// The colour of a shape, or of a box that shows nothing else.
function colourOf(element) {
  const style = getComputedStyle(element);
  if (element.localName === "line") return colourName(style.stroke); // its fill is never drawn
  if (element.ownerSVGElement) return /^(g|a)$/.test(element.localName) ? "" : colourName(style.fill) || colourName(style.stroke);
  const drawsMore = style.backgroundImage !== "none" || style.maskImage !== "none" || style.content !== "normal" ||
    ["::before", "::after"].some((side) => getComputedStyle(element, side).content !== "none");
  return drawsMore || element.localName === "img" || childElementsOf(element).length ? "" : colourName(style.backgroundColor);
}

const swatchName = (element, colour) => `(${tidy(`${colour} ${iconHint(element).replace(/[()]/g, "").replace(colour, "")}`)})`;

// Its box on the page, for things that are pointed into or moved about, or that only their place tells apart. An icon is none of these.
function placeOf(line) {
  const { element, box } = line, width = box.right - box.left, height = box.bottom - box.top;
  const wordless = !tidy(line.words), blank = line.hint && !line.holds && wordless;
  const surface = element.ownerSVGElement || ((isDrawn(element) || blank) && Math.max(width, height) > 48);
  const isPlaced = () => getComputedStyle(element).position === "absolute";
  const loose = line.hint === "drag" ? wordless || isPlaced() : line.hint === "listener" && element.matches(DRAGGED) && !!element.style.top;
  const isUnnamed = !line.name || line.name.startsWith("(");
  const colour = !line.swatch && (element.ownerSVGElement || (isUnnamed && wordless && !line.field)) && paintOf(element);
  const isCell = isUnnamed && (blank || isToggle(element)) && isInBoard(element);
  if (!surface && !loose && !isCell && !(line.hint && line.swatch)) return colour ? { colour } : {};
  return { ...(colour ? { colour } : {}), ...geometryOf(box) };
}

function geometryOf(box) {
  return { at: [box.left + scrollX, box.top + scrollY].map(Math.round).join(), size: [box.right - box.left, box.bottom - box.top].map(Math.round).join("x") };
}

// Whether it has its like on both sides or, at an edge, twice on one: it is a square of a board.
function isInBoard(element) {
  if (element.localName === "td") return !columnHeader(element);
  const isLike = (other) => !!other && kindOf(other) === kindOf(element) && !other.textContent.trim();
  const before = element.previousElementSibling, after = element.nextElementSibling;
  return [before, after, isLike(before) && before.previousElementSibling, isLike(after) && after.nextElementSibling].filter(isLike).length > 1;
}
