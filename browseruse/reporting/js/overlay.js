// Draws a scene over the page: numbered boxes, the target, a pointer and a caption. With no scene, takes it all away.
// It all lives in a closed shadow root that snapshots pass over, takes no pointer events, and is styled through the
// CSSOM, which no content security policy forbids.
(api, scene) => {
  if (!scene || !document.body) return void api.overlay?.remove();
  const { parentOf, meet, solid, viewport } = api.parts;
  const make = (parent, className, text = "") =>
    parent.appendChild(Object.assign(document.createElement("div"), { className, textContent: text }));
  const place = (node, { left, top, right, bottom }) =>
    Object.assign(node.style, { left: left + "px", top: top + "px", width: right - left + "px", height: bottom - top + "px" });
  const edges = ([left, top, width, height]) => ({ left, top, right: left + width, bottom: top + height });

  function build() {
    const host = document.createElement("bread-overlay"), root = host.attachShadow({ mode: "closed" }), sheet = new CSSStyleSheet();
    sheet.replaceSync(scene.css);
    api.own.add(host);
    root.adoptedStyleSheets = [sheet];
    const layer = Object.assign(make(root, "layer"), { popover: "manual", ariaHidden: "true" }), listening = new AbortController();
    const remove = () => (listening.abort(), host.remove(), delete api.overlay);
    const overlay = { host, layer, remove, follow() {} };
    for (const type of ["scroll", "resize"]) addEventListener(type, () => overlay.follow(), { capture: true, passive: true, signal: listening.signal });
    return overlay;
  }

  // The part of an element that the boxes around it do not cut off.
  function seen(element) {
    let box = element.getBoundingClientRect();
    for (let inner = element, outer; (outer = parentOf(inner)) && outer !== document.body; inner = outer) {
      if (/fixed|absolute/.test(getComputedStyle(inner).position)) break;
      if (getComputedStyle(outer).overflow !== "visible") box = meet(box, outer.getBoundingClientRect());
    }
    return box;
  }

  const overlay = (api.overlay ??= build()), { host, layer } = overlay;
  if (!host.isConnected) document.documentElement.append(host);
  // What entered the top layer last is painted last, so this puts it above a dialog that has opened since.
  layer.togglePopover(false), layer.togglePopover(true);
  layer.style.zoom = 1 / (document.documentElement.currentCSSZoom ?? 1);
  layer.replaceChildren();

  // An element of a frame is out of reach, so it keeps the place that it had in the snapshot, as long as that holds.
  if (overlay.look !== scene.look) Object.assign(overlay, { look: scene.look, scrolled: `${scrollX} ${scrollY}` });
  const boxes = scene.boxes.map(({ index, box }) => {
    const node = make(layer, scene.target ? "box faint" : "box");
    make(node, "number", index);
    return { node, index, box };
  });
  overlay.follow = () => {
    const places = boxes.map(({ index, box }) =>
      box ? overlay.scrolled === `${scrollX} ${scrollY}` && edges(box) : api.elementOf(index) && seen(api.elementOf(index)));
    boxes.forEach(({ node, index }, n) => {
      const box = places[n] && meet(places[n], viewport());
      node.hidden = !box || !solid(box) || index === scene.target?.index;
      if (!node.hidden) place(node, box), node.classList.toggle("high", box.top < 14);
    });
  };
  overlay.follow();

  const target = scene.target && meet(edges(scene.target.box), viewport());
  if (target) {
    const node = make(layer, target.top < 22 ? "box target high" : "box target");
    make(node, "number", scene.target.index);
    place(node, target);
  }
  if (scene.caption) {
    const { verb, rest, aside, tone } = scene.caption, inTheWay = target?.bottom > innerHeight - 150 && target.top > 150;
    const caption = make(layer, `caption ${tone} ${inTheWay ? "above" : ""}`), line = make(caption, "line");
    make(line, "verb", verb), make(line, "rest", rest);
    if (aside) make(caption, "aside", aside);
  }
  if (scene.pointer) {
    const { from, to, ms, outline } = scene.pointer, pointer = make(layer, "pointer"), at = ([x, y]) => `${x}px ${y}px`;
    const shape = (name) => document.createElementNS("http://www.w3.org/2000/svg", name);
    pointer.appendChild(shape("svg")).appendChild(shape("polygon")).setAttribute("points", outline.join(" "));
    pointer.style.translate = at(to);
    if (ms) pointer.animate({ translate: [at(from), at(to)] }, { duration: ms, easing: "ease-in-out" });
  }
}
