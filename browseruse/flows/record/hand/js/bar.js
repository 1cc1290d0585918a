// The bar. It lives in a closed shadow root and is styled through the CSSOM, which no content security policy forbids.
// Its words are drawn by CSS from attributes, so that not even window.find() tells them to the page.
// Presses are matched to its buttons by position, and it reads keys without taking the focus. So it works above a
// modal dialog, which makes all else inert, and the page's open menus and focused field stay as they are.

const CORNERS = ["bottom right", "bottom left", "top left", "top right"];

let view = null; // what Python last said to show
let bar = null;
let answer = null; // what has been typed in reply to the bar's question; null while the suggestion stands

function addPart(parent, className, text = "") {
  const part = document.createElement("div");
  part.className = className;
  part.dataset.text = text;
  parent.append(part);
  return part;
}

function buildBar() {
  const host = document.createElement("browseruse-bar");
  const root = host.attachShadow({ mode: "closed" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(hand.css);
  root.adoptedStyleSheets = [sheet];
  globalThis.bread.own.add(host);
  const outline = addPart(root, "outline");
  const panel = addPart(root, "panel");
  outline.popover = "manual";
  panel.popover = "manual";
  return { host, panel, outline, buttons: new Map() };
}

function addButton(parent, { label, command, value = null, style = "" }) {
  const button = addPart(parent, `button ${style}`, label);
  bar.buttons.set(button, { command, value });
}

function drawBar() {
  if (!globalThis.bread || !document.body) return;
  bar ??= buildBar();
  if (!bar.host.isConnected) document.documentElement.append(bar.host);
  const { panel } = bar;
  bar.buttons.clear();
  panel.replaceChildren();
  panel.className = `panel ${CORNERS[view.corner % CORNERS.length]}`;
  const head = addPart(panel, "head");
  addPart(head, "title", view.title);
  for (const button of view.headButtons) addButton(head, button);
  for (const line of view.lines) addPart(panel, "line", line);
  if (view.notice) addPart(panel, "notice", view.notice);
  if (view.prompt) addPart(panel, "prompt", view.prompt);
  if (view.suggestion !== null) addPart(panel, answer === null ? "answer suggested" : "answer", answer ?? view.suggestion);
  const row = addPart(panel, "buttons");
  for (const button of view.buttons) addButton(row, button);
  // What entered the top layer last is painted last, so this puts it above a dialog that has opened since.
  panel.togglePopover(false);
  panel.togglePopover(true);
  if (!view.picks) bar.outline.togglePopover(false);
}

hand.show = (newView) => {
  if (newView.prompt !== view?.prompt) answer = null;
  const isDrawn = bar?.host.isConnected && JSON.stringify(newView) === JSON.stringify(view);
  view = newView;
  if (window === window.top && !isDrawn) drawBar();
};

// The style sheet lets this show only if the wait is long enough to be noticed.
function showWaiting(isWaiting) {
  bar?.panel.toggleAttribute("data-waiting", isWaiting);
}

function isWithin(element, event) {
  const box = element.getBoundingClientRect();
  return event.clientX >= box.left && event.clientX < box.right && event.clientY >= box.top && event.clientY < box.bottom;
}

const isOnBar = (event) => Boolean(bar) && isWithin(bar.panel, event);
const buttonAt = (event) => [...bar.buttons.keys()].find((button) => isWithin(button, event));

function sendCommand(command, value) {
  hold("command", { command, value: command === "answer" ? (answer ?? view.suggestion) : value });
}

// Return whether the press was on the bar.
function pressBar(event) {
  if (!isOnBar(event)) return false;
  const pressed = bar.buttons.get(buttonAt(event));
  if (pressed) sendCommand(pressed.command, pressed.value);
  return true;
}

// Return whether the key was for the bar.
function keyForBar(event) {
  const isAsking = view && view.suggestion !== null;
  if (event.key === "Escape" && view?.prompt) sendCommand("cancel", null);
  else if (!isAsking) return false;
  else if (event.key === "Enter") sendCommand("answer", null);
  else if (event.key === "Backspace") answer = (answer ?? "").slice(0, -1);
  else if (/^[\p{L}\p{N}_ ]$/u.test(event.key)) answer = (answer ?? "") + event.key.replace(" ", "_");
  if (bar) drawBar();
  return true;
}

// ---- Pointing at a text

const MIN_WORDS_OF_A_SENTENCE = 3;

// Return the range that a press would pick: the element's text, or for a value, a number within a sentence.
function rangeAt(event, element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  const caret = document.caretPositionFromPoint(event.clientX, event.clientY);
  const node = caret?.offsetNode;
  if (node?.nodeType !== Node.TEXT_NODE || node.parentElement !== element) return range;
  if (element.children.length > 0) range.selectNodeContents(node);
  const words = [...node.data.matchAll(/\S+/g)];
  const isSentence = words.length >= MIN_WORDS_OF_A_SENTENCE || /[:：]\s/.test(node.data);
  if (view.picks !== "value" || !isSentence) return range;
  const word = words.find((each) => caret.offset <= each.index + each[0].length);
  const label = /^[^:：]+[:：]\s+(?=\S)/.exec(node.data);
  if (word && /\d/.test(word[0])) {
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].replace(/[.,;!)]+$/, "").length);
  } else if (label) {
    range.setStart(node, label[0].length);
  }
  return range;
}

// Return whether the press picked something.
function pressToPick(event, element) {
  if (!view?.picks) return false;
  const isField = element.matches("input, textarea, select");
  const text = isField ? parts().valueOf(element) : rangeAt(event, element).toString();
  hold("pick", { id: idOf(element), text: isField && isPasswordField(element) ? "" : text.replace(/\s+/g, " ").trim() });
  return true;
}

listen(["pointermove"], (event) => {
  if (!bar) return;
  const hovered = isOnBar(event) ? buttonAt(event) : null;
  for (const button of bar.buttons.keys()) button.classList.toggle("hovered", button === hovered);
  const element = elementAt(event);
  const isPicking = Boolean(view.picks) && !isOnBar(event) && element !== document.documentElement;
  bar.outline.togglePopover(isPicking);
  if (!isPicking) return;
  const picked = element.textContent.trim() ? rangeAt(event, element) : element;
  const { left, top, width, height } = picked.getBoundingClientRect();
  Object.assign(bar.outline.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
});
