// CSS selectors for an element, for where an exported test cannot find it by its role and label.

const MAX_CLASSES = 3;
const TEST_ID_ATTRIBUTES = ["data-testid", "data-test", "data-cy", "data-qa"];
const GENERATED_NAME = /\d{3}|^(css|sc|jsx|ember)-?/i;
const STATE_NAME = /active|selected|hover|focus|open|checked|current/i;
const ROLES_NAMED_BY_TEXT = /^(button|link|checkbox|radio|switch|tab|menuitem\w*|option|treeitem|row|gridcell|img)$/;

// Whether a class or an id is likely to be the same on another day.
function isLastingName(name) {
  return /^[a-z][\w-]{0,39}$/i.test(name) && !GENERATED_NAME.test(name) && !STATE_NAME.test(name);
}

function visibleMatches(css) {
  const all = [...roots].flatMap((root) => [...root.querySelectorAll(css)]);
  return all.filter((each) => each.checkVisibility({ visibilityProperty: true }));
}

function cssOfRoleOrTag(element) {
  const role = element.getAttribute("role");
  return /^\w+$/.test(role ?? "") ? `[role=${role}]` : CSS.escape(element.localName);
}

// Return a selector by what the page's author has named the element for forms or tests, or null.
function cssOfGivenName(element) {
  const attributes = isField(element) ? ["name", ...TEST_ID_ATTRIBUTES] : TEST_ID_ATTRIBUTES;
  const attribute = attributes.find((name) => element.getAttribute(name));
  return attribute ? `${CSS.escape(element.localName)}[${attribute}=${JSON.stringify(element.getAttribute(attribute))}]` : null;
}

// Return a selector for the element and others like it.
function cssOfKind(element) {
  const classes = [...element.classList].filter(isLastingName).slice(0, MAX_CLASSES);
  return cssOfGivenName(element) ?? CSS.escape(element.localName) + classes.map((name) => `.${name}`).join("");
}

// Return a selector for the element alone. Classes and positions are the last resort.
function cssOfOne(element) {
  const isUnique = (css) => css && visibleMatches(css).length === 1;
  const cssOfId = (each) => (isLastingName(each.id) ? `#${each.id}` : null);
  const kind = cssOfKind(element);
  const own = [cssOfGivenName(element), cssOfId(element), kind].find(isUnique);
  const parent = parentOf(element);
  if (own || !parent) return own ?? kind;
  for (let outer = parent; outer?.getRootNode() === element.getRootNode(); outer = parentOf(outer)) {
    const within = `${cssOfId(outer) ?? cssOfKind(outer)} ${kind}`;
    if (isUnique(within)) return within;
  }
  let position = 0;
  for (let each = element; each; each = each.previousElementSibling) position++;
  const holder = element.parentElement ?? element.getRootNode().host ?? parent;
  return `${cssOfOne(holder)} > ${CSS.escape(element.localName)}:nth-child(${position})`;
}

// A field that has only a text beside it is the first after that text, or the last before it.
function xpathByText(field, label) {
  if (!isField(field) || !label || label.includes('"') || field.getRootNode() !== document) return null;
  const kind = field.localName === "input" ? 'input[not(@type="hidden")]' : field.localName;
  for (const axis of isToggle(field) ? ["preceding", "following"] : ["following"]) {
    const path = `//text()[normalize-space(translate(., ":", ""))="${label}"]/${axis}::${kind}[1]`;
    const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    if (found.snapshotLength === 1 && found.snapshotItem(0) === field) return `xpath=${path}`;
  }
  return null;
}

// Return what only the element's listeners tell, which plain Playwright cannot see.
function widgetOf(element, tool) {
  const control = controlOf(element);
  if (tool === "upload_file") {
    const listeners = listenersOn(element);
    return control.type !== "file" && /\bdrop\b/.test(listeners) && !PRESS.test(listeners) ? "drop" : null;
  }
  return tool === "type_text" && isTextInput(control) && /\bkey(down|press)\b/.test(listenersOn(control)) ? "keys" : null;
}

// Guess whether Playwright would give the element this label, for where the locator cannot be tried.
function hasLabelForPlaywright(element, label) {
  const role = roleOf(element);
  const isHidden = closest(element, (each) => each.ariaHidden === "true");
  if (controlOf(element) !== element || isHidden || element.matches("summary, label, h1, h2, h3, h4, h5, h6")) return false;
  if (!element.hasAttribute("role") && (isEditable(element) || element.list)) return false;
  let name = givenName(element);
  if (!name && isField(element)) name = element.title || element.getAttribute("placeholder");
  else if (!name && (!role || ROLES_NAMED_BY_TEXT.test(role))) name = tidy(textWithin(element)) || element.title;
  const bare = (text) => tidy(text).toLowerCase().replace(/^[\s:：*]+|[\s:：*]+$/g, "");
  if (label.endsWith("…")) return bare(name).startsWith(bare(label.slice(0, -1)));
  return Boolean(role || label) && bare(name) === bare(label);
}

api.exportHints = (id, label, tool) => {
  const element = elementOf(id);
  if (!element) return null;
  return {
    isInClosedRoot: Boolean(closest(element, (each) => each.getRootNode().mode === "closed")),
    hasLabelForPlaywright: hasLabelForPlaywright(element, label),
    widget: widgetOf(element, tool),
    roleOrTag: cssOfRoleOrTag(element),
    kind: cssOfKind(element),
    byText: xpathByText(element, label),
  };
};

// This may search the whole page many times, so it is asked for only when nothing else will do.
api.uniqueSelector = (id) => elementOf(id) && cssOfOne(elementOf(id));
