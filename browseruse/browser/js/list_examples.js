// Lists, part 4: from the values of one item to the list that it is in, described as a `read_list` step.

const TOGGLE_WORDS = { yes: /^(yes|true|on|checked|1|✓|☑|是)$/, no: /^(no|false|off|unchecked|notchecked|0|☐|否)$/ };
const MAX_LEVELS_TO_ITEM = 6;
const MAX_EXAMPLE_PLACES = 50;

function isExampleText(text, value) {
  const wanted = listKey(value);
  return wanted.endsWith("…") ? listKey(text).startsWith(wanted.slice(0, -1)) : listKey(text) === wanted;
}

function holdsExampleText(text, value) {
  const escaped = tidy(value).replace(/[.*+?^${}()|[\]\\/]/g, "\\$&");
  return new RegExp(`(?<![a-z\\d])(?<!\\d[.,])${escaped}(?![a-z\\d]|[.,]\\d)`, "i").test(tidy(text));
}

// Where a value stands in a cell or an item, as {element, take, isPart}. Only the best way of matching counts.
function placesOfValue(scope, value) {
  const elements = [scope, ...listedUnder(scope)];
  const address = URL.parse(value, document.baseURI)?.href;
  const ways = [
    ["text", (each) => isExampleText(takeValue(each, "text"), value)],
    ["own_text", (each) => isExampleText(ownListText(each), value)],
    ["href", (each) => each.matches("a[href]") && each.href === address],
    ["checked", (each) => TOGGLE_WORDS[toggleState(each)]?.test(listKey(value))],
    ["text", (each) => holdsExampleText(listText(each), value)],
  ];
  for (const [rank, [take, fits]] of ways.entries()) {
    const found = elements.filter(fits);
    const innermost = found.filter((each) => !found.some((other) => other !== each && contains(each, other)));
    if (found.length) return innermost.map((element) => ({ element, take, rank, isPart: rank === ways.length - 1 }));
  }
  return [];
}

// Give each column one of its places. Where a value stands twice, the column's name or the order must decide.
function choosePlaces(example, placesByColumn, valuesAt) {
  return placesByColumn.map((places, n) => {
    const { name, value } = example[n];
    const named = places.filter((place) => listKey(place.name).includes(listKey(name.replaceAll("_", " "))));
    if (named.length === 1) return named[0];
    if (new Set(places.map((place) => JSON.stringify(valuesAt(place)))).size === 1) return places[0];
    const twins = example.filter((each) => each.value === value);
    if (twins.length === places.length) return places[twins.indexOf(example[n])];
    throw new ListProblem(`"${value}" stands ${places.length} times in that item: give an item in which ${name} differs from the rest, or name the column as the page does`);
  });
}

function placesInRow(row, grid, { name, value }) {
  const headers = [...new Map(grid.headers.map((header) => [header.key, header])).values()];
  if (!listKey(value)) {
    const empty = headers.filter((header) => !row.cells.has(header.key) || !takeValue(row.cells.get(header.key), "text"));
    const named = empty.filter((header) => header.key === headerKey(name.replaceAll("_", " ")));
    return (named.length ? named : empty).map((header) => ({ header, name: header.name, take: "text" }));
  }
  const places = headers.filter((header) => row.cells.has(header.key)).flatMap((header) => {
    const cell = row.cells.get(header.key);
    const [place] = placesOfValue(cell, value);
    if (!place) return [];
    const isWholeCell = takeValue(cell, place.take) === takeValue(place.element, place.take);
    return [{ ...place, header, name: header.name, element: isWholeCell ? cell : place.element }];
  });
  const bestRank = Math.min(...places.map((place) => place.rank));
  return places.filter((place) => place.rank === bestRank);
}

function gridWithExample(grid, example) {
  const row = grid.rows.find((each) => example.every((column) => placesInRow(each, grid, column).length));
  if (!row) return null;
  const describe = () => {
    const cellsAt = (place) => grid.rows.slice(0, MAX_SAMPLED_ITEMS).map((each) => each.cells.get(place.header.key)).filter(Boolean);
    const places = choosePlaces(example, example.map((column) => placesInRow(row, grid, column)), (place) => [place.header.key]);
    const columns = places.map((place) => {
      const within = place.element ? describeColumn(place.element, place.take, row.cells.get(place.header.key), cellsAt(place)) : {};
      return { header: place.header.name, ...within };
    });
    return { columns, places, section: sectionOfGrid(grid) };
  };
  return { root: grid.root, rows: grid.rows, describe };
}

// The smallest elements that hold all the example's values.
function holdersOfExample(example) {
  const values = example.map((column) => column.value).filter(listKey);
  const holds = (element) => values.every((value) => placesOfValue(element, value).length);
  const texts = values.map((value) => listKey(value).replace(/…$/, "")).sort((a, b) => b.length - a.length);
  const elements = listedUnder(document.documentElement);
  let starts = [];
  for (const text of texts) {
    starts = elements.filter((each) => ownListText(each) && each.textContent.length < 10 * text.length + 500 && listKey(each.textContent).includes(text));
    if (starts.length) break;
  }
  if (!starts.length) starts = elements.filter((each) => each.matches("a[href], input") && values.some((value) => placesOfValue(each, value).length));
  const found = starts.slice(0, MAX_EXAMPLE_PLACES).map((start) => ancestorsOf(start, MAX_LEVELS_TO_ITEM).find(holds));
  const holders = [...new Set(found)].filter(Boolean);
  return holders.filter((each) => !holders.some((other) => other !== each && contains(each, other)));
}

