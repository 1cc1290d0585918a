// The chips of a field that takes several values, so that typing cannot drop one unnoticed.

const MAX_LEVELS_TO_CHIP_BOX = 3;
let chipsBefore = { box: null, texts: [] };

// Return the box that is drawn around a field and its chips, or null if the field stands alone.
function chipBoxOf(field) {
  if (isFace(field) || (field.isContentEditable && field.querySelector("[contenteditable=false]"))) return field;
  if (isOutlined(field)) return null;
  let holder = parentOf(field);
  for (let level = 0; holder && holder !== document.body && level < MAX_LEVELS_TO_CHIP_BOX; level++) {
    const hasOtherField = [...holder.querySelectorAll("input, select, textarea")].some((each) => each !== field && isShown(each));
    if (hasOtherField || boxOf(holder).height > MAX_CHIP_BOX_HEIGHT) return null;
    if (isOutlined(holder)) return holder;
    holder = parentOf(holder);
  }
  return null;
}

// A chip is words in a box of their own, or with a button that removes them. A placeholder or a lone choice has neither.
function chipsIn(box) {
  function isInChip(node) {
    const part = parentOf(node);
    if (part.isContentEditable || getComputedStyle(part).pointerEvents === "none" || isNamedPlaceholder(part)) return false;
    return box.isContentEditable || Boolean(closest(part, (each) => each !== box && contains(box, each) && looksLikeChip(each, node)));
  }
  return wordNodes(box).filter(isInChip).map((node) => tidy(node.data));
}

function looksLikeChip(element, text) {
  if (element.querySelector("input, [contenteditable]")) return false;
  const isPainted = getComputedStyle(element).backgroundColor !== NO_COLOUR || isOutlined(element);
  const hasTwin = [element.previousElementSibling, element.nextElementSibling].some((each) => each && kindOf(each) === kindOf(element));
  return isPainted || hasTwin || [...element.querySelectorAll("*")].some((each) => isRemoveButton(each, text));
}

// Note a field's chips before it is typed into. Return whether it has any.
function noteChips(field) {
  const box = chipBoxOf(field);
  chipsBefore = { box, texts: box ? chipsIn(box) : [] };
  return chipsBefore.texts.length > 0;
}

// Return the chips that were noted and have gone.
api.lostChips = () => {
  const { box, texts } = chipsBefore;
  if (!box?.isConnected) return [];
  const shown = wordNodes(box).map((node) => tidy(node.data));
  return texts.filter((text) => !shown.includes(text) && !/^\+ ?\d/.test(text)); // "+2" counts those that do not fit
};
