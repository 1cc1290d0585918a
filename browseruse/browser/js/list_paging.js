// Lists, part 5: reading the items in view, bringing more, and the signs of whether the list has ended.

const LIST_CONTROLS = "a, button, input[type=button], input[type=submit], [role=button], [role=link], [onclick]";
const NEXT_WORDS = /^(next( ?page)?|gotonextpage|older|weiter|suivante?|siguiente|下一页|下一頁|次へ)?[›>→]?$|^next»$/;
const MORE_WORDS = /^((show|load|view|see)0?more|more(results|items)|(mehr|weitere)(laden|anzeigen)|(voir|afficher|charger)plus|(ver|mostrar|cargar)más|もっと見る|加载更多|显示更多|查看更多)/;
const FIRST_WORDS = /^[«‹<|]*(1|page1|gotopage1|first(page)?|gotofirstpage|首页|第一页)$/;
const PREVIOUS_WORDS = /^[«‹<←]*(prev(ious)?(page)?|gotopreviouspage|newer|上一页)$|^[‹<←]$/;
const LOADING_SIGNS = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])";
const LOADING_CLASS = /(^|[\s_-])(spinner|skeleton|loader)($|[\s_-])/i;
const LOADING_WORDS = /^(loading( more)?( \w+)?|加载中|正在加载)(\.\.\.|…)?$/i;
const LEVELS_AROUND_LIST = 4;
const MAX_NOTE_LENGTH = 200;
const ROWS_RECHECKED = 100;
const LOAD_EVENT_MS = 1000;
const SLOWEST_FRAME_MS = 1000;
const MAX_TRANSITION_MS = 1500;

// What has been read in this document: the list's root, and its rows, each with `values` and its `top` in the scroller.
let listState = null;

function scrollerOfList({ root, rows }) {
  const start = rows.at(-1)?.element.isConnected ? rows.at(-1).element : root;
  const scrollsDown = (each) => scrolls(each) && each.scrollHeight > each.clientHeight + 2;
  return closest(parentOf(start), scrollsDown) ?? (scrollsDown(root) ? root : pageScroller());
}
const scrollerTop = (scroller) => (scroller === pageScroller() ? 0 : boxOf(scroller).top) - scroller.scrollTop;

// The rows that are on the page now, from top to bottom. With `skipped`, only those under `root` that are not in it.
function rowsOnPage(step, root = document.documentElement, skipped = undefined) {
  const list = step.items ? findCards(step, root, skipped) : findGrid(step, root, skipped);
  if (!list) return null;
  const offset = scrollerTop(scrollerOfList(list));
  let rows = list.rows.map((row) => {
    const values = step.columns.map((column) => columnValue(row, column));
    const hasBox = solid(boxOf(row.element));
    return { ...row, values, text: row.element.textContent, top: boxOf(hasBox ? row.element : (row.element.firstElementChild ?? row.element)).top - offset };
  });
  const model = rows.find((row) => row.values.some(Boolean));
  // A row without any value is a spacer or a placeholder, unless it has other text and is made like the rest.
  const isItem = (row) => row.values.some(Boolean) || (row.text.trim() && (row.cells || !model || (model.element.className && row.element.className === model.element.className)));
  rows = rows.filter(isItem);
  // One such row at the end is there to be scrolled to.
  const hasSentinel = (skipped || rows.length > 1) && rows.findIndex(isPlaceholder) === rows.length - 1;
  if (hasSentinel) rows.pop();
  // A virtual list reuses its elements in any order.
  if (rows.length && getComputedStyle(rows[0].element).position === "absolute") rows.sort((a, b) => Math.round(a.top - b.top));
  return { root: list.root, rows, totals: list.totals ?? [] };
}

const isUnchanged = (row) => row.element.isConnected && row.element.textContent === row.text && isListed(row.element);
const sameValues = (one, other) => one.values.every((value, n) => value === other.values[n]);

function rememberRows(list) {
  listState = { ...list, pieces: new Set([...list.rows, ...list.totals].flatMap((row) => row.pieces)) };
}

// Return the rows that were added to those already read, or null if the page no longer has those as they were.
function appendedRows(step) {
  const { root, rows, pieces } = listState;
  if (!rows.length || !isUnchanged(rows[0]) || !rows.slice(-ROWS_RECHECKED).every(isUnchanged)) return null;
  const added = rowsOnPage(step, step.items ? (parentOf(root) ?? root) : root, pieces)?.rows ?? [];
  // Only what lies within the same element is sure to be the same list. Anything else takes a full reading.
  if (!added.length || added.some((row) => isPlaceholder(row) || !contains(root, row.element) || row.top < rows.at(-1).top)) return null;
  for (const row of added) {
    rows.push(row);
    for (const piece of row.pieces) pieces.add(piece);
  }
  return added;
}