// The item that holds an element: the first thing around it that repeats.
function itemAround(holder) {
  let best = null;
  let bestCount = 1;
  for (const level of ancestorsOf(holder, MAX_LEVELS_TO_ITEM)) {
    if (level === document.body || !parentOf(level)) break;
    const count = itemsBeside(level).filter((each) => level === holder || sharesStructure(level, each)).length;
    if (count > bestCount) {
      best = level;
      bestCount = count;
    }
    // Plain siblings, such as two spans, may be the parts of one item, so the search goes on.
    const isPlainPart = !level.className && !listedChildren(level).length;
    if (level.matches("li, tr, article, [role=listitem], [role=row]")) return best ?? level;
    if (best === level && !isPlainPart && !level.matches("td")) break;
  }
  return best ?? holder;
}

// Prefer a wrapper with the same text if more items have it, as a title whose link is missing at times.
function cardColumn(place, item, items) {
  let column = describeColumn(place.element, place.take, item, items);
  const parent = parentOf(place.element);
  if (place.take === "text" && place.element !== item && parent !== item && listText(parent) === listText(place.element)) {
    const outer = describeColumn(parent, "text", item, items);
    const agrees = items.every((each) => valuesIn([each], column).every((value) => value === valuesIn([each], outer)[0]));
    if (agrees && !outer.of && /^h\d$/.test(parent.localName) && valuesIn(items, outer).length > valuesIn(items, column).length) column = outer;
  }
  return column;
}

// Whether what seems to be the only item is really the whole list, whose items have no element of their own.
function holdsOtherItems(item, places) {
  const repeated = places.map((place) => {
    const within = ancestorsOf(place.element).filter((each) => each !== item && contains(item, each));
    return within.findLast((each) => itemsBeside(each).length > 1);
  });
  if (!repeated.every(Boolean)) return false;
  return new Set(repeated.flatMap(itemsBeside)).size >= 2 * new Set(repeated).size;
}

function cardsWithExample(item, example) {
  const items = itemsWith(item);
  const describe = () => {
    const blank = example.find((column) => !listKey(column.value));
    if (blank) throw new ListProblem(`an empty value does not show where ${blank.name} is: give an item that has every column`);
    const sample = [...new Set([item, ...items.slice(0, MAX_SAMPLED_ITEMS)])];
    const named = (place) => ({ ...place, name: `${place.element.getAttribute("class") ?? ""} ${labelBefore(place.element)}` });
    const candidates = example.map((column) => placesOfValue(item, column.value).map(named));
    const valuesAt = (place) => {
      const column = cardColumn(place, item, sample);
      return column.of ? [column.nth] : valuesIn(sample, column);
    };
    const places = choosePlaces(example, candidates, valuesAt);
    if (items.length === 1 && holdsOtherItems(item, places)) {
      throw new ListProblem("these values repeat, but no element holds those of just one item: read fewer columns, or use extract_text");
    }
    const columns = places.map((place) => cardColumn(place, item, sample));
    const section = sectionOfItems(items);
    const withLikeness = columns.map((column) => ({ ...column, like: likenessOf(column, sample) }));
    return { columns: withLikeness, places, section, items: selectorOfItems(items, section) };
  };
  return { root: commonAncestor([parentOf(items[0]), parentOf(items.at(-1))]), rows: items.map(cardRow), describe };
}

function listsWithExample(example) {
  const lists = gridsUnder(document.documentElement, null).map((grid) => gridWithExample(grid, example)).filter(Boolean);
  const isTaken = (element) => lists.some((list) => list.rows.some((row) => row.pieces.some((piece) => contains(piece, element) || contains(element, piece))));
  for (const holder of holdersOfExample(example)) {
    if (!isTaken(holder)) lists.push(cardsWithExample(itemAround(holder), example));
  }
  return lists;
}

function onlyOneList(lists, control) {
  const narrowed = (test) => (lists.some(test) ? lists.filter(test) : lists);
  lists = narrowed((list) => !isAside(list.root));
  lists = narrowed((list) => list.rows.length > 1 || list.rows[0].cells);
  if (control) {
    const closeness = (list) => ancestorsOf(commonAncestor([list.root, control])).length;
    const closest = Math.max(...lists.map(closeness));
    lists = narrowed((list) => closeness(list) === closest);
  }
  if (lists.length === 1) return lists[0];
  const described = lists.map((list) => `${list.rows.length} items under "${headingAbove(list.rows[0].element)}"`).join("; ");
  throw new ListProblem(`the example fits ${lists.length} lists (${described}): give an item, or add a column, that only the right one has`);
}

function answeringProblems(work) {
  return async (...given) => {
    try {
      return await work(...given);
    } catch (failure) {
      if (failure instanceof ListProblem) return { problem: failure.message };
      if (failure.name === "SyntaxError") return { problem: `a selector of the list is not valid CSS: ${failure.message}` };
      throw failure;
    }
  };
}

// `example` is a list of {name, value}. Returns the keys of the step, or else the values that the page does not show.
api.learnList = answeringProblems((example, controlId) => {
  const lists = listsWithExample(example);
  if (!lists.length) {
    const text = listKey(listText(document.documentElement));
    return { absent: example.map((column) => column.value).filter((value) => !text.includes(listKey(value))) };
  }
  const control = controlId === null ? null : elementOf(controlId);
  const list = onlyOneList(lists, control);
  if (control && list.rows.some((row) => row.pieces.some((piece) => contains(piece, control)))) {
    throw new ListProblem("index is part of an item: it must be the control that brings more items, such as Next, or be left out");
  }
  const { places, ...step } = list.describe();
  // Where a value is only part of a text, the caller works out a pattern.
  return { step, wholeTexts: places.map((place) => (place.isPart ? listText(place.element) : null)) };
});
