// Date and time fields that have a separate spinner for each part: [month] / [day] / [year].

const MAX_SEGMENTED_FIELD_HEIGHT = 80;

// Return the spinners of the field that `element` is a part of, or none if it is no such part.
function segmentsAround(element) {
  if (element.role !== "spinbutton" || element.localName === "input") return [];
  const group = element.closest("[role=group]");
  if (!group || boxOf(group).height > MAX_SEGMENTED_FIELD_HEIGHT) return [];
  const segments = [...group.querySelectorAll("[role=spinbutton]")];
  // Spinners that take no text may be separate counters, unless they are joined as the parts of a date or time are.
  const areJoined = /\w\s*[/.:-]\s*\w/.test(group.textContent) && segments.every((each) => each.localName !== "input" && each.ariaValueMax);
  return segments.length > 1 && (areJoined || segments.every((each) => each.isContentEditable)) ? segments : [];
}

// An empty field may keep its parts transparent until it has the focus, and show only its label.
function holdsUnfocusedSegments(element) {
  const group = element.parentElement?.closest("[role=group]");
  const first = group && element.querySelector("[role=spinbutton]");
  return Boolean(first) && isShown(group) && segmentsAround(first).length > 0;
}

// A part's unit follows from its largest value and its neighbours, in any language.
function segmentUnits(segments) {
  const limits = segments.map((segment) => Number(segment.ariaValueMax));
  const minute = limits.indexOf(59);
  return limits.map((limit, position) => {
    if (limit > 999) return "year";
    if (limit >= 28 && limit <= 31) return "day";
    if (limit === 59) return position === minute ? "minute" : "second";
    if (position === minute - 1) return "hour";
    const hasDate = limits.some((each) => each > 999 || (each >= 28 && each <= 31));
    const isMonth = position === limits.indexOf(12) && (minute < 0 || (hasDate && position < minute));
    return isMonth ? "month" : "period";
  });
}

function describeSegments(element) {
  const segments = segmentsAround(element);
  const units = segmentUnits(segments);
  return segments.map((segment, position) => ({ label: givenName(segment), unit: units[position], own: segment === element }));
}

// An empty part shows a placeholder such as "MM".
function isEmptySegment(element) {
  if (element.role !== "spinbutton" || element.localName === "input") return false;
  const hasValue = element.ariaValueNow !== null || /\d/.test(element.textContent);
  return !hasValue && element.ariaValueText !== null && element.ariaValueText !== tidy(element.textContent);
}

let segmentedField = null;

api.focusSegment = (id, position) => {
  segmentedField = elementOf(id)?.closest("[role=group]") ?? segmentedField;
  const segment = segmentedField?.querySelectorAll("[role=spinbutton]")[position];
  if (!segment?.isConnected) return NO_LONGER_THERE;
  segment.focus({ preventScroll: true });
  return focused() === segment ? null : { code: "other", problem: "does not take the focus" };
};

// For each part, return its text, and its number if the text is a word such as a month's name.
api.segmentValues = () =>
  [...segmentedField.querySelectorAll("[role=spinbutton]")].map((segment) => {
    if (isEmptySegment(segment)) return [""];
    const text = tidy(segment.textContent);
    return /\d/.test(text) ? [text] : [text, segment.ariaValueNow ?? text];
  });
