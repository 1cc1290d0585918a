// Watching an action: what it stirs up, and when the page has come to rest.

const restless = new WeakSet(); // elements whose text changes by itself, like a clock
const MOTION = /opacity|transform|translate|scale|height|width|top|left|right|bottom|margin|visibility|clip|inset|grid/i;
let watching = false, stirred = false, glimpses = new Map(), complaints = [], restyled = new Set(), downloads = 0;

const watcher = new MutationObserver((records) => {
  const background = !watching || probe("background");
  let changed = false;
  for (const record of records.slice(0, 200)) {
    if (record.attributeName === TAG) continue;
    const holder = record.target.nodeType === 1 ? record.target : record.target.parentElement;
    if (!holder || [holder, ...record.addedNodes, ...record.removedNodes].some((node) => api.own.has(node))) continue;
    if (background) {
      // Text that is only being put there, by the parser or by a late answer, has not changed yet.
      const replaced = record.type === "characterData" ? document.readyState !== "loading" : record.removedNodes.length;
      if (childElementsOf(holder).length) restless.delete(holder); // it held a loading text, and now holds the page
      else if (replaced) restless.add(holder);
      continue;
    }
    stirred = true;
    changed ||= !restless.has(holder);
    if (record.attributeName) {
      if (restyled.size < 50 && record.oldValue !== holder.getAttribute(record.attributeName)) restyled.add(holder);
      if (holder.closest("[role=status], [role=alert], [aria-live]") || /^(class|style|hidden|open)$/.test(record.attributeName)) glimpseSoon(holder);
    } else if (record.type === "characterData") glimpseSoon(holder);
    else for (const node of [...record.addedNodes].slice(0, 10)) glimpseSoon(node.nodeType === 1 || childElementsOf(holder).length ? node : holder);
  }
  if (changed) probe("changed");
});

// Text that shows during an action may be gone by its end, so short texts are noted as they appear.
const toGlimpse = new Set();
function glimpseSoon(element) {
  if (toGlimpse.size >= 30 || glimpses.size >= 40) return;
  if (!toGlimpse.size) setTimeout(glimpse, 0);
  toGlimpse.add(element);
}
// A list that opens and closes, or a part of the page that was there already, is no message.
const LISTINGS = "select, table, [role=listbox], [role=menu], [role=grid]";
const isWidget = (element) => element.closest("[role=listbox], [role=menu]") || element.matches(LISTINGS) || element.querySelector(LISTINGS) ||
  element.querySelectorAll(`[${TAG}]`).length > 1;
function glimpse() {
  for (const node of toGlimpse) {
    const element = node.nodeType === 3 ? node.parentElement : node;
    if (element?.nodeType !== 1 || !element.isConnected || node.textContent.length > 400 || isField(element) || element.isContentEditable || restless.has(element)) continue;
    if ((node === element && isWidget(element)) || closest(element, (each) => isClippedAway(getComputedStyle(each)))) continue;
    const fadingIn = element.getAnimations().length > 0;
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: !fadingIn }) || !solid(meet(boxOf(element), fadingIn ? EVERYWHERE : viewport()))) continue;
    for (const text of (node.nodeType === 3 ? node.data : element.innerText ?? "").split(/[\n\t]/).map(tidy)) if (text) glimpses.set(text, { element, kind: messageKindOf(element) });
  }
  toGlimpse.clear();
}

const faded = () => [...glimpses].filter(([text, { element }]) =>
  !(isShown(element) && solid(meet(boxOf(element), viewport())) && tidy(element.innerText).includes(text))).map(([text, { element, kind }]) => ({ text, ...kind, successor: successorIn(element) }));
// The text that has taken the place of a passing one, as "Saved" takes that of "Saving…".
const successorIn = (element) => (isShown(element) && !element.firstElementChild ? tidy(element.innerText) : "");

// What a half-typed word brought up is no message.
addEventListener("keydown", (event) => /^(.|Arrow.*|Page.*)$/.test(event.key) && glimpses.clear(), true);
addEventListener("pointermove", (event) => event.buttons && glimpses.clear(), true);

function watchRoot(root) {
  if (root !== document && roots.has(root)) return;
  roots.add(root);
  watcher.observe(root, { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true });
  root.addEventListener("invalid", complain, true);
  root.addEventListener("submit", noteSubmit, true);
  root.addEventListener("scroll", stir, true);
}
function complain({ target: field }) {
  challenged.add(field);
  // A script that only asks checkValidity() shows no bubble; the browser's own check moves the focus to the field.
  setTimeout(() => focused() === field && complaints.push([shorten(givenName(field), 60), tidy(field.validationMessage)]), 0);
  stirred = true;
}
function stir() {
  stirred ||= watching && !probe("background");
}
watchRoot(document);
self.navigation?.addEventListener("navigate", (event) => (downloads += event.downloadRequest !== null));

