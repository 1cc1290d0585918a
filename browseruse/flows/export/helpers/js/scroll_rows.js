// Return a function that scrolls down each box of rows, or to its top, and tells whether any has moved.
() => {
  const SCROLL_SHARE = 0.8;
  const boxes = new Set();
  for (const row of document.querySelectorAll("tr, li, [role=row], [role=listitem]")) {
    let box = row.parentElement;
    while (box && !(box.scrollHeight > box.clientHeight + 2 && /auto|scroll/.test(getComputedStyle(box).overflowY))) {
      box = box.parentElement;
    }
    if (box && box !== document.body && box !== document.documentElement) {
      boxes.add(box);
    }
  }
  return (toTop) => {
    const moved = [...boxes].filter((box) => {
      const from = box.scrollTop;
      box.scrollTo({ top: toTop ? 0 : from + box.clientHeight * SCROLL_SHARE, behavior: "instant" });
      return box.scrollTop !== from;
    });
    return moved.length > 0;
  };
};
