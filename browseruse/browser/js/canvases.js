// Applications that draw on a canvas may describe themselves to screen readers. These functions let the walk use that.

const MAX_CANVAS_CONTROLS = 100;
const unpointable = new WeakSet(); // controls that have no place on the screen, and are clicked by script

// Transparent text over a canvas stands for what is drawn there.
function liesOnCanvas(box, canvases) {
  return canvases.some((canvas) => area(meet(box, canvas.box)) >= 0.9 * area(box));
}

// Return lines for the controls that only a screen reader is offered: those within a canvas element, and, if the page
// is little but a canvas, the tiny button that switches its accessibility tree on.
function screenReaderLines(lines, canvases) {
  const found = [];
  for (const { element, box } of canvases) {
    const controls = [...element.querySelectorAll("a[href], button, [role=button], [role=link]")];
    found.push(...controls.slice(0, MAX_CANVAS_CONTROLS).map((control) => ({ element: control, box })));
  }
  const hasWords = lines.some((line) => line.field || tidy(line.text ?? line.words));
  const fillsView = canvases.some(({ box }) => area(meet(box, viewport())) > area(viewport()) / 2);
  if (fillsView || (canvases.length && !hasWords)) {
    const buttons = [...document.querySelectorAll(":is(button, [role=button])[aria-label]")];
    const tiny = buttons.filter((each) => each.checkVisibility({ visibilityProperty: true }) && !solid(boxOf(each)));
    found.push(...tiny.map((button) => ({ element: button, box: canvases[0].box })));
  }
  return found.map(({ element, box }) => {
    unpointable.add(element);
    return { element, box, hint: "", words: element.textContent, passage: 0, distance: gap(box, viewport()) };
  });
}

api.clickByScript = (id) => {
  const element = elementOf(id);
  if (!element) return NO_LONGER_THERE;
  element.click();
  return null;
};
