// Reading a calendar: which date each day stands for, and which buttons lead to other months.

const MIN_DAYS_IN_MONTH = 28;
const MAX_LEVELS_IN_CALENDAR = 8;
const MAX_CALENDAR_TEXT = 3000;
const DATE_ATTRIBUTES = ["aria-label", "title", "datetime", "data-date", "data-day", "data-value"];
const WEEK_NUMBERS = "[role=rowheader], [class*=week-number i], [class*=weeknumber i], [class*=week-col], td.week, .cw";
const EARLIER = /prev|back|left|earlier|^[<‹«←◀]$|上个?一?月|前の?月|zurück|vorherig|précédent|anterior/i;
const LATER = /next|forward|right|later|^[>›»→▶]$|下个?一?月|[次翌]の?月|weiter|nächst|suivant|siguiente/i;
const LONG_JUMP = /year|decade|century|super|double|年|jahr|année|año/i;
const knownCalendars = new WeakSet();

// The text nodes under `root` that could be days of a month.
function dayNumbersIn(root) {
  if (root.nodeType === 3) return /^(0?[1-9]|[12]\d|3[01])$/.test(root.data.trim()) ? [root] : [];
  if (root.nodeType !== 1 || root.matches(`select, ${WEEK_NUMBERS}`)) return [];
  if (root.ariaLive && root.textContent.trim().length <= 2) return []; // it repeats the chosen day for screen readers
  if (getComputedStyle(root).display === "none") return [];
  return childrenOf(root).flatMap(dayNumbersIn);
}

// The smallest part of the page around an element that has a month's worth of numbers.
function monthGridOf(element) {
  let holder = parentOf(element);
  for (let level = 0; holder && level < MAX_LEVELS_IN_CALENDAR; level++) {
    if (holder.textContent.length > MAX_CALENDAR_TEXT) return null;
    if (dayNumbersIn(holder).length >= MIN_DAYS_IN_MONTH) return holder;
    holder = parentOf(holder);
  }
  return null;
}

// The months' names in English and in the languages of the page and the browser, each with its number.
function monthNames() {
  const names = new Map([["sept", 9]]);
  for (const language of ["en", document.documentElement.lang, navigator.language]) {
    for (const options of [{ month: "long" }, { month: "short" }, { month: "long", day: "numeric" }]) {
      for (let month = 1; month <= 12; month++) {
        const name = monthNameIn(language, options, month);
        if (name && !/\d/.test(name)) names.set(name.toLowerCase().replace(".", ""), month);
      }
    }
  }
  return names;
}

function monthNameIn(language, options, month) {
  try {
    const parts = new Intl.DateTimeFormat(language || "en", options).formatToParts(new Date(2001, month - 1, 15));
    return parts.find((part) => part.type === "month")?.value;
  } catch {
    return ""; // the page's language tag is not a valid one
  }
}

// The one month that a text names with its year, counted from January of the year 0; otherwise null.
function monthNamedBy(text, names) {
  const years = new Set(text.match(/(?<!\d)(?:1[89]|2[01])\d\d(?!\d)/g));
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const months = new Set(words.filter((word) => names.has(word)).map((word) => names.get(word)));
  for (const found of text.matchAll(/(\d{1,2})\s*[月월]|\d{4}-(\d\d)(?!\d)/g)) months.add(Number(found[1] ?? found[2]));
  if (years.size !== 1 || months.size !== 1) return null;
  return Number([...years][0]) * 12 + [...months][0] - 1;
}

// The words that a part of the page shows, with the choice of a select and the value of a field.
function captionText(node) {
  if (node.nodeType === 3) return node.data;
  if (node.nodeType !== 1 || node.matches("script, style") || getComputedStyle(node).display === "none") return "";
  if (node.localName === "select") return valueOf(node);
  if (node.localName === "input") return /^\d{4}$/.test(node.value) ? node.value : "";
  return childrenOf(node).map(captionText).join(" ");
}

// The month of a grid, by its own name or by the nearest caption that belongs to no other grid.
function captionedMonth(grid, names) {
  const count = dayNumbersIn(grid).length;
  let holder = grid;
  for (let level = 0; holder && holder !== document.body && level < MAX_LEVELS_IN_CALENDAR; level++) {
    if (holder.textContent.length > MAX_CALENDAR_TEXT) break;
    if (dayNumbersIn(holder).length >= count + MIN_DAYS_IN_MONTH) break;
    const month = monthNamedBy(givenName(holder), names) ?? monthNamedBy(captionText(holder), names);
    if (month !== null) return month;
    holder = parentOf(holder);
  }
  return null;
}

