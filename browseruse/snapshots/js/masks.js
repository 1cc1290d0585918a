// Where secrets show in this document. Without `spans`, gives all the text in view, for Python to search. With the
// spans of it that are secret, gives the places to paint over (the fields that were given a secret too), and the frames.
(api, spans) => {
  const { childrenOf, frameOrigin, isMasked, meet, numbers, solid, viewport } = api.parts;
  const inView = (box) => solid(meet(box, viewport())), range = document.createRange();
  const rectsOf = (node, from, to) => (range.setStart(node, from), range.setEnd(node, to), [...range.getClientRects()]);
  const wholeOf = (node) => (range.selectNodeContents(node), [...(node.nodeType === 3 ? range : node).getClientRects()]);

  if (spans) {
    const { pieces, fields, frames } = api.inView, rects = fields.flatMap(wholeOf);
    for (const { node, words, start } of pieces)
      for (const [from, to] of spans.filter(([from, to]) => from < start + words.length && to > start))
        rects.push(...(node.nodeType === 3 && node.data === words ? rectsOf(node, Math.max(0, from - start), Math.min(words.length, to - start)) : wholeOf(node)));
    const edges = (box) => ["left", "top", "right", "bottom"].map((side) => meet(box, viewport())[side]);
    return {
      places: rects.filter(inView).map(edges),
      frames: frames.map((frame) => ({ id: numbers.get(frame) ?? "", edges: edges(frame.getBoundingClientRect()), ...frameOrigin(frame) })),
    };
  }

  const pieces = [], fields = [], frames = [];
  let text = "";
  const add = (node, words) => (pieces.push({ node, words, start: text.length }), (text += words));
  const part = () => text.endsWith("\n") || (text += "\n");

  // What an element shows that is not in a text node.
  function painted(element) {
    const generated = ["::before", "::after"].map((which) => getComputedStyle(element, which).content).filter((each) => each.includes('"'));
    const options = element.localName === "select" ? [...(element.multiple || element.size > 1 ? element.options : element.selectedOptions)] : [];
    const field = /^(input|textarea)$/.test(element.localName) && !/^(checkbox|radio)$/.test(element.type);
    const broken = element.localName === "img" && !element.naturalWidth;
    return [...generated, ...options.map((option) => option.label), field && (element.value || element.placeholder), broken && element.alt].filter(Boolean);
  }

  function visit(element) {
    const { display, visibility, opacity } = getComputedStyle(element);
    if (api.own.has(element) || display === "none" || opacity === "0") return;
    const block = !/^(inline|contents)/.test(display), shown = visibility === "visible" && inView(element.getBoundingClientRect());
    if (block) part();
    const embeds = element.localName === "object" ? element.contentWindow : /^(i?frame|embed)$/.test(element.localName);
    if (embeds) return void (shown && frames.push(element));
    if (shown && isMasked(element) && (element.value ?? element.textContent)) fields.push(element);
    if (shown) for (const words of painted(element)) extra.push([element, words]);
    for (const child of childrenOf(element)) {
      if (child.nodeType === 1) visit(child);
      else if (child.nodeType === 3 && visibility === "visible" && (shown || wholeOf(child).some(inView))) add(child, child.data);
    }
    if (block) part();
  }
  const extra = []; // kept apart, so that it does not come between the halves of a secret
  if (document.documentElement) visit(document.documentElement);
  for (const [element, words] of extra) part(), add(element, words);
  api.inView = { pieces, fields, frames };
  return text;
}
