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
  if (element.ownerSVGElement) return element.localName === "g" ? "" : colourName(style.fill) || colourName(style.stroke);
  const drawsMore = style.backgroundImage !== "none" || style.maskImage !== "none" || style.content !== "normal" ||
    ["::before", "::after"].some((side) => getComputedStyle(element, side).content !== "none");
  return drawsMore || element.localName === "img" || childElementsOf(element).length ? "" : colourName(style.backgroundColor);
}

// Its box on the page, for things that are pointed into or moved about. An icon is neither.
function placeOf(line) {
  const { element, box } = line, width = box.right - box.left, height = box.bottom - box.top;
  const blank = line.hint && !line.holds && !tidy(line.words);
  const surface = element.ownerSVGElement || ((isDrawn(element) || blank) && Math.max(width, height) > 48);
  const loose = line.hint === "drag" && (!tidy(line.words) || getComputedStyle(element).position === "absolute");
  if (!surface && !loose && !(line.hint && line.swatch)) return {};
  const colour = element.ownerSVGElement && !line.swatch && colourOf(element);
  const at = [box.left + scrollX, box.top + scrollY].map(Math.round).join();
  return { ...(colour ? { colour } : {}), at, size: [width, height].map(Math.round).join("x") };
}