// For each number of a grid, -1 if it is of the month before, 0 of the month itself, and 1 of the next.
// Empty if the numbers do not run as the days of one month do.
function monthOffsets(numbers, month) {
  const start = numbers.indexOf(1);
  const restart = numbers.indexOf(1, start + 1);
  const end = restart < 0 ? numbers.length : restart;
  const runsOn = numbers.every((each, at) => at === 0 || at === start || at === end || each === numbers[at - 1] + 1);
  const length = end - start;
  const isRightLength = month === null || length === new Date(Math.floor(month / 12), (month % 12) + 1, 0).getDate();
  if (start < 0 || !runsOn || length < MIN_DAYS_IN_MONTH || !isRightLength) return [];
  return numbers.map((_, at) => Number(at >= end) - Number(at < start));
}

// The month that a day's own attributes name, or those of its cell.
function ownMonthOf(text, grid, names) {
  const day = new RegExp(`(?<!\\d)0?${Number(text.data)}(?!\\d)`);
  for (let each = parentOf(text); each !== grid && dayNumbersIn(each).length === 1; each = parentOf(each)) {
    for (const attribute of DATE_ATTRIBUTES) {
      const value = each.getAttribute(attribute) ?? "";
      const isoDay = value.match(/\d{4}-\d\d-(\d\d)/)?.[1];
      const namesThisDay = isoDay ? Number(isoDay) === Number(text.data) : day.test(value);
      const month = namesThisDay ? monthNamedBy(value, names) : null;
      if (month !== null) return month;
    }
  }
  return null;
}

// -1 for a control that says that it goes back by a month, 1 for one that goes on, and 0 for any other.
function monthStepOf(element) {
  const icon = element.querySelector("svg, i, span");
  const spoken = [givenName(element), element.title, tidy(element.textContent)];
  const drawn = [element, icon].flatMap((each) => ["data-direction", "class", "data-testid"].map((name) => each?.getAttribute(name)));
  const clues = [...spoken, ...drawn].filter(Boolean);
  if (spoken.some((clue) => LONG_JUMP.test(clue)) || drawn.some((clue) => /super|double|d-arrow|year/i.test(clue))) {
    return 0;
  }
  for (const clue of clues) {
    const step = Number(LATER.test(clue)) - Number(EARLIER.test(clue));
    if (step) return step;
  }
  return 0;
}

// The part of the page that holds a grid and its arrows. It is never a whole form, whose own Next is no arrow.
function calendarAround(grid, controls) {
  const lastWeek = boxOf(parentOf(dayNumbersIn(grid).at(-1)));
  const isAboveLastWeek = (control) => boxOf(control).top < lastWeek.top; // a wizard's buttons come below
  let holder = grid;
  for (let level = 0; holder && holder !== document.body && level < MAX_LEVELS_IN_CALENDAR; level++) {
    if (holder.matches("form, main") || holder.textContent.length > MAX_CALENDAR_TEXT) break;
    const arrows = controls.filter((each) => contains(holder, each) && isAboveLastWeek(each) && monthStepOf(each));
    if (arrows.length) return { holder, arrows };
    holder = parentOf(holder);
  }
  return { holder: grid, arrows: [] };
}

// For each of the page's controls, what it is to a calendar: a day with its date, an arrow, or another part.
api.calendarParts = (ids) => {
  const elements = ids.map(elementOf);
  const parts = new Map();
  const grids = new Map();
  let names = null;
  for (const element of elements) {
    const own = element && element.textContent.length < 80 ? dayNumbersIn(element) : [];
    const known = own.length === 1 && [...grids.keys()].find((each) => grids.get(each).texts.includes(own[0]));
    const grid = known || (own.length === 1 && monthGridOf(element));
    if (!grid) continue;
    names ??= monthNames();
    if (!grids.has(grid)) {
      const texts = dayNumbersIn(grid);
      const month = captionedMonth(grid, names);
      const numbers = texts.map((text) => Number(text.data));
      grids.set(grid, { texts, month, offsets: monthOffsets(numbers, month) });
    }
    const { texts, month, offsets } = grids.get(grid);
    const offset = offsets[texts.indexOf(own[0])];
    const captioned = month === null || offset === undefined ? null : month + offset;
    const itsMonth = ownMonthOf(own[0], grid, names) ?? captioned;
    if (itsMonth === null) continue;
    grids.get(grid).hasDays = true;
    parts.set(element, { month: itsMonth, day: Number(own[0].data), outside: !!offset });
  }
  const others = elements.filter((each) => each && !parts.has(each) && !isField(each) && each.textContent.length < 40);
  for (const [grid, { hasDays }] of grids) {
    if (!hasDays) continue;
    const { holder, arrows } = calendarAround(grid, others);
    knownCalendars.add(holder);
    for (const arrow of arrows) parts.set(arrow, { step: monthStepOf(arrow) });
  }
  const isInCalendar = (element) => !!element && !!closest(element, (each) => knownCalendars.has(each));
  return elements.map((element) => parts.get(element) ?? (isInCalendar(element) ? {} : null));
};
