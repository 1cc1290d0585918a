// Lists, part 3: lists and cards, which have no headers. Their items and columns are found by CSS selectors, and
// by what the values are like once those selectors no longer fit.

const SIDE_REGIONS = "nav, aside, footer, [role=navigation], [role=complementary], [role=menu], [role=tablist]";
const MAX_SAMPLED_ITEMS = 60;
const MIN_SHARED_STRUCTURE = 0.5;
const MAX_GROUP_LEVELS = 3; // cards may be wrapped in rows, and those in groups

const cardRow = (element) => ({ element, pieces: [element] });
const isAside = (element) => !!closest(element, (each) => each.matches(SIDE_REGIONS));
const meaningfulTag = (element) => (/^(div|span)$/.test(element.localName) ? "" : element.localName);
const sharesClass = (one, other) => [...one.classList].some((name) => other.classList.contains(name));
const withFirstClass = (element) => CSS.escape(element.localName) + (element.classList.length ? `.${CSS.escape(element.classList[0])}` : "");

function sharesStructure(one, other) {
  const [ours, theirs] = [one, other].map((each) => new Set(listedUnder(each).map(withFirstClass)));
  if (!ours.size || !theirs.size) return ours.size === theirs.size && one.className === other.className;
  const shared = [...ours].filter((part) => theirs.has(part));
  return shared.length >= MIN_SHARED_STRUCTURE * Math.max(ours.size, theirs.size);
}

function isSameKindOfItem(one, other) {
  if (one.localName !== other.localName) return false;
  const arePlainListItems = one.localName === "li" && !(one.className && other.className);
  return arePlainListItems || sharesClass(one, other) || sharesStructure(one, other);
}

const itemsBeside = (item) => listedChildren(parentOf(item)).filter((each) => each === item || isSameKindOfItem(item, each));

// A heading such as a date or an initial divides one list. Any other begins a new one.
const isGroupHeading = (text) => text.length <= 2 || LIST_DATE.test(text) || /\b\d{4}\b|^(today|yesterday)$/i.test(text);

// All the items of the list that `item` is in: its siblings, and those in wrappers like its own.
function itemsWith(item) {
  const wrappers = ancestorsOf(parentOf(item), MAX_GROUP_LEVELS + 1);
  let parents = [wrappers.pop()];
  for (const wrapper of wrappers.reverse()) {
    const isTwin = (each) => each.localName === wrapper.localName && each.className === wrapper.className && each.id.replace(/\d/g, "") === wrapper.id.replace(/\d/g, "");
    parents = parents.flatMap(listedChildren).filter(isTwin);
  }
  const known = new Map();
  const heading = headingAbove(item, known);
  return parents.flatMap(listedChildren).filter((each) => {
    if (!isSameKindOfItem(item, each) || (parentOf(each) !== parentOf(item) && !sharesStructure(item, each))) return each === item;
    const other = headingAbove(each, known);
    return other === heading || (isGroupHeading(other) && isGroupHeading(heading));
  });
}

function sectionOfItems(items) {
  const heading = headingAbove(items[0]);
  return isGroupHeading(heading) ? "" : heading;
}

// The items that a step's selector matches in its section, with any like them that have other classes.
function itemsMatching(step, root, skipped) {
  let items = listedUnder(root, skipped).filter((each) => matchesChain(each, step.items));
  if (step.section && !skipped) {
    const known = new Map();
    const inSection = items.filter((each) => isSameHeading(headingAbove(each, known), step.section));
    if (inSection.length || showsHeading(step.section)) items = inSection;
  }
  const matched = new Set(items);
  const models = new Map(items.map((each) => [parentOf(each), each]));
  const known = new Map();
  return [...models].flatMap(([parent, model]) => {
    if (closest(parent, (each) => matched.has(each))) return [];
    const isAlike = (each) => each.localName === model.localName && sharesStructure(model, each) && headingAbove(each, known) === headingAbove(model, known);
    return [...childrenOf(parent)].filter((each) => matched.has(each) || (!skipped?.has(each) && isListed(each) && isAlike(each)));
  });
}

