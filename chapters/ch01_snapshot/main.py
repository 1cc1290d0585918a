"""Chapter 1: turn a page into numbered text that a model can read and point at."""

import json
import sys
from pathlib import Path
from typing import Any

from playwright.sync_api import Locator, Page

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from stage import open_stage

Json = dict[str, Any]

CONTROLS = "a[href], button, input, select, textarea, [role=button]"

READ_PAGE = """(controls) => {
  const valueOf = (el) => {
    if (!el.matches("input, select, textarea")) return "";
    if (el.type === "password") return "*".repeat(el.value.length);
    if (el.type === "checkbox" || el.type === "radio") return el.checked ? "checked" : "unchecked";
    return el.value;
  };
  for (const old of document.querySelectorAll("[data-bread-id]")) old.removeAttribute("data-bread-id");
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  const items = [];
  let count = 0;
  while (walker.nextNode()) {
    const node = walker.currentNode, isText = node.nodeType === Node.TEXT_NODE;
    const el = isText ? node.parentElement : node;
    if (!el.checkVisibility({visibilityProperty: true})) continue;
    if (isText) {
      if (node.data.trim() && !el.closest(controls + ", label")) items.push({text: node.data});
    } else if (el.matches(controls)) {
      const index = count++;
      el.setAttribute("data-bread-id", index);
      items.push({
        index, tag: el.localName, type: el.getAttribute("type"), href: el.getAttribute("href"),
        text: el.ariaLabel || el.labels?.[0]?.innerText || el.innerText || el.placeholder || el.title,
        value: valueOf(el),
      });
    }
  }
  return items;
}"""


def line(item: Json) -> str:
    """One line of the snapshot: plain text, or `[N] <tag> label`."""
    text = " ".join(item["text"].split())
    if "index" not in item:
        return text
    kind = f' type="{item["type"]}"' if item["type"] else ""
    value = f" = {json.dumps(item['value'], ensure_ascii=False)}" if item["value"] else ""
    href = f" → {item['href']}" if item["href"] else ""
    return f"[{item['index']}] <{item['tag']}{kind}> {text}{value}{href}"


def snapshot(page: Page) -> str:
    """Tag the page's controls, and return the page as text."""
    items = page.evaluate(READ_PAGE, CONTROLS)
    return "\n".join([f"URL: {page.url}", f"Title: {page.title()}", *map(line, items)])


def element(page: Page, index: int) -> Locator:
    """The way back, from a number in the snapshot to the element on the page."""
    return page.locator(f'[data-bread-id="{int(index)}"]')


BOXES = """
<label><input type="checkbox" checked> Milk</label>
<label><input type="checkbox"> Sugar</label>
"""


def snapshot_of_html(page: Page, html: str) -> str:
    """Load a page of your own, and return its snapshot without the URL and the title."""
    page.goto("about:blank")
    page.set_content(html)
    return "\n".join(snapshot(page).splitlines()[2:])


if __name__ == "__main__":
    with open_stage() as stage:
        page = stage.page
        html = page.content()
        text = snapshot(page)
        if stage.task:
            print(f"This chapter has no model to do your task. One would be sent this:\n\nTask: {stage.task}\n")
        print(text)
        print(f"\nThe HTML has {len(html)} characters, and the snapshot {len(text)}.")
        if element(page, 1).count():
            print("Number 1 leads back to:", element(page, 1).evaluate("el => el.outerHTML"))
        if not stage.own and not stage.settings.headed:
            print("\nA page of our own:", snapshot_of_html(page, BOXES), sep="\n")
