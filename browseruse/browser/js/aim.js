// Getting ready to act on an element: is it still the same, where can it be hit, and does the locator lead only to it.

api.check = (id) => {
  const element = elementOf(id);
  if (!element) return null;
  const control = controlOf(element);
  return { mark: markOf(element), origin: self.origin, disabled: statesOf(control).includes("disabled"), boxInView: boxInView(element), ...api.describe([id])[0] };
};

// The box of an element that stands still and in plain sight, and so needs no aiming before it is typed into. Else null.
function boxInView(element) {
  const box = boxOf(element);
  if (!solid(box) || !reaches(hitAt((box.left + box.right) / 2, (box.top + box.bottom) / 2), element)) return null;
  return animations().some((each) => contains(each.effect.target, element)) ? null : [box.left, box.top, box.width, box.height];
}

// Scroll every box around `element` until `pointOf()` lies at `share` of that box's height.
function bringTo(element, pointOf, share) {
  for (let holder = parentOf(element); holder; holder = parentOf(holder)) {
    const isPage = holder === document.documentElement;
    if (!isPage && !scrolls(holder)) continue;
    const box = isPage ? viewport() : boxOf(holder), { x, y } = pointOf();
    const left = x > box.left && x < box.right - 16 ? 0 : x - (box.left + box.right) / 2;
    (isPage ? window : holder).scrollBy({ left, top: y - box.top - (box.bottom - box.top) * share, behavior: "instant" });
  }
}

async function steady(element) {
  const moving = () => animations().some((each) => contains(each.effect.target, element));
  for (const until = performance.now() + 1000; moving() && performance.now() < until; ) await nextFrame();
}

// `at` is a point in the element's own pixels; in a frame element, of the frame's viewport. With `anyway`, a cover is
// no obstacle. Returns the point in this viewport, the tag for the locator and the point's place in that element.
api.aim = async (id, at, anyway) => {
  const element = elementOf(id);
  if (!element) return NO_LONGER_THERE;
  if (unpointable.has(element)) return { point: { x: 0, y: 0 }, place: null, tag: `${id}`, box: [0, 0, 0, 0], scrolled: false, byScript: true };
  await steady(element);
  let positionIgnored = !!at && missesControl(element, at);
  if (positionIgnored) at = null;
  const wanted = () => {
    const box = solid(boxOf(element)) ? boxOf(element) : contentBox(element);
    if (!at) return { x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 };
    const origin = /^i?frame$/.test(element.localName) ? frameOrigin(element) : { x: box.left, y: box.top, scale: 1 };
    return { x: origin.x + (at.x ?? box.width / 2) * origin.scale, y: origin.y + (at.y ?? box.height / 2) * origin.scale };
  };
  const find = () => {
    // The middle of a face may be a chip, or the button that removes one.
    const parts = isFace(element) && wordNodes(element).length > 1 ? [controlOf(element), element] : [element];
    const points = at ? [wanted()] : parts.flatMap((part) => [...pointsOn(part, viewport())]);
    let second;
    for (const point of points) {
      const hit = hitAt(point.x, point.y);
      if (!reaches(hit, element)) continue;
      // A row's middle may be one of its buttons.
      const inner = closest(hit, (each) => each === element || numbers.has(each));
      if (at || !inner || inner === element || !contains(element, inner)) return point;
      second ??= point;
    }
    return second;
  };
  let point = find(), scrolled = false;
  if (!point && at && isOrdinary(element) && contains(hitAt(wanted().x, wanted().y), element)) {
    positionIgnored = true; // it lies in a round corner, or between the lines of a link
    at = null;
    point = find();
  }
  for (const share of point || (anyway && hitAt(wanted().x, wanted().y) && inSight(element, wanted())) ? [] : [0.5, 0.85, 0.15]) {
    bringTo(element, wanted, share);
    scrolled = true;
    await nextFrame(), await nextFrame();
    if ((point = find()) || anyway || !element.isConnected) break;
  }
  if (!element.isConnected) return NO_LONGER_THERE;
  point ??= anyway ? wanted() : null;
  if (!point) return obstacle(element, wanted(), at);

  // A locator cannot enter a closed shadow root, so there it takes the host, and the point does the rest.
  let anchor = element;
  for (let root = element.getRootNode(); root.host; root = root.host.getRootNode()) if (root.mode === "closed") anchor = root.host;
  // Playwright measures a shape with its stroke, and the page without, so the point is given within the drawing.
  if (anchor.ownerSVGElement && getComputedStyle(anchor).stroke !== "none") anchor = closest(anchor, (each) => !each.ownerSVGElement);
  while (!solid(anchor.getBoundingClientRect()) && parentOf(anchor)) anchor = parentOf(anchor);
  pin(anchor, number(anchor, () => `holder-${++frames}`), element);
  const box = boxOf(anchor), own = boxOf(element), style = getComputedStyle(anchor);
  const place = { x: point.x - box.left - parseInt(style.borderLeftWidth), y: point.y - box.top - parseInt(style.borderTopWidth) };
  return { point, place, tag: `${numbers.get(anchor)}`, scrolled, zoomed: visualViewport.scale !== 1, positionIgnored, leavesField: leavesTypedField(element), box: [own.left, own.top, own.width, own.height] };
};

