// Where on a large page an element with a certain label can be, so that the walk may skip all the rest.
// A label is made of a text, an attribute or generated content, which is in the element, beside it, or tied to it.
// So every place that has one of the label's words counts, and so does whatever cannot be searched from here.

const NAMING_ATTRIBUTES = ["aria-label", "alt", "placeholder", "aria-placeholder", "data-placeholder", ...TOOLTIPS];
const BAND_MARGIN = 200; // pixels above and below a place, in which the rest of a label can be

// Returns a function that tells whether the walk must visit an element. Each label in question has all the `words`.
function nearWords(words) {
  const page = inventory();
  const searches = words.map((word) => ({ word: foldText(word), count: page.text.split(foldText(word)).length }));
  const rarest = searches.sort((a, b) => a.count - b.count)[0].word;
  const places = new Set([...holdersOf(rarest, page), ...page.elements.filter((each) => mayShow(each, rarest))]);
  const ancestors = new Set();
  addAncestors(places, ancestors);
  for (const element of namedFromAfar(ancestors, page.elements)) places.add(element);
  addAncestors(places, ancestors);
  const bands = mergedBands(places);
  return (element, box) => ancestors.has(element) || bands.some((band) => box.bottom >= band.top && box.top <= band.bottom);
}

function foldText(text) {
  const isAscii = !/[^\0-\x7f]/.test(text);
  return (isAscii ? text : text.replace(/[\u00ad\u200b]/g, "").toLowerCase().normalize("NFKD")).toUpperCase();
}

// The elements and the text of the document and its shadow roots. The text is joined, since tags may split a word.
function inventory() {
  const elements = [];
  const pieces = [];
  let text = "";
  function addChildren(parent) {
    for (let node = firstChildOf(parent); node; node = node.nextSibling) {
      if (node.nodeType === Node.TEXT_NODE) {
        text += foldText(node.data);
        pieces.push({ node, end: text.length });
      } else if (node.nodeType === Node.ELEMENT_NODE && !/^(head|script|style|noscript)$/.test(node.localName)) {
        elements.push(node);
        const shadow = shadowOf(node);
        if (shadow) addChildren(shadow);
        addChildren(node);
      }
    }
  }
  addChildren(document);
  return { elements, pieces, text };
}

// The elements in whose text the word begins.
function holdersOf(word, { pieces, text }) {
  const holders = [];
  let position = 0;
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    while (pieces[position].end <= at) position++;
    holders.push(parentOf(pieces[position].node));
  }
  return holders;
}

// Whether the word may come from the element otherwise than as its text.
function mayShow(element, word) {
  const has = (text) => Boolean(text) && foldText(text).includes(word);
  const tag = element.localName;
  if (tag === "iframe" || tag === "frame") return true;
  if (tag === "input" && BUTTON_INPUTS.has(element.type) && (has(element.value) || has(element.type))) return true;
  if (element.hasAttributes() && NAMING_ATTRIBUTES.some((name) => has(element.getAttribute(name)))) return true;
  if (!shadowOf(element) && looksHollow(element) && mayHideRoot(element, boxOf(element))) return true;
  const isWordless = !element.firstElementChild && !element.textContent.trim();
  return isWordless && ["::before", "::after"].some((side) => has(getComputedStyle(element, side).content));
}

// The elements that take their label from one of `sources`, wherever they are themselves.
function namedFromAfar(sources, elements) {
  const named = [];
  const ids = new Set();
  for (const source of sources) {
    if (source.nodeType !== Node.ELEMENT_NODE) continue;
    ids.add(source.getAttribute("id"));
    if (source.localName === "label") named.push(source.control ?? source.getRootNode().getElementById(source.htmlFor));
    if (source.matches("th, [role=columnheader], [role=rowheader]")) named.push(source.closest("table, [role$=grid], [role=table]"));
  }
  for (const element of elements) {
    const references = element.getAttribute("aria-labelledby");
    if (references?.split(/\s+/).some((id) => ids.has(id))) named.push(element);
  }
  return named.filter(Boolean);
}

function addAncestors(elements, ancestors) {
  for (const element of elements) {
    for (let each = element; each && !ancestors.has(each); each = parentOf(each)) ancestors.add(each);
  }
}

// The stretches of the page around these elements. One with no box of its own may still name its nearest shown ancestor.
function mergedBands(elements) {
  const bands = [];
  for (const element of elements) {
    const shown = closest(element, (each) => boxOf(each).height > 0);
    if (!shown) continue;
    const box = boxOf(shown);
    const isLarge = shown !== element && box.height > innerHeight; // it is only walked through, as an ancestor
    if (!isLarge) bands.push({ top: box.top - BAND_MARGIN, bottom: box.bottom + BAND_MARGIN });
    else if (getComputedStyle(element).display === "contents") bands.push(contentBox(element));
  }
  const merged = [];
  for (const band of bands.sort((a, b) => a.top - b.top)) {
    const last = merged.at(-1);
    if (last && band.top <= last.bottom) last.bottom = Math.max(last.bottom, band.bottom);
    else merged.push({ top: band.top, bottom: band.bottom });
  }
  return merged;
}
