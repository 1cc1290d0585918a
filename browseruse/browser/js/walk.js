// The walk: goes through what is rendered, in reading order, and makes lines of text, elements and frames.

const UNSEEN = new Set(["script", "style", "noscript", "template", "head", "link", "meta", "title", "desc", "defs", "option", "datalist"]);
const PASSAGES = new Set(["tr", "li", "p", "dt", "dd", "blockquote", "pre"]);
const SEE_THROUGH = /^(checkbox|radio|file|range|select-one)$/; // these are often transparent, over a painted copy
const LABEL_LENGTH = 160, LINE_LENGTH = 600;
const MIN_LONG_LIST = 1000; // children of one element
const STRETCH_LENGTH = 50;

// Subtrees more than `margin` pixels from view are skipped. `images` makes elements of pictures too.
// A far element is visited all the same if `isWanted(element, box)`.
function walk(margin, images, isWanted = () => false) {
  const lines = [], hosts = [], canvases = [], survey = surveyLayers(), screen = viewport();
  const far = [], near = margin < Infinity ? leastMargin() : Infinity; // `far`: what some readings would skip
  let run = null, boundary = false, skipped = false, passages = 0;
  readSheets();

  // A far subtree may still hold something fixed to the viewport.
  const keep = new Set();
  if (margin < Infinity)
    for (let each of [...survey.hits, ...possibleFloaters()]) for (; each && !keep.has(each); each = parentOf(each)) keep.add(each);

  const distance = (box, context) =>
    context.scroller ? context.scroller.distance + 2 * gap(box, context.scroller.box) : gap(box, screen);
  function add(line, box, context) {
    lines.push(Object.assign(line, { box, passage: context.passage, distance: distance(box, context), floating: context.floating }));
    run = null;
    return line;
  }

  function write(words, box, context, node) {
    if (run && boundary) {
      const inRow = context.row && context.row === run.row;
      if (run.label === context.label && (inRow || (sameRow(box, run.last) && box.left >= run.last.right - 2))) run.text += context.cell === run.cell && inRow ? " " : " | ";
      else run = null;
    }
    if (run?.text.length > LINE_LENGTH && /\s$/.test(run.text)) run = null;
    run ??= add({ text: "", heading: context.heading, label: context.label, row: context.row, node }, box, context);
    Object.assign(run, { text: run.text + words, box: join(run.box, box), last: box, cell: context.cell });
    run.distance = Math.min(run.distance, distance(box, context));
    run.restless ||= context.restless;
    boundary = false;
  }

  function text(node, style, context) {
    const words = node.data;
    if (!words.trim()) {
      if (run) /\n/.test(words) && context.pre ? (run = null) : (run.text += " ");
      return;
    }
    const box = contentBox(node);
    if (style.visibility !== "visible" || !solid(meet(box, context.clip)) || (isInkless(style) && !liesOnCanvas(box, canvases))) return;
    if (isInvisibleInk(node, style, box) || (context.lid && isUnderLid(node, box, context.lid))) return;
    if (words.length <= LINE_LENGTH && !(context.pre && words.includes("\n"))) return write(words, box, context, node);
    // Long text goes in pieces, each placed by its share of the height, so that a part of it can be shown.
    const pieces = context.pre ? words.split("\n").flatMap((line) => pieceUp(line) ?? [""]) : pieceUp(words);
    const height = (box.bottom - box.top) / pieces.length;
    pieces.forEach((piece, n) => {
      const part = { left: box.left, right: box.right, top: box.top + n * height, bottom: box.top + (n + 1) * height };
      if (n) run = null;
      if (distance(part, context) > margin && !isWanted(null, part)) skipped = true;
      else if (piece && solid(meet(part, context.clip))) write(piece, part, context);
    });
  }

  function visit(element, outer) {
    const tag = element.localName;
    if (UNSEEN.has(tag) || api.own.has(element) || (tag === "input" && faces.get(element)?.contains(element))) return;
    if (tag === "br") return void (run = null);
    const box = boxOf(element);
    const away = box.height ? distance(box, outer) : 0;
    if (away > near) far.push({ element, box });
    if (away > margin && !keep.has(element) && !isWanted(element, box)) {
      const overflows = box.bottom < 0 && element.scrollHeight > box.height + margin;
      if (!overflows) return void (skipped = true);
    }
    const style = getComputedStyle(element), display = style.display;
    if (display === "none") return;
    const transparent = style.opacity < 0.05 && !holdsUnfocusedSegments(element) && !showsOnlyItsLabel(element);
    if (transparent && !(SEE_THROUGH.test(element.type) && !labelsOf(element).length && !(tag === "select" && element.tabIndex < 0))) return;
    const context = enter(element, style, box, outer, display);
    if (!context) return;
    const shown = style.visibility === "visible" && solid(meet(solid(box) || display === "contents" ? box : contentBox(element), context.own));

    const block = display !== "inline" && display !== "contents";
    if (PASSAGES.has(tag) || element.getAttribute("role") === "row") context.passage = ++passages;
    if (tag === "tr") context.row = element;
    else if (display === "table-cell") context.cell = element;
    else if (/^h[1-6]$/.test(tag)) context.heading = true;
    else if (tag === "pre" && run?.heading) run = null;
    else if (tag === "label") labelled(element, context);
    if (block || tag === "label") boundary = true;

    if (tag === "iframe" || tag === "frame") {
      if (shown && box.width > 8 && box.height > 8) add({ frame: element, covered: isCovered(element, box, placed(context), survey) }, box, context);
    } else if (isField(element) || (standIns.has(element) && tag !== "label" && !isFace(element))) {
      if (shown) offer({ element, field: true }, box, context);
    } else content(element, style, box, shown, context, outer);
    if (tag === "pre" && context.row && element.textContent.trim().includes("\n")) run = null; // what follows is no part of its last line
    if (block || tag === "label") boundary = true;
  }

  // The rows of a very long table or list follow each other, so the first and the last of a stretch tell where it lies.
  function withoutFarRows(children, context) {
    if (children.length < MIN_LONG_LIST || margin === Infinity) return children;
    const kept = [];
    for (let start = 0; start < children.length; start += STRETCH_LENGTH) {
      const stretch = children.slice(start, start + STRETCH_LENGTH);
      const box = boxOfRows(stretch);
      if (!box || distance(box, context) < 4 * margin || stretch.some((row) => keep.has(row) || isWanted(row, box))) {
        kept.push(...stretch);
        continue;
      }
      skipped = true;
      for (const element of stretch) far.push({ element, box });
    }
    return kept;
  }

  // A label whose checkbox or file input cannot be seen is the thing to click.
  function labelled(label, context) {
    const control = (context.label = label.control);
    const hidden = control && !faces.has(control) && SEE_THROUGH.test(control.type) && (!isShown(control) || getComputedStyle(control).clip !== "auto" || isCutOff(control) || boxOf(control).right < -scrollX);
    const fit = hidden && (control.localName === "input" || control.tabIndex >= 0 && control.checkVisibility() && solid(boxOf(control)));
    if (fit && labelsOf(control).find((each) => isShown(each) || solid(contentBox(each))) === label) standIns.set(label, control);
    else standIns.delete(label);
  }

  function offer(line, box, context) {
    line.covered = isCovered(line.element, solid(box) ? box : contentBox(line.element), placed(context), survey);
    line.restless = context.restless;
    return add(line, box, context);
  }

  function content(element, style, box, shown, context, outer) {
    const tag = element.localName, control = shown && (isControl(element) || standIns.has(element));
    const picture = shown && images && (tag === "img" || tag === "svg") && box.width >= 40 && box.height >= 24 && !context.inControl;
    let hint = !shown || control || context.inControl || context.label ? "" : picture ? "pointer" : hintOf(element, style, outer);
    const delegated = delegates(element, hint);
    context.delegated = delegated ? hint.replace("drop ", "") : "";
    const drawing = tag === "svg" || (tag === "g" && delegated && holdsShapes(element));
    if (delegated && !drawing) hint = hint.startsWith("drop") ? "drop" : "";
    const scroller = context.scroller?.element === element && shown;
    if (scroller) context.scroller.covered = isCovered(element, box, placed(context), survey);
    context.inControl ||= control && !isFace(element) && !/^(treeitem|combobox)$/.test(element.getAttribute("role"));

    const start = lines.length, before = run, line = control || hint || scroller ? add({ element, hint }, box, context) : null;
    if (tag === "canvas" && shown) canvases.push({ element, box });
    const shadow = shadowOf(element);
    if (shadow) watchRoot(shadow), findEditors(shadow);
    else if (mayHideRoot(element, box)) hosts.push(element);
    if (tag === "img" && shown && !line && !context.inControl && element.alt.trim()) write(` (image: ${element.alt}) `, box, context);
    if (style.contentVisibility !== "hidden" && tag !== "canvas" && tag !== "video")
      for (const child of withoutFarRows(inReadingOrder(childrenOf(element)), context)) {
        if (tag === "details" && !element.open && child.localName !== "summary") continue;
        if (child.nodeType === 3) text(child, style, context);
        else if (child.nodeType === 1) visit(child, context);
      }
    if (!line) return;
    if (isFace(element)) lines.push(...lines.splice(start + 1).filter((each) => each.element && !(each.hint && /[\p{L}\p{N}]{2}/u.test(each.words ?? ""))));

    const inside = lines.slice(start + 1), nested = inside.filter((each) => !("text" in each)).length;
    const surface = drawing && hint === "listener"; // what it holds does not stand for the space between
    if (!control && !scroller && !surface && !isWorthOffering(hint, box, inside.filter((each) => "text" in each && !(nested && (each.label || !tidy(each.text)))).length, nested)) {
      lines.splice(start, 1);
      if (!inside.length) run = before;
      return;
    }
    run = null;
    Object.assign(line, { scroller, holds: nested, covered: isCovered(element, solid(box) ? box : contentBox(element), placed(context), survey) });
    if (!control && (scroller || (hint.startsWith("drop") && nested))) return;
    // The text at its start becomes its label; the rest follows as lines of its own.
    line.words = "";
    for (let next; (next = lines[start + 1]) && "text" in next && (control || !next.label) && (line.words + next.text).length <= LABEL_LENGTH; lines.splice(start + 1, 1)) {
      line.words += " " + next.text;
      line.restless ||= next.restless;
    }
    if (!line.words && element.role === "treeitem") line.words = inside.find((each) => tidy(each.words))?.words;
    if (!line.words) line.words = shorten(tidy(inside.find((each) => each.text && (control || !each.label))?.text), 60);
  }

  // The context for an element's content, or null if none of it can be seen. `clip` is what is not cut off for
  // good, and `view` what is on screen now. `own` is the clip of the element itself.
  function enter(element, style, box, outer, display) {
    const context = inherit(outer, style.cursor), position = style.position;
    if (position === "fixed" && !(element.offsetParent && element.offsetParent !== document.body))
      Object.assign(context, { clip: screen, view: screen, scroller: null, fixed: true });
    else if (position === "absolute") Object.assign(context, outer.positioned);
    context.floating ||= survey.layers.has(element);
    context.inert = element.hasAttribute("inert") || (outer.inert && !element.matches(":modal"));
    context.restless ||= restless.has(element);
    context.pre = style.whiteSpaceCollapse !== "collapse";
    if (isClippedAway(style, position) || isTurnedAway(element, style)) return null;
    if (position !== "static") context.lid = lidOf(element, box) ?? context.lid;
    context.own = context.clip;
    context.place = { view: context.view, scroller: context.scroller };
    const boxed = (display !== "inline" || element.localName === "svg") && display !== "contents";
    if (boxed && style.overflow !== "visible" && element !== document.documentElement && !isPageBody(element)) {
      const cuts = (overflow) => overflow !== "visible", x = cuts(style.overflowX), y = cuts(style.overflowY);
      const edges = { left: x ? box.left : -Infinity, right: x ? box.right : Infinity, top: y ? box.top : -Infinity, bottom: y ? box.bottom : Infinity };
      context.clip = meet(context.clip, edges);
      context.view = meet(context.view, edges);
      if (solid(context.clip) && scrolls(element, style)) {
        context.scroller = { element, box, distance: distance(box, outer) };
        context.clip = { ...(style.overflowY === "hidden" ? context.clip : EVERYWHERE), left: -Infinity, right: Infinity };
      }
    }
    if (position !== "static" || (boxed && style.transform !== "none")) context.positioned = { clip: context.clip, view: context.view, scroller: context.scroller };
    return context;
  }

  const page = { ...EVERYWHERE, top: -scrollY }, rootStyle = getComputedStyle(document.documentElement);
  if (rootStyle.direction !== "rtl") page.left = -scrollX;
  if (/hidden|clip/.test(rootStyle.overflowX + (document.body ? getComputedStyle(document.body).overflowX : ""))) page.right = innerWidth;
  const top = { clip: page, view: screen, scroller: null };
  findEditors(document);
  hasDragged = null;
  visit(document.documentElement, { ...top, positioned: top, cursor: "auto", passage: 0 });
  lines.push(...screenReaderLines(lines, canvases));
  return { lines, hosts, far, skipped };
}