// Finite animations that move or reveal something. Colour fades, ripples and spinners are not waited for.
const animations = () => [...roots].flatMap((root) => root.getAnimations()).filter(({ playState, effect }) =>
  playState === "running" && effect?.target && !effect.pseudoElement && effect.getComputedTiming().endTime <= 1200 &&
  (firstChildOf(effect.target) || shadowOf(effect.target) || area(boxOf(effect.target)) > 0.5 * innerWidth * innerHeight) &&
  effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => MOTION.test(property))));

api.begin = () => {
  for (const root of roots) if (root !== document && !root.isConnected) roots.delete(root);
  watchRoot(document);
  watching = true, stirred = false, glimpses = new Map(), complaints = [], restyled = new Set(), downloads = 0;
  pressSlipped = false;
  probe("begin");
  return rememberMessages();
};

// Resolves when what the action (or the page's loading) set going is over, or after `ms`.
api.settle = async (ms) => {
  const began = performance.now(), spent = () => performance.now() - began;
  const loading = () => document.readyState === "loading" || (!watching && document.readyState !== "complete" && spent() < 1000);
  const refresh = watching ? "" : document.querySelector("meta[http-equiv=refresh i]")?.content ?? "";
  unpin();
  while (loading() && spent() < ms) await pause(4);
  if (!watching && /url/i.test(refresh) && parseFloat(refresh) <= 2) await pause(Math.min(ms, parseFloat(refresh) * 1000 + 200));
  probe("acted");
  for (let frames = 0; spent() < ms; ) {
    await nextTask(), await nextTask();
    if (probe("busy")) await pause(4);
    else if (spent() < 1500 && animations().length) await nextFrame();
    else if (stirred && frames++ < 40) (stirred = false), await nextFrame(); // observers and effects run by frames
    else break;
  }
  const unfinished = probe("busy") === "request" || document.readyState === "loading";
  if (unfinished) probe("give-up");
  glimpse();
  const looks = [...restyled].map((each) => [...each.attributes].map(({ name, value }) => (name === TAG ? "" : value.slice(0, 200))).join()).join();
  const report = { unfinished, late: !!probe("late"), glimpses: faded(), complaints, looks, downloads };
  complaints = [], downloads = 0;
  const answers = { messages: newMessages(), invalidFields: invalidFields(), formSubmitted: submittedForm !== null };
  return { ...report, ...answers, ...takeOutputs(), ...api.takePosts(), pressWasHeld, pressSlipped };
};

// Return the addresses that the page has posted to since the last call: by its own timers, and because of an input.
api.takePosts = () => {
  const posts = (cause) => probe(cause).split(" ").filter(Boolean);
  return { unprompted: posts("unprompted"), prompted: posts("prompted") };
};

// A page that its scripts draw is blank until they have run, and then fills in bursts. Says whether it was waited for.
const DRAWS_LATER = /\b(setTimeout|setInterval|fetch|import|await|WebSocket|EventSource|Worker|XMLHttpRequest)\b/, INLINE_START_MS = 5000;
api.startUp = async (ms) => {
  if (!document.querySelector("script[src]")) {
    if (![...document.scripts].some((script) => DRAWS_LATER.test(script.text))) return false;
    ms = Math.min(ms, INLINE_START_MS);
  }
  const first = walk(0).lines;
  if (first.length && !first.some((line) => line.element) && !saysLoading(first)) return false; // it is only short
  const until = performance.now() + ms;
  for (let last = 0, now; performance.now() < until; last = now) {
    await pause(last ? 250 : 50);
    const { lines } = walk(0), elements = lines.filter((line) => line.element);
    now = elements.length && elements.every((line) => line.covered) ? 0 : lines.length; // under a splash screen
    if (!elements.length && saysLoading(lines)) now = 0;
    if (now && now === last) break;
  }
  return true;
};

// Whether a page says no more than that it is starting.
const STARTING_WORDS = /^(loading|starting|please wait|one moment|加载中|正在加载)|^(\S+ ){0,3}\S*(…|\.\.\.)$/i;
const saysLoading = (lines) => lines.length <= 3 && lines.some((line) => STARTING_WORDS.test(tidy(line.text)));

api.resume = () => void (glimpses.clear(), probe("begin"));
api.end = () => void (unpin(), stopGuardingFields(), probe("end"), (watching = false));

// For the scripts of screenshots and the overlay, which are sent when they are needed.
api.parts = { childrenOf, frameOrigin, isMasked, meet, nextFrame, numbers, parentOf, solid, viewport };
Object.assign(api.parts, { controlOf, focused, gap, hitAt, opensOnHover, valueOf }); // for recording by hand
