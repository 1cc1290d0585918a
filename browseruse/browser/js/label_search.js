// Where on a large page an element with a certain label can be, so that the walk may skip all the rest.
// A label is made of a text, an attribute or generated content, which is in the element, beside it, or tied to it.
// So every place that has one of the label's words counts, and so does whatever cannot be searched from here.

const NAMING_ATTRIBUTES = ["aria-label", "alt", "placeholder", "aria-placeholder", "data-placeholder", ...TOOLTIPS];
const BAND_MARGIN = 200; // pixels above and below a place, in which the rest of a label can be

// Elements that cannot have a shadow root, and those that generated content cannot name. Common ones are enough.
const NEVER_HOSTS = "td, a, tr, li, input, button, option, code";
const NEVER_ICONS = new Set(["br", "img", "input", "option", "tr"]);
const SHOWING_OTHERWISE = `iframe, frame, input:is([type=submit], [type=button], [type=reset], [type=image]), [${NAMING_ATTRIBUTES.join("], [")}]`;

// Returns a function that tells whether the walk must visit an element. Each label or row in question has all the `words`.
function nearWords(words) {
  const page = inventory();
  const text = page.textOf(document);
  const searches = words.map((word) => ({ word: foldText(word), count: text.split(foldText(word)).length }));
  const rarest = searches.sort((a, b) => a.count - b.count)[0].word;
  const holders = holdersOf(rarest, document, page.textOf);
  const places = new Set([...holders, ...rowsAround(holders), ...otherSources(rarest, page)]);
  const ancestors = new Set();
  addAncestors(places, ancestors);
  for (const element of namedFromAfar(ancestors, page.select("[aria-labelledby]"))) places.add(element);
  addAncestors(places, ancestors);
  const bands = mergedBands(places);
  return (element, box) => ancestors.has(element) || bands.some((band) => box.bottom >= band.top && box.top <= band.bottom);
}

function foldText(text) {
  const isAscii = !/[^\0-\x7f]/.test(text);
  return (isAscii ? text : text.replace(/[\u00ad\u200b]/g, "").toLowerCase().normalize("NFKD")).toUpperCase();
}

// A node's children, after those of its shadow root.
function partsOf(node) {
  const parts = [];
  for (const parent of [shadowOf(node), node].filter(Boolean)) {
    for (let child = firstChildOf(parent); child; child = child.nextSibling) parts.push(child);
  }
  return parts;
}

// The document with its shadow roots. The browser's own queries do the work, since a script that visits each node is slow.
function inventory() {
  const trees = [document];
  const possibleHosts = [];
  const mixed = new Set([document]); // nodes whose `textContent` leaves out a shadow root, or takes in a script
  const addMixed = (node) => {
    for (let each = node; each && !mixed.has(each); each = parentNodeOf(each) ?? each.host) mixed.add(each);
  };
  for (const tree of trees) {
    for (const element of queryAll(tree, `:not(${NEVER_HOSTS})`)) {
      const shadow = shadowOf(element);
      if (shadow) trees.push(shadow);
      if (shadow || isUnsearched(element)) addMixed(element);
      else possibleHosts.push(element);
    }
  }
  const texts = new Map();
  function textOf(node) {
    if (!mixed.has(node)) return node.nodeType === Node.COMMENT_NODE ? "" : foldText(node.textContent ?? "");
    if (!texts.has(node)) texts.set(node, isUnsearched(node) ? "" : partsOf(node).map(textOf).join(""));
    return texts.get(node);
  }
  return { trees, possibleHosts, textOf, select: (selector) => trees.flatMap((tree) => queryAll(tree, selector)) };
}

const isUnsearched = ({ localName }) => localName === "script" || localName === "style" || localName === "head" || localName === "noscript";

// The elements under `parent` in whose text the word begins. Texts are joined, since tags may split a word.
function holdersOf(word, parent, textOf) {
  const parts = partsOf(parent);
  const texts = parts.map(textOf);
  const joined = texts.join("");
  const holders = [];
  const toSearch = new Set();
  let position = 0;
  let start = 0; // of that part's text
  for (let at = joined.indexOf(word); at >= 0; at = joined.indexOf(word, at + 1)) {
    while (start + texts[position].length <= at) start += texts[position++].length;
    const part = parts[position];
    const isSplit = at + word.length > start + texts[position].length;
    if (part.nodeType === Node.TEXT_NODE) {
      if (!isInLongerNumber(word, texts[position], at - start)) holders.push(parentOf(part));
    } else if (isSplit) {
      holders.push(part);
    } else {
      toSearch.add(part);
    }
  }
  return holders.concat([...toSearch].flatMap((part) => holdersOf(word, part, textOf)));
}

// A zero may follow, since 12.5 may be shown as 12.50.
const isInLongerNumber = (word, text, at) => /^\d+$/.test(word) && (/\d/.test(text.charAt(at - 1)) || /[1-9]/.test(text.charAt(at + word.length)));

// The parts of the page around these places that `api.surroundings` may take for a control's row.
function rowsAround(places) {
  const holders = new Set();
  addAncestors(places, holders);
  const isRow = (holder) => holder.textContent.length <= (holder.matches(ROWS) ? MAX_ROW_LENGTH : MAX_CARD_LENGTH);
  const isPanel = (holder) => holders.has(childElementsOf(holder)[0]) && panelOpenerOf(holder);
  const isWholePage = (holder) => holder === document.body || holder === document.documentElement;
  return [...holders].filter((holder) => !isWholePage(holder) && (isRow(holder) || isPanel(holder)));
}

// The elements from which the word may come otherwise than as their text.
function otherSources(word, page) {
  const has = (text) => Boolean(text) && foldText(text).includes(word);
  function hasInAttributes(element) {
    if (element.localName === "iframe" || element.localName === "frame") return true;
    if (element.localName === "input" && BUTTON_INPUTS.has(element.type) && (has(element.value) || has(element.type))) return true;
    return NAMING_ATTRIBUTES.some((name) => has(element.getAttribute(name)));
  }
  const mayBeClosed = (element) => looksHollow(element) && mayHideRoot(element, boxOf(element));
  const hasAsContent = (element) => ["::before", "::after"].some((side) => has(getComputedStyle(element, side).content));
  const wordless = page.trees.flatMap((tree) => whileUnchanged(tree, "wordless", () => wordlessLeaves(tree)));
  return [...page.select(SHOWING_OTHERWISE).filter(hasInAttributes), ...page.possibleHosts.filter(mayBeClosed), ...wordless.filter(hasAsContent)];
}

function wordlessLeaves(tree) {
  const leaves = [];
  for (const element of tree.querySelectorAll("*")) {
    if (element.firstElementChild || NEVER_ICONS.has(element.localName)) continue;
    if (!element.textContent.trim()) leaves.push(element);
  }
  return leaves;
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

// ---- Whether a reading of the viewport's surroundings will do

let farParts = []; // those that the last such reading found more than a screen from view, each with its box

api.hasWordsOutOfReach = (words) => {
  const isWanted = nearWords(words);
  return farParts.some(({ element, box }) => isWanted(element, box));
};

// Whether the reading had all of the form, the dialog or the row that the element is in. False if it is in none.
api.isFormInReach = (id) => {
  const element = elementOf(id);
  const form = element && (element.form ?? element.closest("form") ?? element.closest(`dialog, [role=dialog], ${ROWS}`));
  if (!form) return false;
  const holders = new Set();
  addAncestors(form.localName === "form" ? getter(HTMLFormElement, "elements")(form) : [], holders);
  return !farParts.some((part) => holders.has(part.element) || Node.prototype.contains.call(form, part.element));
};
