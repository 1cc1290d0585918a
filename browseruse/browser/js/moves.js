// What a drag moved, and where to.

const MAX_LEVELS_DRAGGED = 6;
const MIN_MOVE_PIXELS = 2;
const MAX_ITEM_NAME = 60;
let dragStart = []; // the dragged element and its ancestors, as they were

api.beginDrag = (id) => {
  dragStart = placesAround(elementOf(id));
};

// Return how the dragged thing has moved, or null if that cannot be told. The thing is the element together with all
// that moved along with it, such as the row of a handle.
api.dragged = (id) => {
  const now = placesAround(elementOf(id) ?? redrawnItem());
  if (!dragStart.length || !now.length || !isShown(now[0].element)) return null;
  const shift = (level) => [now[level].x - dragStart[level].x, now[level].y - dragStart[level].y];
  const hasMoved = (level) => shift(level).some((distance) => Math.abs(distance) >= MIN_MOVE_PIXELS);
  let level = 0;
  while (now[level + 1] && now[level + 1].text === dragStart[level + 1]?.text && hasMoved(level + 1)) level++;
  const was = dragStart[level];
  const item = now[level].element;
  const holder = parentOf(item);
  const [dx, dy] = shift(level).map(Math.round);
  const isElsewhere = holder !== was.holder && (was.holder.isConnected || holderName(item) !== was.holderName);
  const items = peersInOrder(item);
  const position = items.indexOf(item);
  const isInOrder = isElsewhere || (position !== was.position && !isPlacedFreely(item, items));
  if (!isInOrder) return hasMoved(level) ? { dx, dy } : { dx: 0, dy: 0 };
  const into = isElsewhere ? holderName(item) : null;
  return { dx, dy, into, position: position + 1, count: items.length, after: itemName(items[position - 1]), before: itemName(items[position + 1]) };
};

function placesAround(element) {
  const places = [];
  for (let each = element; each && each !== document.body && places.length < MAX_LEVELS_DRAGGED; each = parentOf(each)) {
    let { x, y } = boxOf(each);
    for (let holder = parentOf(each); holder; holder = parentOf(holder)) {
      x += holder.scrollLeft;
      y += holder.scrollTop;
    }
    const position = peersInOrder(each).indexOf(each);
    places.push({ element: each, x, y, position, text: tidy(each.textContent), holder: parentOf(each), holderName: holderName(each) });
  }
  return places;
}

// The one element that the page has drawn in place of the dragged one.
function redrawnItem() {
  const named = dragStart.find((place) => place.text);
  if (!named) return null;
  const textAround = (element) => tidy(closest(element, (each) => tidy(each.textContent))?.textContent);
  const alike = [...numbered.keys()].map(elementOf).filter((each) => each && kindOf(each) === kindOf(dragStart[0].element));
  const found = alike.filter((each) => textAround(each) === named.text);
  return found.length === 1 ? found[0] : null;
}

// An item and the others of its list, in the order in which they are seen.
function peersInOrder(item) {
  const isPeer = (each) => each.localName === item.localName && each.draggable === item.draggable && (!item.classList[0] || each.classList.contains(item.classList[0]));
  const peers = [...childElementsOf(parentOf(item) ?? item)].filter((each) => each === item || (isPeer(each) && isShown(each)));
  const placed = peers.map((element) => ({ element, box: boxOf(element) }));
  const direction = getComputedStyle(item).direction === "rtl" ? -1 : 1;
  placed.sort((a, b) => (sameRow(a.box, b.box) ? direction * (a.box.left - b.box.left) : a.box.top - b.box.top));
  return placed.map(({ element }) => element);
}

// Shapes and notes on a board have no order. Rows of a list are in line, however they are placed.
function isPlacedFreely(item, items) {
  if (item.ownerSVGElement) return true;
  const style = getComputedStyle(item);
  const isShifted = style.transform !== "none" || style.position === "absolute" || parseFloat(style.left) || parseFloat(style.top);
  const areInLine = (side) => items.every((each) => Math.abs(boxOf(each)[side] - boxOf(item)[side]) < MIN_MOVE_PIXELS);
  return Boolean(isShifted) && !areInLine("left") && !areInLine("top");
}

const itemName = (item) => shorten(tidy(item?.innerText), MAX_ITEM_NAME);

// The name of the list that holds an item: its label, or the title at its start or just before it.
function holderName(item) {
  let inner = item;
  for (let level = 0; level < MAX_LEVELS_TO_TITLE && parentOf(inner) && parentOf(inner) !== document.body; level++) {
    const holder = parentOf(inner);
    const first = childrenOf(holder).find((node) => node === inner || (node.nodeType !== Node.COMMENT_NODE && tidy(node.textContent)));
    const isTitle = first !== inner && (first.nodeType === Node.TEXT_NODE || kindOf(first) !== kindOf(inner) || first.draggable !== inner.draggable);
    const heading = holder.previousElementSibling?.matches(HEADINGS) ? holder.previousElementSibling : null;
    const name = givenName(holder) || (isTitle ? tidy(first.innerText ?? first.data) : itemName(heading));
    if (name) return name.length <= MAX_ITEM_NAME ? name : "";
    if (level > 0 && !isTitle && childElementsOf(holder).length > 1) break; // it holds the other lists too
    inner = holder;
  }
  return "";
}