function selectorOfItems(items, section) {
  const shared = [...items[0].classList].filter((name) => items.every((each) => each.classList.contains(name)));
  let selector = CSS.escape(items[0].localName) + (shared.length ? `.${CSS.escape(shared[0])}` : "");
  for (const wrapper of ancestorsOf(parentOf(items[0]), 2 * MAX_GROUP_LEVELS)) {
    const hasLastingId = wrapper.id && !/\d/.test(wrapper.id);
    selector = `${hasLastingId ? `#${CSS.escape(wrapper.id)}` : withFirstClass(wrapper)} > ${selector}`;
    const found = itemsMatching({ items: selector, section }, document.documentElement);
    if (found.length === items.length && found[0] === items[0]) return selector;
  }
  throw new ListProblem("nothing on the page sets this list apart from another one like it");
}

// ---- Describing a column

function selectorsFor(element, scope) {
  const tag = CSS.escape(element.localName);
  const own = [...element.classList].map((name) => `${tag}.${CSS.escape(name)}`);
  const parent = parentOf(element);
  const parents = parent === scope ? [] : [withFirstClass(parent)];
  const plain = element.classList.length ? [] : [`${tag}:not([class])`];
  const inParent = (selectors) => parents.flatMap((outer) => selectors.map((inner) => `${outer} > ${inner}`));
  return { specific: [...own, ...inParent(own.length ? own : [tag]), ...plain], general: [...inParent([tag]), tag] };
}

const valuesIn = (scopes, column) => scopes.flatMap((scope) => columnMatches(scope, column)).map((each) => takeValue(each, column.take));

// Return the column that leads to `element` in its `scope`, and to the same part in the other `scopes`.
function describeColumn(element, take, scope, scopes) {
  if (element === scope) return { take };
  const { specific, general } = selectorsFor(element, scope);
  const isUnique = (column) => scopes.every((each) => columnMatches(each, column).length <= 1) && columnMatches(scope, column)[0] === element;
  const coverage = (column) => valuesIn(scopes, column).length;
  const best = (selectors) => selectors.map((selector) => ({ selector, take })).filter(isUnique).sort((a, b) => coverage(b) - coverage(a))[0];

  const label = labelBefore(element);
  const isLabel = /[:：]$/.test(label) || element.previousElementSibling?.matches("dt, th, label");
  const labelled = { selector: CSS.escape(element.localName), label, take };
  if (label && isLabel && isUnique(labelled)) return labelled;

  const narrow = best(specific);
  const wide = best(general);
  if (narrow && wide && coverage(wide) > coverage(narrow)) {
    // A class may name a state, as "paid" does, and then the other states belong to the column too.
    const values = valuesIn(scopes, narrow);
    const kind = commonestKind(values);
    const isSameKind = kind !== "words" && valuesIn(scopes, wide).every((value) => kindOfValue(value) === kind);
    if (isSameKind || (kind === "words" && new Set(values).size === 1)) return wide;
  }
  if (narrow && !(wide && narrow.selector.includes(":not") && coverage(wide) === coverage(narrow))) return narrow;
  if (wide) return wide;
  if (label && isUnique(labelled) && coverage(labelled) > scopes.length / 2 && scopes.length > 1) return labelled;
  const selector = specific.find((each) => !each.includes(":not")) ?? general[0];
  const twins = columnMatches(scope, { selector });
  return { selector, nth: twins.indexOf(element) + 1, of: twins.length, take };
}

// The places in which items have text, each as {element, item, kind, tag}, in reading order.
function slotsOf(items) {
  const slots = new Map();
  const fullestFirst = items.map((item) => [item, ...listedUnder(item)]).sort((a, b) => b.length - a.length);
  for (const parts of fullestFirst) {
    const counts = new Map();
    for (const element of parts.filter(ownListText)) {
      const path = ancestorsOf(element).slice(0, ancestorsOf(element).indexOf(parts[0])).map(withFirstClass).join();
      counts.set(path, (counts.get(path) ?? 0) + 1);
      const key = `${path} ${counts.get(path)}`;
      if (!slots.has(key)) slots.set(key, { element, item: parts[0], tag: element === parts[0] ? "" : meaningfulTag(element), texts: [] });
      slots.get(key).texts.push(ownListText(element));
    }
  }
  return [...slots.values()].map((slot) => ({ ...slot, kind: commonestKind(slot.texts) }));
}

