// Where an element stands, in a person's words: its row and its section.

const ROWS = "tr, li, [role=row], [role=listitem], article";
const SECTIONS = "dialog, fieldset, form, nav, section, aside, header, footer, [role=dialog], [role=alertdialog], [role=group], [role=region], [role=tabpanel], [role=menu]";
const HEADINGS = "legend, caption, h1, h2, h3, h4, h5, h6, [role=heading]";

// The texts of the row or card that holds an element, less the element's own.
function rowOf(element) {
  const row = closest(parentOf(element), (each) => each.matches(ROWS));
  if (!row || row.textContent.length > 2000) return [];
  return rowParts(row).flatMap(childrenOf).map((part) => shorten(tidy(textUnder(part, element)), 80)).filter(Boolean).slice(0, 8);
}

// The name of the nearest part of the page that holds an element, or the heading that it comes under.
function sectionOf(element) {
  for (let inner = element, outer; (outer = parentOf(inner)); inner = outer) {
    let before = inner.previousElementSibling;
    for (let tried = 0; before && tried < 40; before = before.previousElementSibling, tried++) {
      const heading = before.matches(HEADINGS) ? before : before.matches("header, div") && childElementsOf(before).length <= 3 && before.querySelector(`:scope > :is(${HEADINGS})`);
      if (heading && isShown(heading) && before.className + before.localName !== (inner.className || "-") + inner.localName) return shorten(tidy(textWithin(heading)), 80);
    }
    if (outer.matches(SECTIONS) && givenName(outer)) return shorten(givenName(outer), 80);
  }
  return "";
}

api.describe = (ids) => ids.map(elementOf).map((element) => element && { row: rowOf(element), section: sectionOf(element) });

// The labels of what Enter would press: the focused control, or the submit button of the focused field's form.
api.pressedByEnter = (id) => {
  const element = id === null ? focused() : controlOf(elementOf(id) ?? document.body);
  if (!element || element === document.body) return "";
  const isSubmit = (each) => each.type === "submit" || each.type === "image";
  const pressed = (isField(element) && [...(element.form?.querySelectorAll("button, input") ?? [])].find(isSubmit)) || element;
  return givenName(pressed) || tidy(pressed.getAttribute("placeholder")) || (isField(pressed) ? "" : shorten(tidy(textWithin(pressed)), 80));
};
