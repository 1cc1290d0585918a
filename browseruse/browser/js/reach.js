// How far from the viewport the walk must go to find enough to show. It is estimated, so that one walk will do.

const LIKELY_CONTROLS = "a[href], button, input:not([type=hidden]), select, textarea";
const ELEMENT_LENGTH = 30; // characters that an element's line has beside its words
const MAX_BLOCK_HEIGHT = 400; // a part of the page that is no higher is counted as a whole
const MAX_ESTIMATED_SCREENS = 5; // text in shadow roots may go uncounted, so the estimate is not trusted further
const MAX_MEASURED_CHILDREN = 2000; // more are a dense list, which has enough near the viewport

const leastMargin = () => Math.max(innerHeight, 600);

// Return the margin within which there are about `enough` characters. It is never less than a screen.
function marginFor(enough) {
  const screen = viewport();
  const step = leastMargin() / 2;
  let margin = leastMargin();
  let characters = 0;
  let blocks = [{ element: document.documentElement, box: screen, distance: 0, scroller: null }];
  let farBlocks = [];

  function split({ element, box, distance, scroller }) {
    const around = scrolls(element) ? { box, distance } : scroller;
    for (const child of childrenOf(element)) {
      if (child.nodeType === Node.TEXT_NODE) characters += child.data.trim().length;
      if (child.nodeType !== Node.ELEMENT_NODE || UNSEEN.has(child.localName)) continue;
      const own = boxOf(child);
      if (!own.height && getComputedStyle(child).display === "none") continue;
      const away = around ? around.distance + 2 * gap(own, around.box) : gap(own, screen);
      blocks.push({ element: child, box: own, distance: own.height ? away : 0, scroller: around });
    }
  }

  while (characters <= enough) {
    const block = blocks.pop();
    if (!block && !farBlocks.length) break;
    if (!block) {
      const nearest = farBlocks.reduce((least, each) => Math.min(least, each.distance), Infinity);
      margin = step * Math.ceil(nearest / step);
      if (margin >= MAX_ESTIMATED_SCREENS * leastMargin()) break;
      blocks = farBlocks;
      farBlocks = [];
    } else if (block.distance > margin) {
      farBlocks.push(block);
    } else if (block.box.height && block.box.height <= MAX_BLOCK_HEIGHT && isCountable(block.element)) {
      characters += lengthOfBlock(block.element);
    } else if (block.element.childElementCount > MAX_MEASURED_CHILDREN) {
      break;
    } else {
      split(block);
    }
  }
  return Math.min(margin, MAX_ESTIMATED_SCREENS * leastMargin());
}

const isCountable = (element) => !shadowOf(element) && element.localName !== "slot" && !scrolls(element);

function lengthOfBlock(element) {
  const controls = element.querySelectorAll(LIKELY_CONTROLS).length;
  return (element.innerText ?? "").length + ELEMENT_LENGTH * controls;
}
