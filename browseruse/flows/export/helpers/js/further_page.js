// Return the control that leads to a further page of a list, or null.
/* global furtherPageControl */
() => {
  // include: pagers.js

  return furtherPageControl();
};