// The box around these siblings if they are plain rows, one below the other. Else null.
function boxOfRows(nodes) {
  const rows = nodes.filter((node) => node.nodeType === 1 || node.data.trim());
  const isPlainRow = (row) => (row.localName === "tr" || row.localName === "li") && !row.hasAttribute("style");
  if (!rows.length || !rows.every(isPlainRow)) return null;
  const first = boxOf(rows[0]);
  const last = boxOf(rows.at(-1));
  return first.height && last.height && first.left === last.left && first.bottom <= last.top ? join(first, last) : null;
}

// A virtual list places its rows by their own styles, in whatever order it has reused them.
function inReadingOrder(children) {
  const placing = children.length > 2 && (children[0].style ?? children[1].style);
  if (!placing || !(placing.top || placing.transform) || children.some((each) => each.nodeType === 3 && each.data.trim())) return children;
  const rows = children.filter((each) => each.nodeType === 1).map((each) => [each, boxOf(each)]);
  return rows.every(([, box]) => box.left === rows[0][1].left) ? rows.sort((a, b) => a[1].top - b[1].top).map(([each]) => each) : children;
}

// Spelt out, since objects of one shape are made and read faster than spread ones.
const inherit = ({ clip, view, scroller, positioned, passage, delegated, row, cell, label, heading, fixed, floating, restless, inControl, lid }, cursor) =>
  ({ clip, view, scroller, positioned, passage, delegated, row, cell, label, heading, fixed, floating, restless, inControl, lid, cursor, own: null, place: null, inert: false, pre: false });

