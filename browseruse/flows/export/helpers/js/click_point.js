// Return the element to click in order to operate a control, or null while something else covers it.
// A styled control often lies under its own label or face, or is hidden inside them.
(control) => {
  const MAX_FACE_HEIGHT = 160;
  const MAX_FACE_LEVELS = 3;
  const FIELDS = ":is(input, select, textarea):not([type=hidden], [hidden], [aria-hidden=true])";

  function takesClicks(element) {
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    const box = [...element.getClientRects()].find((each) => each.width > 1 && each.height > 1);
    const hit = box && element.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    if (!hit || !element.contains(hit)) {
      return false;
    }
    const button = hit.closest("a[href], button");
    return element === control || !button || button.contains(control);
  }

  const faces = [];
  let holder = control.localName === "input" ? control.parentElement : null;
  while (holder && faces.length < MAX_FACE_LEVELS && holder.offsetHeight <= MAX_FACE_HEIGHT) {
    if (holder === document.body || [...holder.querySelectorAll(FIELDS)].some((field) => field !== control)) {
      break;
    }
    faces.push(holder);
    holder = holder.parentElement;
  }
  // The label of a box operates it. That of a dropdown only gives it the focus.
  const labels = control.matches("[type=checkbox], [type=radio], [type=file]") ? (control.labels ?? []) : [];
  // The middle of a label may be a link, or text that is slotted in from outside its shadow root.
  const partsOfLabels = [...labels].flatMap((label) => [...label.querySelectorAll(":scope > :is(span, div)")]);
  return [control, ...labels, ...faces, ...partsOfLabels].find(takesClicks) ?? null;
};