// Small models fill in x and y with anything. On a button or a link, where they mean nothing, a miss is forgiven.
function missesControl(element, { x, y }) {
  const box = boxOf(element);
  const isOutside = (offset, size) => offset !== null && (offset <= 0 || offset >= size);
  return isOrdinary(element) && (isOutside(x, box.width) || isOutside(y, box.height));
}

// Whether it does the same wherever it is pressed: a control, or a line of words or an icon that serves as one.
const MAX_WORDS_HEIGHT = 100, MAX_ICON_SIDE = 48;
function isOrdinary(element) {
  const box = boxOf(element), control = controlOf(element);
  if (roleOf(control) === "slider" || control.matches("video, audio, canvas, iframe, frame, input[type=image]") || element.querySelector("canvas, img[ismap]")) return false;
  if (isControl(control) || isField(control)) return true;
  if (element.ownerSVGElement) return false;
  return Math.max(box.width, box.height) <= MAX_ICON_SIDE || (box.height <= MAX_WORDS_HEIGHT && !!tidy(element.innerText));
}

const inSight = (element, { x, y }) =>
  !closest(parentOf(element), (holder) => scrolls(holder) && gap(boxOf(holder), { left: x, right: x, top: y, bottom: y }) > 0);

function obstacle(element, { x, y }, at) {
  const box = boxOf(element), cover = hitAt(x, y);
  if (!element.checkVisibility({ visibilityProperty: true })) return { code: "hidden", problem: "is hidden now" };
  if (at && gap(box, { left: x, right: x, top: y, bottom: y }) > 0) return { code: "other", problem: `is only ${Math.round(box.width)} by ${Math.round(box.height)} pixels` };
  if (!cover || contains(cover, element)) return { code: "covered", problem: "does not take the pointer" };
  return { code: "covered", problem: `is covered by <${cover.localName}> ${shorten(tidy(cover.innerText), 60)}`.trim() };
}

// Until the action is over, `anchor` and no other element carries its tag, whatever the page copies or wipes; and a
// press that would land beside `element`, because the page moved at the last moment, is swallowed.
let unpin = () => {}, missed = false;
let pressSlipped = false; // a submit button moved away while it was pressed, as when a list closes, so it got no click
const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
function pin(anchor, tag, element) {
  unpin();
  let repairs = 0, judged = false;
  const isSubmitButton = element.type === "submit" && !!element.form;
  const repair = () => {
    if (++repairs > 200) return; // a page that fights back at once must not hang
    for (const root of roots) for (const other of root.querySelectorAll(`[${TAG}="${tag}"]`)) if (other !== anchor) other.removeAttribute(TAG);
    number(anchor);
  };
  const keeper = new MutationObserver(repair);
  repair();
  for (const root of roots) keeper.observe(root, { subtree: true, childList: true, attributeFilter: [TAG] });
  const guard = (event) => {
    if (!event.isTrusted || event.pointerId === -1) return; // a click that a key made, such as Enter in a form
    if (!judged) missed = /^i?frame$/.test(element.localName) || !reaches(hitAt(event.clientX, event.clientY), element);
    judged = true;
    if (event.type === "click" && !missed && isSubmitButton && element.isConnected && !element.disabled) {
      const box = boxOf(element), { clientX: x, clientY: y } = event;
      pressSlipped = contains(event.target, element) && event.target !== element && gap(box, { left: x, right: x, top: y, bottom: y }) > 0;
    }
    if (missed) event.preventDefault(), event.stopImmediatePropagation();
  };
  missed = false;
  for (const type of PRESS_EVENTS) addEventListener(type, guard, true);
  const expiry = setTimeout(() => unpin(), 20000);
  unpin = () => {
    keeper.disconnect();
    clearTimeout(expiry);
    for (const type of PRESS_EVENTS) removeEventListener(type, guard, true);
  };
}
api.release = () => {
  const was = missed;
  unpin(), (missed = false);
  return was;
};

// Scroll the box that holds element `id`, or else what a person would mean: the page, or the main box in view.
api.scroll = (direction, id) => {
  const vertical = !/left|right/.test(direction), sign = /down|right|bottom/.test(direction) ? 1 : -1;
  const extent = (box) => (vertical ? box.scrollHeight - box.clientHeight : box.scrollWidth - box.clientWidth);
  const moves = (box) => extent(box) > 2 && (scrolls(box) || (box.localName === "textarea" && box === elementOf(id)));
  const page = pageScroller(), survey = surveyLayers();
  let box = id === null ? null : closest(elementOf(id), moves);
  if (!box && id === null && (survey.veiled || extent(page) <= 2)) {
    const shown = [...numbered.keys()].map(elementOf).filter((each) => each && moves(each) && !isCovered(each, boxOf(each), { view: viewport(), fixed: true }, survey));
    box = shown.sort((a, b) => area(meet(boxOf(b), viewport())) - area(meet(boxOf(a), viewport())))[0];
  }
  if (!box && extent(page) <= 2) return null;
  box ??= page;
  const position = () => (vertical ? box.scrollTop : box.scrollLeft), from = position();
  const screen = vertical ? Math.min(box.clientHeight, innerHeight) : Math.min(box.clientWidth, innerWidth);
  const step = /top|bottom/.test(direction) ? extent(box) : screen * 0.85;
  (box === page ? window : box).scrollBy({ [vertical ? "top" : "left"]: sign * step, behavior: "instant" });
  stirred = true;
  return { moved: Math.abs(Math.round(position() - from)), percent: Math.round((100 * Math.abs(position())) / extent(box)) };
};
