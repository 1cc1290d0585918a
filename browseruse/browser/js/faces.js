// Widgets that keep their real field out of sight, or in a corner, and show a face of other elements in its place.

const faces = new WeakMap(); // from an input to the box that stands in for it
const isFace = (element) => faces.get(controlOf(element)) === element;

const isOutlined = (element) => {
  const style = getComputedStyle(element);
  return style.boxShadow !== "none" || (parseFloat(style.borderLeftWidth) > 0 && parseFloat(style.borderBottomWidth) > 0);
};

// The words on a face: the choice, its chips or a placeholder.
function faceText(node) {
  if (node.nodeType === 3) return tidy(node.data);
  if (node.nodeType !== 1 || node.matches("a, button, kbd, label, legend, style, [role=button], [role=listbox], [aria-live]")) return "";
  if (!node.checkVisibility({ visibilityProperty: true, opacityProperty: true }) || isClippedAway(getComputedStyle(node))) return "";
  return childrenOf(node).map(faceText).filter((text) => /[\p{L}\p{N}]/u.test(text)).join(", ");
}

// What a face shows, and what has been typed into it. The input may only repeat the choice.
function faceValue(face) {
  const shown = faceText(face);
  const typed = controlOf(face).value;
  return shown === typed ? shown : [shown, typed].filter(Boolean).join(", ");
}

function faceOf(field) {
  const box = boxOf(field), unseen = !isShown(field) || box.width < 16 || isClippedAway(getComputedStyle(field));
  if (field.type === "range") return unseen && isShown(field.parentElement) ? field.parentElement : null;
  // The box around the input may have the role too, and the two are one dropdown.
  const twin = field.parentElement.closest("[role=combobox]");
  if (twin && isShown(twin) && boxOf(twin).height <= 160 && twin.querySelectorAll("input:not([type=hidden])").length === 1) return twin;
  if (!unseen && isOutlined(field)) return null;
  let plain = null;
  for (let holder = field.parentElement, up = 0; holder && up < 6; holder = holder.parentElement, up++) {
    const { width, height } = boxOf(holder), others = [...holder.querySelectorAll("input, select, textarea, label")];
    if (height > 160 || holder === document.body || others.some((other) => other !== field && isShown(other))) break;
    if (width < 40 || height < 12) continue;
    if (isOutlined(holder)) return unseen || faceText(holder) ? holder : null;
    plain ??= holder;
  }
  return unseen ? plain : null;
}

// A face stays one, so that it keeps its number whatever it shows.
function findFaces(root) {
  for (const field of queryAll(root, "input:is([role=combobox], [aria-haspopup=listbox], [type=range])")) {
    if (faces.get(field)?.contains(field) || !field.parentElement || !field.checkVisibility({ visibilityProperty: true })) continue;
    const face = faceOf(field);
    if (face) faces.set(field, face), standIns.set(face, field);
  }
}
