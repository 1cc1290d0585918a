// A reading of this document: the walk's lines, named and numbered, as plain data.

const MOST_OPTIONS = 12, MOST_HOSTS = 150, VALUE_LENGTH = 300;
let nextNumber = 0, frames = 0;

// `enough` is the number of characters wanted: the walk goes as far from the viewport as should give them.
// It is repeated with a wider margin only if that estimate was far off.
// Returns the data as JSON, then the frames, then the elements that may have a closed shadow root.
// With `words`, it also reads wherever an element could be whose label has them all.
api.read = ({ enough, next, images, words }) => {
  if (!document.documentElement) return [JSON.stringify({ ...whereabouts(), lines: [], next })];
  const isWanted = words?.length ? nearWords(words) : undefined;
  let found;
  for (let margin = enough ? marginFor(enough) : Infinity; ; margin *= 4) {
    found = walk(margin, images, isWanted);
    if (isWanted || !found.skipped || found.lines.reduce((sum, line) => sum + (line.text ?? line.words ?? "").length + (line.element ? ELEMENT_LENGTH : 4), 0) > 0.8 * enough) break;
  }
  if (enough) farParts = found.far;
  const lines = found.lines.filter((line) => !("text" in line) || (line.text = tidy(line.text).replace(/ ?\| (?:\| )*| {2}/g, (cut) => (cut.includes("|") ? " | " : " "))));
  arrangeGrids(lines);
  lines.forEach((line, n) => line.element && name(line, lines[n - 1], lines[n + 1]));
  const names = new Map(lines.filter((line) => line.element).map((line) => [controlOf(line.element), line.name]));
  const kept = lines.filter((line) => !line.spent && !(line.label && names.get(line.label)?.includes(line.text)));
  addLandmarks(kept);

  // All is read before anything is tagged, since a write makes the browser work out styles afresh.
  const data = kept.map((line) => describeLine(line, enough ? VALUE_LENGTH : Infinity));
  const hosts = [...found.hosts.filter(looksHollow), ...found.hosts.filter((host) => !looksHollow(host)).slice(0, MOST_HOSTS)];
  for (const host of hosts) examined.set(host, examination(host, boxOf(host)));
  const page = { ...whereabouts(), skipped: found.skipped }, active = focused();
  nextNumber = Math.max(nextNumber, next);
  for (const line of kept) if (typeof numbers.get(line.element) === "string") numbers.delete(line.element); // it was only a locator's anchor
  handDownNumbers(kept, data);
  kept.forEach((line, n) => {
    if (line.frame) data[n].frame.id = number(line.frame, () => `frame-${++frames}`);
    else if (line.element && !line.covered) data[n].index = number(line.element, () => nextNumber++);
  });
  if (document.hasFocus()) page.focus = kept.map((line, n) => (line.element && controlOf(line.element) === active ? data[n].index : undefined)).find(Number.isInteger);
  if (numbered.size > 2000) for (const [id, reference] of numbered) if (!reference.deref()) numbered.delete(id);
  return [JSON.stringify({ ...page, lines: data, next: nextNumber }), ...kept.filter((line) => line.frame).map((line) => line.frame), ...hosts];
};

function whereabouts() {
  const scroller = pageScroller();
  const above = Math.round(scrollY), below = scroller ? Math.max(0, Math.round(scroller.scrollHeight - innerHeight - scrollY)) : 0;
  return { url: location.href, title: shorten(tidy(document.title), 120), above, below, width: innerWidth, height: innerHeight };
}

function name(line, before, after) {
  const element = line.element, control = controlOf(element), words = tidy(line.words).replaceAll(" | ", " ");
  let label = givenName(control);
  // A slider's label is near its track, wherever the handle is.
  const box = roleOf(control) === "slider" ? boxOf(closest(element, (each) => boxOf(each).width > 60) ?? element) : line.box;
  const dropdown = isFace(element) || (roleOf(element) === "combobox" && !line.field); // its words are its value
  if (line.field || control !== element || dropdown) {
    if (dropdown && control === element) line.shows = words;
    label ||= (dropdown ? "" : words) || tidy(control.getAttribute("placeholder") ?? control.getAttribute("aria-placeholder") ?? control.getAttribute("data-placeholder"));
    label ||= tidy(control.title);
    if (!label) {
      const [nearby, source] = nearbyName(control, box, before, after);
      label = nearby;
      const [lenient] = nearbyName(control, box, before, after, true);
      if (lenient !== nearby) line.formerName = lenient;
      if (source?.text === nearby && !source.heading) source.spent = true;
    }
  } else if (!("words" in line)) label ||= tidy(element.title) || (before?.heading ? before.text : "");
  else if (label && words && !label.toLowerCase().includes(words.toLowerCase())) line.shows = words;
  else if (!label) {
    const wordless = !/[\p{L}\p{N}]/u.test(words), unseen = wordless && !line.holds ? unseenName(element) : "";
    const allText = wordless && !line.holds ? shorten(tidy(textWithin(element)), 80) : "";
    if (allText && allText !== unseen && allText !== words) line.formerName = allText;
    label = !wordless ? countName(element, words) : unseen && unseen !== words ? unseen : tidy(`${words} ${tooltipOf(element)}`);
    if (wordless && line.holds && label === tooltipOf(element) && !TOOLTIPS.some((each) => element.hasAttribute(each)) && element.querySelector("button[title], a[title]")) {
      line.formerName = label; // it is the tooltip of a control within
      label = "";
    }
    if (!label && CONTROL_ROLES.has(roleOf(element)) && !/^(button|link)$/.test(roleOf(element))) label = nearbyName(element, box, before, after)[0];
    if (!label && line.hint === "drop" && before?.text?.length <= 40) label = before.text;
    if (!label && !line.covered) {
      line.swatch = colourOf(element);
      if (element instanceof SVGAElement || element instanceof SVGLineElement) line.formerName = swatchName(element, colourName(getComputedStyle(element).fill));
      label = line.swatch ? swatchName(element, line.swatch) : iconHint(element);
    }
  }
  line.name = label;
}

