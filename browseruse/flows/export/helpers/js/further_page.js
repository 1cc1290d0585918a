// Return whether a control leads to a further page of a list.
/* global hasFurtherPage */
() => {
  // include: pagers.js

  return hasFurtherPage();
};
