// Runs by itself, on the elements that a locator has found. For each, return its address if it is a link, and the
// numbers that it may stand for: its own or that of what holds it, and those of its labels.
(elements) => {
  const NUMBER = "data-bread-id";

  function nearestNumber(element) {
    for (let each = element; each; each = each.parentElement ?? each.getRootNode().host) {
      if (each.hasAttribute(NUMBER)) return each.getAttribute(NUMBER);
    }
    return null;
  }

  return elements.map((element) => ({
    href: element.href ?? null,
    numbers: [element, ...(element.labels ?? [])].map(nearestNumber),
  }));
};