function describeLine(line, valueLength) {
  const { left, top, right, bottom } = line.box;
  const data = { box: [left, top, right - left, bottom - top].map(Math.round), distance: Math.round(line.distance), passage: line.passage };
  if (line.floating) data.floating = true;
  if (line.restless) data.restless = true;
  if (line.covered) data.covered = true;
  if (line.frame) return { ...data, frame: { ...frameOrigin(line.frame), name: tidy(line.frame.title || line.frame.ariaLabel || line.frame.name) } };
  if (!line.element) return { ...data, text: line.text, heading: line.heading, remark: line.remark, aligned: alignedText(line) };

  const element = line.element, control = controlOf(element), label = shorten(line.name.replace(/\s*[:：]$/, ""), LABEL_LENGTH);
  const placeholder = placeholderOf(element) || promptOf(element);
  const value = placeholder ? "" : valueOf(element) || line.shows || "", states = statesOf(control);
  if (line.hint === "drag") states.push("draggable");
  if (line.hint?.startsWith("drop")) states.push("droppable");
  if (isEditable(control)) states.push("editable");
  if (line.scroller) states.push("scrollable", ...scrollRoom(element));
  Object.assign(data, { text: label, tag: control.localName, role: roleOf(control), attributes: { ...attributesOf(control, label), ...placeOf(line), ...(line.cellAttributes ?? slotAttributes(element)) }, states, mark: markOf(element) });
  if (line.formerName) data.former_label = shorten(line.formerName.replace(/\s*[:：]$/, ""), LABEL_LENGTH);
  if (placeholder && placeholder !== label) data.attributes.placeholder = shorten(placeholder, 40);
  if (value) data.value = isMasked(control) ? "••••" : shorten(value.toWellFormed(), valueLength);
  if (typeof control.href === "string" && /^(https?|mailto|tel):/.test(control.href) && control.getAttribute("href") !== "#") data.href = control.href;
  if (control.localName === "select") {
    const options = [...control.options].filter((option) => !option.disabled && !option.hidden && tidy(option.label));
    data.options = options.slice(0, valueLength === Infinity ? Infinity : MOST_OPTIONS).map((option) => shorten(tidy(option.label), 60));
    data.more_options = options.length - data.options.length;
  }
  return data;
}

function scrollRoom({ scrollTop, scrollHeight, clientHeight, scrollLeft, scrollWidth, clientWidth }) {
  const room = { above: scrollTop, below: scrollHeight - clientHeight - scrollTop, left: scrollLeft, right: scrollWidth - clientWidth - scrollLeft };
  return Object.keys(room).filter((side) => room[side] > 2).map((side) => "more-" + side);
}

// What an element stands for: its own words and the first of its row. Lists reuse their nodes for other items, and
// this is how the executor notices. Counts in brackets and numbers that tick by themselves are left out.
function markOf(element) {
  const steady = (text, holder) => (/\d/.test(text) && closest(holder, (each) => restless.has(each)) ? text.replace(/[\d.,:]+/g, "") : text);
  const firstWords = (holder) => {
    const texts = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) if (texts.currentNode.data.trim()) return steady(texts.currentNode.data, texts.currentNode.parentElement);
    return "";
  };
  const row = element.parentElement?.closest("tr, li, [role=row], [role=listitem]");
  const fixed = isField(controlOf(element)) || element.getAttribute("role") === "combobox" || scrolls(element);
  return [fixed ? "" : firstWords(element), row ? rowParts(row).map(firstWords).find(Boolean) ?? "" : ""].map((text) => tidy(text.slice(0, 200).replace(/\(\d+\)/g, "")));
}
