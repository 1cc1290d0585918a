// A page that draws a part of itself again replaces its elements by new ones. A new element takes over the number of
// an old one only where it is certain to mean the same. In doubt it gets a new number, and the old one is refused.

const MAX_ROW_CHARACTERS = 2000;
const NAMING_ATTRIBUTE = /^(id|name|for|href|action|formaction|onclick|hx-.*|data-(?!bread-id$).*)$/;
const LIVE_TEXT = "[role=status], [role=alert], [role=log], output";
const CLOCK = /\d:\d\d|\bago\b/;
const MAX_PICTURES = 100;
let lastReading = null;
let lastTouched = null; // the element that was last pressed or typed into

for (const type of ["pointerdown", "keydown", "input"]) {
  addEventListener(type, (event) => (lastTouched = event.composedPath()[0]), true);
}

// `lines` are the walk's, and `data` is what Python is told of each. Call it before new elements are numbered.
function handDownNumbers(lines, data) {
  const earlier = lastReading;
  const reading = { url: location.href, lines, data, pictures: picturesIn(document) };
  lastReading = reading;
  if (earlier?.url !== reading.url) return;
  const isGone = (element) => numbers.has(element) && !element.isConnected;
  const isNew = (element) => !numbers.has(element);
  const has = (each, test) => each.lines.some((line) => line.element && !line.covered && test(line.element));
  if (!has(earlier, isGone) || !has(reading, isNew)) return;

  const before = entriesOf(earlier);
  const after = entriesOf(reading);
  const lost = without(before, after).filter(isContext);
  const gained = without(after, before).filter(isContext);
  const heirs = Map.groupBy(after, (entry) => entry.meaning);
  const newRows = gained.some((entry) => entry.row);
  const hasOtherPictures = earlier.pictures.some((picture) => !reading.pictures.includes(picture));
  for (const [meaning, [old, twin]] of Map.groupBy(before, (entry) => entry.meaning)) {
    const [heir, rival] = heirs.get(meaning) ?? [];
    if (!meaning || twin || !heir || rival || !isGone(old.node) || !isNew(heir.node)) continue;
    if (hasOtherPictures && !old.rest) continue;
    if (lost.some((entry) => bearsOn(entry, old, newRows)) || !isBuiltAlike(old.node, heir.node)) continue;
    const id = numbers.get(old.node);
    numbers.delete(old.node);
    number(heir.node, () => id);
  }
}

// Return an entry for each line: what it says, the row that it is in, and for an element, all that it stands for.
function entriesOf({ lines, data }) {
  const entries = lines.map((line, position) => {
    const node = line.element ?? line.frame ?? line.node?.parentElement ?? null;
    const kind = line.element ? JSON.stringify([data[position].tag, data[position].role, data[position].text]) : "";
    return { line, position, node, kind, says: sayingOf(line, data[position]), row: null, meaning: "" };
  });
  const elements = entries.filter((entry) => entry.kind);
  const rows = new Set(elements.map((entry) => closest(entry.node, (each) => each.matches(ROWS))));
  for (const twins of Map.groupBy(elements, (entry) => entry.kind).values()) {
    if (twins.length > 1) cardsOf(twins.map((entry) => entry.node)).forEach((card) => rows.add(card));
  }
  for (const entry of entries) entry.row = closest(entry.node, (each) => rows.has(each));
  const members = Map.groupBy(entries, (entry) => entry.row);
  for (const entry of elements) {
    const rest = entry.row ? members.get(entry.row).filter((other) => other !== entry) : [];
    entry.rest = [...rest.map((other) => other.says), ...(entry.row ? picturesIn(entry.row) : [])].join("\n");
    const own = entry.line.field ? entry.kind : entry.says; // a field is the same whatever is typed into it
    if (!entry.line.covered && entry.rest.length <= MAX_ROW_CHARACTERS) entry.meaning = `${own}\n${entry.rest}`;
  }
  return entries;
}

// What a line says of the page's subject. A field's value and the chosen tab count, and a tick does not.
function sayingOf(line, { text, tag, role, href, value, states }) {
  if (!line.element) return text ?? "";
  const isChosen = states.includes("selected") || (role === "radio" && states.includes("checked"));
  return JSON.stringify([tag, role, text, href, value, isChosen]);
}

function picturesIn(holder) {
  const images = holder.getElementsByTagName("img");
  const sources = [];
  for (let n = 0; n < MAX_PICTURES && images[n]; n++) sources.push(images[n].getAttribute("src")?.slice(-200));
  return sources;
}

// For twins that are in no row: the most that each has to itself.
function cardsOf(twins) {
  const shares = new Map();
  for (const twin of twins) {
    for (let each = twin; each; each = parentOf(each)) shares.set(each, (shares.get(each) ?? 0) + 1);
  }
  const loose = twins.filter((twin) => !closest(twin, (each) => each.matches(ROWS)));
  return loose.map((twin) => closest(twin, (each) => shares.get(parentOf(each)) !== 1)).filter((card, n) => card !== loose[n]);
}

// Return the entries that say something which none of the others does.
function without(entries, others) {
  const said = Map.groupBy(others, (entry) => entry.says);
  const staying = entries.filter((entry) => entry.node?.isConnected);
  const replaced = entries.filter((entry) => !entry.node?.isConnected);
  return [...staying, ...replaced].filter((entry) => !said.get(entry.says)?.pop());
}

// A clock, a status message and the text that was just typed may change while the page's subject stays the same.
function isContext({ line, node, says }) {
  const wasTyped = line.field && contains(node, lastTouched) && takesKeys(node);
  return !wasTyped && !(line.restless && CLOCK.test(says)) && !node?.closest(LIVE_TEXT);
}

// Whether a line that has left the page may have said what an element was about, as a title above it would.
function bearsOn(lost, old, newRows) {
  // Other rows may go, and the one that was acted in may change. If others change too, this may be another list.
  if (old.row && lost.row?.localName === old.row.localName) return newRows && !contains(lost.row, lastTouched);
  return lost.position < old.position || !old.rest;
}

// Whether both have the same ancestors, as far as those were replaced, and the same ids and hidden values in them.
function isBuiltAlike(old, heir) {
  const namesOf = (element) => {
    const attributes = [...element.attributes].filter(({ name }) => NAMING_ATTRIBUTE.test(name));
    const hidden = [...element.querySelectorAll(":scope > input[type=hidden]")].map((input) => input.value);
    const sent = isField(element) && !isToggle(element) ? "" : element.getAttribute("value");
    return JSON.stringify([element.localName, attributes.map(({ name, value }) => [name, value]), hidden, sent]);
  };
  let other = heir;
  for (let each = old; each; each = parentOf(each)) {
    if (!other || namesOf(each) !== namesOf(other)) return false;
    other = parentOf(other);
  }
  return true;
}
