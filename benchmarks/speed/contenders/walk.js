// The floor: text and controls near the viewport, with no thought for frames, shadow roots, occlusion or listeners.
() => {
  const lines = [];
  let count = 0;
  const walk = (element) => {
    const box = element.getBoundingClientRect();
    if (box.top > 2 * innerHeight || box.bottom < -innerHeight || !element.checkVisibility()) return;
    if (element.matches("a[href], button, input, select, textarea")) {
      lines.push(`[${count++}] ${element.localName} ${(element.textContent || element.value || "").trim()}`);
      return;
    }
    for (let node = element.firstChild; node; node = node.nextSibling) {
      if (node.nodeType === Node.ELEMENT_NODE) walk(node);
      else if (node.nodeType === Node.TEXT_NODE && node.data.trim()) lines.push(node.data.trim());
    }
  };
  walk(document.body);
  return lines.join("\n");
}