// The context of an element itself, as against that of its content.
const placed = (context) => ({ ...context, ...context.place });

const pieceUp = (words) => words.match(new RegExp(`[^]{1,${LINE_LENGTH}}(?:\\s|$)|[^]{1,${LINE_LENGTH}}`, "gu"));

const isInkless = (style) => /^rgba\(.*, 0\)$/.test(style.webkitTextFillColor ?? style.color) && !/text/.test(style.backgroundClip) && style.textShadow === "none";

function isClippedAway(style, position = style.position) {
  if (style.clipPath !== "none" && /^(inset\((50|100)%|circle\(0(px|%)?[ )])/.test(style.clipPath)) return true;
  const edges = (position === "absolute" || position === "fixed") && style.clip !== "auto" && style.clip.match(/-?[\d.]+|auto/g).map(parseFloat);
  return !!edges && (edges[2] - edges[0] <= 1 || edges[1] - edges[3] <= 1);
}

// Whether a control is hidden from the eye by its own clip, or by a wrapper that has no room for it.
function isCutOff(control) {
  return [control, control.parentElement, control.parentElement?.parentElement].some((each) => {
    const style = each && getComputedStyle(each);
    return !!style && (isClippedAway(style) || (each !== control && style.overflow === "hidden" && !solid(boxOf(each))));
  });
}

// A listener on a wrapper says little: it is offered only if it is a thing of its own, like a card or a row.
function isWorthOffering(hint, box, texts, nested) {
  const large = area(meet(box, viewport())) > 0.6 * innerWidth * innerHeight;
  if (hint === "drag") return true;
  if (hint.startsWith("drop")) return !large || !nested;
  if (hint === "pointer") return !nested || texts > 0;
  if (!texts && !nested) return hint !== "hover" || !large;
  return texts > 0 && texts <= 8 && nested <= (hint === "listener" ? 4 : hint === "hover" ? 1 : 0) && !(large && texts + nested > 1);
}

// Only the browser's protocol can tell whether an element has a closed shadow root, so each is asked about once.
// One that shows more than it holds is asked about again whenever its size changes.
const HOSTS = /^(div|span|section|article|aside|main|nav|header|footer|p|h[1-6]|blockquote|body)$|-/;
const examined = new WeakMap();
function mayHideRoot(element, box) {
  if (!HOSTS.test(element.localName) || !(element instanceof HTMLElement)) return false;
  return examined.get(element) !== examination(element, box);
}
const looksHollow = (element) => element.localName.includes("-") || !firstChildOf(element);
const examination = (element, box) => (looksHollow(element) ? `${box.width} ${box.height} ${element.matches(":defined")}` : "");