function elementsAroundList(list) {
  const root = list?.root.isConnected ? ancestorsOf(list.root, LEVELS_AROUND_LIST).at(-1) : document.documentElement;
  return listedUnder(root, list?.pieces);
}

function showsLoading(elements) {
  const isSign = (each) => each.matches(LOADING_SIGNS) || LOADING_CLASS.test(each.getAttribute("class") ?? "") || LOADING_WORDS.test(ownListText(each));
  return elements.some((each) => isSign(each) && isShown(each));
}

// Resolves when the document has loaded, and the requests and timers of the last input are over. False if they are not.
async function listAtRest(ms) {
  const began = performance.now();
  const spent = () => performance.now() - began;
  const isLoading = () => document.readyState === "loading" || (document.readyState !== "complete" && spent() < LOAD_EVENT_MS);
  while (isLoading() && spent() < ms) await pause(2);
  probe("acted");
  while (spent() < ms) {
    await nextTask();
    await nextTask();
    const isMoving = spent() < MAX_TRANSITION_MS && animations().length > 0;
    if (!probe("busy") && !isMoving) return true;
    await pause(4);
  }
  return false;
}
api.listAtRest = listAtRest;

// Whether a row only stands for one that is being fetched. "Loading" without an ellipsis may be an item's own state.
const isPlaceholder = (row) => row.element.ariaBusy === "true" || row.values.some((value) => /(\.\.\.|…)$/.test(value) && LOADING_WORDS.test(value));

const valuesOfRows = (rows) => rows.map((row) => row.values);

// Read the list, unless `isUnfinished`. With `adapt`, the step is fitted to the page first and returned.
// With `onlyNew`, the answer may be `added`, the rows beyond those read before, in place of `rows`.
api.readList = answeringProblems(async (step, { adapt, onlyNew }) => {
  const added = onlyNew && listState && appendedRows(step);
  if (added) return { added: valuesOfRows(added) };
  const fitted = adapt && step.items ? adaptToCards(step) : step;
  const list = rowsOnPage(fitted);
  if (list?.rows.some(isPlaceholder)) return { isUnfinished: true };
  listState = null;
  if (!list) return { missing: step.items ? "" : missingHeaders(step) };
  rememberRows(list);
  return { rows: valuesOfRows(list.rows), step: adapt ? fitted : null };
});

// Resolves when the page's IntersectionObservers have been told how things lie now. They miss what lasts for no frame.
function intersectionsTold() {
  return new Promise((resolve) => {
    const observer = new IntersectionObserver(finish);
    const timer = setTimeout(finish, SLOWEST_FRAME_MS);
    function finish() {
      observer.disconnect();
      clearTimeout(timer);
      resolve();
    }
    observer.observe(document.documentElement);
  });
}

// A page that was busy may have ignored that its end was reached. So leave the end and come back, as a person would.
async function reachEndAgain(scroller) {
  const end = scroller.scrollTop;
  scroller.scrollTo({ top: end - scroller.clientHeight, behavior: "instant" });
  await intersectionsTold();
  scroller.scrollTo({ top: end, behavior: "instant" });
}

// Scroll on, as far as keeps the last row that was read in view. Return from where, and whether it moved.
api.scrollList = async () => {
  const last = listState?.rows.at(-1);
  if (!last) return { before: 0, moved: false };
  const scroller = scrollerOfList(listState);
  await intersectionsTold(); // that the last rows have pushed the list's end out of view
  const before = scroller.scrollTop;
  const keepingLast = last.top - scroller.clientHeight / 4;
  probe("begin");
  scroller.scrollTo({ top: keepingLast > before + 1 ? keepingLast : before + scroller.clientHeight / 2, behavior: "instant" });
  const moved = scroller.scrollTop > before;
  if (!moved && before > 0) await reachEndAgain(scroller);
  await intersectionsTold();
  await nextFrame();
  return { before, moved };
};

