// Return the days and the arrows of a document's calendars. This gives calendar.js the few functions that it needs.
/* eslint-disable no-unused-vars */
() => {
  const CONTROLS = "button, a, [role=button], [role=gridcell], td, [title], [aria-label], [class*=day i], span";
  const api = {};
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  const childrenOf = (element) => [...element.childNodes];
  const parentOf = (node) => node.parentElement;
  const contains = (outer, node) => outer.contains(node);
  const closest = (element, test) => (!element || test(element) ? element : closest(element.parentElement, test));
  const boxOf = (element) => element.getBoundingClientRect();
  const isField = (element) => element.matches("input, select, textarea");
  const valueOf = (select) => select.selectedOptions[0]?.label ?? "";
  const givenName = (element) => tidy(element.ariaLabel ?? element.ariaLabelledByElements?.[0]?.textContent);
  const elementOf = (element) => element;

  // include: calendar.js

  const isShown = (element) => element.checkVisibility({ visibilityProperty: true }) && boxOf(element).width > 1;
  const controls = [...document.querySelectorAll(CONTROLS)].filter(isShown);
  const parts = api.calendarParts(controls).map((part, index) => ({ ...part, element: controls[index] }));
  const isOwnDay = (part) => "day" in part && !part.outside;
  const isInnermost = (part, others) => !others.some((each) => each !== part && part.element.contains(each.element));
  const isEnabled = (part) => !part.element.closest(":disabled, [aria-disabled=true]");
  const days = parts.filter(isOwnDay);
  // An icon may say "next" within a button that goes on by a year.
  const arrows = parts.filter((part) => part.step && isEnabled(part) && !part.element.parentElement.closest("button"));
  return {
    months: () => [...new Set(days.map((part) => part.month))],
    days: ([month, day]) => {
      const found = days.filter((part) => part.month === month && part.day === day);
      return found.filter((part) => isInnermost(part, found) && isEnabled(part)).map((part) => part.element);
    },
    // Of « ‹ › », the inner ones move by a month.
    arrow: (step) => arrows.filter((part) => part.step === step).at(step < 0 ? -1 : 0)?.element ?? null,
  };
};
