// Turns off the page's speculation rules, whose prefetches the browser sends without letting us check them.
// Python calls this function with the name of the event that ends the watch.
(function (stopEvent) {
  const RULES = 'script[type*="speculationrules" i]';

  function turnOff(script) {
    script.setAttribute("type", "text/plain"); // for one that the parser has yet to finish
    script.replaceWith(script); // taking it out of the document for a moment cancels rules that are in force
  }

  function turnOffWithin(root) {
    for (const script of root.querySelectorAll(RULES)) {
      turnOff(script);
    }
  }

  // An observer runs before the browser acts on new rules.
  const observer = new MutationObserver((records) => {
    for (const record of records) {
      // An empty script takes effect when it is given its text.
      if (record.target.matches?.(RULES)) {
        turnOff(record.target);
      }
      for (const node of record.addedNodes) {
        if (node.matches?.(RULES)) {
          turnOff(node);
        } else if (node.firstElementChild) {
          turnOffWithin(node);
        }
      }
    }
  });

  observer.observe(document, { childList: true, subtree: true });
  turnOffWithin(document);
  performance.addEventListener(stopEvent, () => observer.disconnect(), { once: true });
})
