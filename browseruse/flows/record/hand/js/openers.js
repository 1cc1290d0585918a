// What brought the target of a press into sight, if that was a click in a field or the pointer's resting on something.
// Neither is held, yet a replay must do the same before it can find the target.

const MAX_POPUP_GAP = 40;

let visibleBefore = null; // the elements that could be seen after the last action
let opener = null;

const isVisible = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
const isFloating = (element) => /^(absolute|fixed)$/.test(getComputedStyle(element).position);

hand.noteWhatIsVisible = (unlessNoted = false) => {
  if (unlessNoted && visibleBefore) return;
  visibleBefore = new WeakSet([...document.getElementsByTagName("*")].filter(isVisible));
  opener = null;
};

function noteFieldClick(field) {
  if (field === activeElement() && opener?.by === "click") return;
  hand.noteWhatIsVisible();
  opener = { element: field, by: "click" };
}

listen(["pointerover"], (event) => {
  if (visibleBefore?.has(event.target) && opener?.by !== "click") opener = { element: event.target, by: "hover" };
});

function openerOf(target) {
  if (!visibleBefore || !parts()) return null;
  const ancestors = ancestorsOf(target);
  const isNew = !visibleBefore.has(target) && target.getRootNode() === document;
  const menu = ancestors.slice(1).find((each) => parts().opensOnHover(each));
  if (menu && (isNew || ancestors.slice(0, ancestors.indexOf(menu)).some(isFloating))) {
    return { id: idOf(menu), by: "hover" };
  }
  if (!opener || !isNew) return null;
  const box = opener.element.getBoundingClientRect();
  const isBeside = (each) => parts().gap(each.getBoundingClientRect(), box) < MAX_POPUP_GAP;
  const isInPopup = ancestors.some((each) => !visibleBefore.has(each) && isFloating(each) && isBeside(each));
  return opener.by === "click" || isInPopup ? { id: idOf(opener.element), by: opener.by } : null;
}

// Keep what shows only under the pointer in sight, though the pointer moves on. Return the functions that undo this.
function keepInSight(target) {
  const undoers = [];
  for (const element of ancestorsOf(target).filter((each) => !each.contains(document.body))) {
    const { style } = element;
    for (const property of ["display", "visibility", "opacity"]) {
      if (style.getPropertyPriority(property)) continue;
      const earlier = style.getPropertyValue(property);
      style.setProperty(property, getComputedStyle(element)[property], "important");
      // If the priority has gone, the page has set the property since.
      undoers.push(() => style.getPropertyPriority(property) && style.setProperty(property, earlier));
    }
  }
  return undoers;
}