// Return the rows that follow the last one that was read. If that is lost, scroll back to `before`.
api.rowsAfterScroll = answeringProblems(async (step, before) => {
  const last = listState?.rows.at(-1);
  if (!last) return { added: [] };
  const scroller = scrollerOfList(listState);
  const appended = appendedRows(step);
  if (appended) return { added: valuesOfRows(appended) };
  const list = rowsOnPage(step);
  if (list?.rows.some(isPlaceholder)) return { isUnfinished: true };
  // Equal rows are told apart by where they lie.
  const twins = list?.rows.filter((row) => sameValues(row, last) || (row.element === last.element && Math.abs(row.top - last.top) < 1)) ?? [];
  const [anchor] = twins.sort((a, b) => Math.abs(a.top - last.top) - Math.abs(b.top - last.top));
  if (!anchor) {
    scroller.scrollTo({ top: before, behavior: "instant" });
    return { lost: true };
  }
  rememberRows(list);
  return { added: valuesOfRows(list.rows.slice(list.rows.indexOf(anchor) + 1)) };
});

// Scroll to the list's start, and return whether that moved it.
api.rewindList = async () => {
  if (!listState?.rows.length) return false;
  const scroller = scrollerOfList(listState);
  if (!scroller.scrollTop) return false;
  probe("begin");
  scroller.scrollTo({ top: 0, behavior: "instant" });
  await nextFrame();
  await nextFrame();
  return true;
};

// ---- The controls

function controlNames(element) {
  return [givenName(element), listText(element), tooltipOf(element)].map(listKey).filter(Boolean);
}

function isSwitchedOff(control) {
  const isMarked = (each) => each.matches(":disabled, [disabled], [aria-disabled=true]") || [...each.classList].some((name) => /(^|[_-])disabled$/i.test(name));
  if (ancestorsOf(control, 2).some(isMarked) || getComputedStyle(control).pointerEvents === "none") return true;
  const address = control.getAttribute("href");
  return !!address && !address.startsWith("#") && control.href === location.href;
}

// Of several controls, the list's own is the nearest.
function nearestControl(controls) {
  if (controls.length < 2 || !listState) return controls[0];
  const closeness = (control) => ancestorsOf(commonAncestor([listState.root, control])).length;
  const follows = (control) => (listState.root.compareDocumentPosition(control) & Node.DOCUMENT_POSITION_FOLLOWING ? 1 : 0);
  return controls.sort((a, b) => closeness(b) - closeness(a) || follows(b) - follows(a))[0];
}

// Icons without names look alike. A pager has as many that lead back as lead on, and Next is the first of the latter.
function nextAmongAlike(controls) {
  const nearest = nearestControl([...controls]);
  if (!nearest || !listState) return nearest;
  const pager = ancestorsOf(nearest, LEVELS_AROUND_LIST).findLast((each) => !contains(each, listState.root));
  const alike = controls.filter((each) => pager && contains(pager, each) && !controlNames(each).length);
  return alike.length === 2 || alike.length === 4 ? alike[alike.length / 2] : nearest;
}

const controlsOutsideItems = () => listedUnder(document.documentElement, listState?.pieces).filter((each) => each.matches(LIST_CONTROLS));
const isInPager = (control) => ancestorsOf(control, LEVELS_AROUND_LIST).some((each) => /pag(er|ing|inat)/i.test(`${each.getAttribute("class")} ${each.id} ${each.ariaLabel}`));

// A control that looks as if it brings more, although the step does not name it.
function unnamedNextControl() {
  const around = new Set(elementsAroundList(listState));
  const controls = controlsOutsideItems().filter((each) => around.has(each) && !isSwitchedOff(each) && !each.closest("aside"));
  const isNamed = (control, words) => controlNames(control).some((name) => words.test(listKeyWithoutNumbers(name)));
  const isOnThisPage = (control) => control.matches("a[href]") && control.pathname === location.pathname;
  const isNext = (control) => isNamed(control, NEXT_WORDS) && (isInPager(control) || isOnThisPage(control) || !control.closest("form, a[href]"));
  const isMore = (control) => isNamed(control, MORE_WORDS) && (isOnThisPage(control) || !control.matches("a[href]"));
  return nearestControl(controls.filter((each) => isNext(each) || isMore(each) || leadsToNextPage(each) || (each.matches("[rel~=next]") && (isInPager(each) || isOnThisPage(each)))));
}

let listControl = null;

