// Return the visible lines of a document and the labels of its controls. What was typed is left out, and with
// `withoutChoices`, so is what a dropdown shows as chosen.
(withoutChoices) => {
  const SKIPPED = "script, style, noscript, template, textarea, select, [contenteditable]:read-write";
  const CONTROLS = "a[href], button, input, select, textarea, img, [role]";
  const MAX_FACE_LEVELS = 3;
  const lines = [""];
  const labels = [];

  function childrenOf(element) {
    const slotted = element.localName === "slot" ? element.assignedNodes() : [];
    return slotted.length ? slotted : (element.shadowRoot ?? element).childNodes;
  }

  // A dropdown's input shows its choice beside it, in the box that is drawn around both.
  function faceOf(dropdown) {
    let face = dropdown;
    for (let level = 0; level < MAX_FACE_LEVELS && dropdown.localName === "input"; level++) {
      const holder = face.parentElement;
      if (!holder || holder.offsetHeight > 2 * dropdown.offsetHeight || holder.querySelector("label")) {
        break;
      }
      face = holder;
    }
    return face;
  }
  const faces = new Set(withoutChoices ? [...document.querySelectorAll("[role=combobox]")].map(faceOf) : []);

  function read(element) {
    const style = getComputedStyle(element);
    if (style.display !== "contents" && !element.checkVisibility({ opacityProperty: true })) {
      return;
    }
    const isVisible = style.visibility === "visible";
    const isControl = element.matches(CONTROLS);
    // An aria-label is no name beside aria-labelledby, and some dropdowns keep their choice in it.
    if (isControl && isVisible && !element.hasAttribute("aria-labelledby")) {
      const isInputButton = element.matches("input:is([type=submit], [type=button], [type=reset])");
      labels.push(element.ariaLabel ?? element.getAttribute(isInputButton ? "value" : "alt") ?? "");
    }
    if (element.matches(SKIPPED) || faces.has(element)) {
      return;
    }
    const standsApart = isControl || element.localName === "br" || !["inline", "contents"].includes(style.display);
    if (standsApart) {
      lines.push("");
    }
    for (const child of childrenOf(element)) {
      if (child.nodeType === Node.ELEMENT_NODE) {
        read(child);
      } else if (child.nodeType === Node.TEXT_NODE && isVisible) {
        lines[lines.length - 1] += child.data;
      }
    }
    if (standsApart) {
      lines.push("");
    }
  }

  read(document.body ?? document.documentElement);
  return [...lines, ...labels].map((line) => line.replace(/\s+/g, " ").trim()).filter(Boolean);
};