const slotsLike = (slots, like) => slots.filter((slot) => slot.kind === like.kind && slot.tag === like.tag);

function likenessOf(column, items) {
  const slots = slotsOf(items);
  const own = slots.filter((slot) => {
    const element = columnMatches(slot.item, column)[(column.nth ?? 1) - 1];
    return element && (column.take === "own_text" ? element === slot.element : contains(element, slot.element));
  });
  if (own.length !== 1) return null;
  const alike = slotsLike(slots, own[0]);
  return { kind: own[0].kind, tag: own[0].tag, nth: alike.indexOf(own[0]) + 1, of: alike.length };
}

// ---- Finding a list again on a page that has changed

function columnByLikeness(column, items) {
  if (!column.like) return null;
  const alike = slotsLike(slotsOf(items), column.like);
  if (alike.length !== column.like.of) return null;
  const { element, item } = alike[column.like.nth - 1];
  return { ...column, selector: null, label: null, nth: null, of: null, ...describeColumn(element, column.take, item, items) };
}

function stillFits(column, items) {
  const fitting = items.filter((item) => columnMatches(item, column).length === (column.of ?? 1));
  const values = fitting.map((item) => takeValue(columnElement(item, column), column.take));
  if (!column.like || column.pattern || column.take === "href") return values.some(Boolean);
  return commonestKind(values) === column.like.kind;
}

// Return the columns as they are on this page, with null for one that is not there.
function columnsIn(step, items) {
  const sample = items.slice(0, MAX_SAMPLED_ITEMS);
  return step.columns.map((column) => (stillFits(column, sample) ? column : columnByLikeness(column, sample)));
}

// Return the step with the selectors that this page needs, if just one list in its section has all its columns.
function cardsByLikeness(step) {
  if (!step.section || !step.columns.some((column) => column.like)) return null;
  const lists = [];
  const taken = new Set();
  const known = new Map();
  // The innermost come first, or the parts of a page would pass for items.
  for (const element of listedUnder(document.documentElement).reverse()) {
    if (taken.has(element) || !element.previousElementSibling || !isSameKindOfItem(element, element.previousElementSibling)) continue;
    const items = itemsWith(element);
    for (const item of items) taken.add(item);
    if (isAside(element) || !isSameHeading(headingAbove(items[0], known), step.section)) continue;
    const columns = columnsIn(step, items);
    if (columns.every(Boolean) && !lists.some((list) => contains(element, list.items.at(-1)))) lists.push({ items, columns });
  }
  if (lists.length > 1) throw new ListProblem(`nothing matches ${step.items}, and ${lists.length} lists are like it`);
  return lists.length ? { ...step, items: selectorOfItems(lists[0].items, step.section), columns: lists[0].columns } : null;
}

// Return the step as it fits this page.
function adaptToCards(step) {
  const items = itemsMatching(step, document.documentElement);
  const columns = items.length ? columnsIn(step, items) : [null];
  if (columns.every(Boolean)) return { ...step, columns };
  return cardsByLikeness(step) ?? { ...step, columns: step.columns.map((column, n) => columns[n] ?? column) };
}

function findCards(step, root, skipped) {
  const items = itemsMatching(step, root, skipped);
  if (items.length) return { root: commonAncestor([parentOf(items[0]), parentOf(items.at(-1))]), rows: items.map(cardRow) };
  // A list without items is known by what would hold them.
  const outer = step.items.split(" > ").slice(0, -1).join(" > ");
  const holders = outer ? listedUnder(root).filter((each) => matchesChain(each, outer)) : [];
  const isOurs = (holder) => !step.section || isSameHeading(headingAbove(holder), step.section);
  const holder = holders.find((each) => isOurs(each) && !listText(each));
  return holder ? { root: holder, rows: [] } : null;
}