// Find the control with this label, or the nearest of those with these numbers. Without either, the way back.
api.findListControl = ({ label, ids }) => {
  let controls;
  if (ids) {
    controls = ids.map(elementOf).filter((each) => each && !closest(each, (outer) => listState?.pieces.has(outer)));
  } else if (label) {
    controls = controlsOutsideItems().filter((each) => controlNames(each).some((name) => listKeyWithoutNumbers(name) === listKeyWithoutNumbers(label)));
  } else {
    const around = elementsAroundList(listState).filter((each) => each.matches(LIST_CONTROLS) && !isSwitchedOff(each) && (isInPager(each) || !each.closest("form, a[href]")));
    const named = (words) => around.filter((each) => controlNames(each).some((name) => words.test(name)));
    controls = named(FIRST_WORDS).length ? named(FIRST_WORDS) : named(PREVIOUS_WORDS);
  }
  listControl = ids ? nextAmongAlike(controls) : nearestControl(controls);
  return listControl ? { isOff: isSwitchedOff(listControl) } : null;
};

// Press the control that was just found. Events do it in any frame, and need no scrolling or waiting for a still page.
api.pressListControl = () => {
  if (!listControl?.isConnected) return false;
  probe("begin");
  const options = { bubbles: true, composed: true, cancelable: true };
  const target = listControl.matches(LIST_CONTROLS) ? listControl : (listControl.querySelector(LIST_CONTROLS) ?? listControl);
  target.dispatchEvent(new PointerEvent("pointerdown", options));
  target.dispatchEvent(new MouseEvent("mousedown", options));
  target.dispatchEvent(new PointerEvent("pointerup", options));
  target.dispatchEvent(new MouseEvent("mouseup", options));
  target.dispatchEvent(new MouseEvent("click", options));
  return true;
};

// Whether an element with several texts has a twin before it, as the items of a list have.
function isRepeatedIn(element, section) {
  const twin = element.previousElementSibling;
  if (!twin || !isSameKindOfItem(element, twin) || isAside(element) || !sharesStructure(element, twin)) return false;
  return listedUnder(element).filter(ownListText).length > 1 && isSameHeading(headingAbove(element), section);
}

// What the page shows around the list, by which the caller judges whether it has ended.
api.listSurroundings = (step) => {
  const elements = elementsAroundList(listState);
  const isShort = (each) => each.textContent.length <= MAX_NOTE_LENGTH && ownListText(each);
  listControl = listState && unnamedNextControl();
  const isLink = !!listControl?.matches("a[href]") && !listControl.getAttribute("href").startsWith("#") && listControl.protocol === location.protocol;
  const grid = listState && (closest(listState.root, (each) => each.hasAttribute("aria-rowcount")) ?? listState.root.querySelector("[aria-rowcount]"));
  const headerRows = grid ? [...grid.querySelectorAll(GRID_ROW)].filter(isHeaderRow).length : 0;
  return {
    isLoading: showsLoading(elements),
    notes: elements.filter((each) => isShort(each) && (!isAside(each) || isInPager(each))).map((each) => tidy(listText(each))),
    more: listControl ? { label: givenName(listControl) || tidy(listText(listControl)), isLink } : null,
    rowCount: grid ? Number(grid.getAttribute("aria-rowcount")) - Math.max(headerRows, 1) : null,
    errors: [...shownMessages()].filter(([element]) => messageKindOf(element).isError).map(([, text]) => text),
    hasSection: !!step.section && showsHeading(step.section),
    hasOtherList: !listState && !!step.section && elements.some((each) => isRepeatedIn(each, step.section)),
  };
};

// For each of these numbers, the values of the item that holds that element, or null.
api.listItemsOf = (ids, step) => {
  let rows = [];
  try {
    rows = rowsOnPage(step)?.rows ?? [];
  } catch (failure) {
    if (!(failure instanceof ListProblem)) throw failure;
  }
  return ids.map(elementOf).map((element) => rows.find((row) => element && row.pieces.some((piece) => contains(piece, element)))?.values ?? null);
};

// Whether a long timer that an input set is "running", is "asking" the site, or has "ended" since this was last asked.
api.delayState = () => probe("delays");

// Whether the page has loaded, and shows no sign of loading more.
api.hasLoaded = () => document.readyState !== "loading" && !showsLoading(listedUnder(document.documentElement));

// Find the control that leads to another page, for `pressListControl`. Return its label, or null if there is none.
api.findPagerControl = (direction) => {
  listControl = pagerControl(direction);
  return listControl && (givenName(listControl) || tidy(listControl.innerText));
};

api.pagerNotes = pagerNotes;
