// Return the control that leads to the "next" or the "previous" page of a list. Without a direction, return its notes.
/* global pagerControl, pagerNotes */
(direction) => {
  // include: pagers.js

  return direction ? pagerControl(direction) : pagerNotes();
};
