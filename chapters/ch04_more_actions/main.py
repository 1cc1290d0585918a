"""Chapter 4: goto, scroll and extract_text, on a page that rebuilds itself under the agent's hand."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from openai import OpenAI
from playwright.sync_api import Locator, Page, Request

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from stage import open_stage

Json = dict[str, Any]

# --- The browser: the numbers last, the target is checked, and there are three more tools ---

CONTROLS = "a[href], button, input, select, textarea, [role=button]"

READ_PAGE = """(controls) => {
  const valueOf = (el) => {
    if (!el.matches("input, select, textarea")) return "";
    if (el.type === "password") return "*".repeat(el.value.length);
    if (el.type === "checkbox" || el.type === "radio") return el.checked ? "checked" : "unchecked";
    return el.value;
  };
  const ids = (window.breadIds ??= {of: new WeakMap(), next: 0});
  for (const old of document.querySelectorAll("[data-bread-id]")) old.removeAttribute("data-bread-id");
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  const items = [];
  while (walker.nextNode()) {
    const node = walker.currentNode, isText = node.nodeType === Node.TEXT_NODE;
    const el = isText ? node.parentElement : node;
    if (!el.checkVisibility({visibilityProperty: true})) continue;
    const box = el.getBoundingClientRect();
    const where = box.bottom < 0 ? "above" : box.top > innerHeight ? "below" : "here";
    if (isText) {
      if (node.data.trim() && !el.closest(controls + ", label")) items.push({where, text: node.data});
    } else if (el.matches(controls)) {
      if (!ids.of.has(el)) ids.of.set(el, ids.next++);  // an element keeps its number, and no other ever gets it
      const index = ids.of.get(el);
      el.setAttribute("data-bread-id", index);
      items.push({
        where, index, tag: el.localName, type: el.getAttribute("type"), href: el.getAttribute("href"),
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


def tool(name: str, description: str, **arguments: str) -> Json:
    """Describe a tool to the model. `arguments` gives each argument's JSON type."""
    properties = {argument: {"type": kind} for argument, kind in arguments.items()}
    parameters = {"type": "object", "properties": properties, "required": list(arguments)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


TOOLS: list[Any] = [
    tool("click", "Click the element with this number.", index="integer"),
    tool("type_text", "Replace what a field holds with this text.", index="integer", text="string"),
    tool("press_key", "Press a key, such as Enter, in the focused element.", key="string"),
    tool("goto", "Open a URL, or a path of the current site.", url="string"),
    tool("scroll", "Move one screen `up` or `down`.", direction="string"),
    tool("extract_text", "Read the whole page's lines that contain `query`. An empty query reads all.", query="string"),
    tool("done", "Finish, and tell the user the outcome.", answer="string"),
]


class Browser:
    """A page, and what the model was last shown of it. Each tool is the method of the same name."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.shown: dict[int, str] = {}  # each element's label, by number
        self.shown_at = 0.0  # which document that was
        self.loading: set[Request] = set()
        self.requests = 0
        page.on("request", self.request_began)
        page.on("requestfinished", lambda request: self.loading.discard(request))
        page.on("requestfailed", lambda request: self.loading.discard(request))
        page.reload()  # we can wait only for the requests that we saw begin
        self.settle()

    def request_began(self, request: Request) -> None:
        self.loading.add(request)
        self.requests += 1

    def settle(self) -> None:
        """Wait for a tenth of a second with no traffic. Some pages never rest, so give up after five seconds."""
        for _ in range(50):
            before = self.requests, len(self.loading)
            self.page.wait_for_function("new Promise(wake => setTimeout(wake, 100, true))")
            if before == (self.requests, 0):
                return
        self.loading.clear()

    def read(self) -> list[Json]:
        return list(self.page.evaluate(READ_PAGE, CONTROLS))

    def document(self) -> float:
        """When this document began. The next one numbers its elements from 0 again."""
        return float(self.page.evaluate("performance.timeOrigin"))

    def look(self) -> str:
        """The snapshot: what is on the screen, and how much is not."""
        items = self.read()
        self.shown = {item["index"]: item["text"] for item in items if "index" in item}
        self.shown_at = self.document()
        lines = [f"URL: {self.page.url}", f"Title: {self.page.title()}"]
        lines += [line(item) for item in items if item["where"] == "here"]
        beyond = Counter(item["where"] for item in items if item["where"] != "here")
        return "\n".join(lines + [f"({count} more lines {where})" for where, count in beyond.items()])

    def unchanged(self, index: int) -> bool:
        """Re-snapshot: is this still the element that the model was shown?"""
        now = {item["index"]: item["text"] for item in self.read() if "index" in item}
        return self.document() == self.shown_at and index in now and now[index] == self.shown.get(index)

    def execute(self, name: str, arguments: Json) -> str:
        """Check the target, act, and wait for what the action set going."""
        if "index" in arguments and not self.unchanged(arguments["index"]):
            return f"error: [{arguments['index']}] is gone or has changed. Choose again from the new page."
        result: str = getattr(self, name)(**arguments)
        self.settle()
        return result

    def element(self, index: int) -> Locator:
        return self.page.locator(f'[data-bread-id="{int(index)}"]')

    def click(self, index: int) -> str:
        self.element(index).click()
        return f"clicked [{index}] {self.shown[index]}"

    def type_text(self, index: int, text: str) -> str:
        self.element(index).fill(text)
        return f"typed into [{index}] {self.shown[index]}"

    def press_key(self, key: str) -> str:
        self.page.locator("html").press(key)
        return f"pressed {key}"

    def goto(self, url: str) -> str:
        url = urljoin(self.page.url, url)
        if not url.startswith(("http://", "https://")):  # file:// would show the model your disk
            return "error: only http and https addresses can be opened"
        self.page.goto(url)
        return f"opened {self.page.title()}"

    def scroll(self, direction: str) -> str:
        screens = -0.9 if direction == "up" else 0.9  # the overlap keeps a line from falling between two screens
        self.page.evaluate("screens => scrollBy({top: screens * innerHeight, behavior: 'instant'})", screens)
        return f"scrolled {direction}"

    def extract_text(self, query: str) -> str:
        lines = self.page.inner_text("body").splitlines()
        return "\n".join(each for each in lines if each.strip() and query.lower() in each.lower()) or "no match"


# --- The loop: as in chapter 3, on a Browser ---

SYSTEM = """You operate a web browser to do the user's task. The last message shows the current page, where each \
element that you can operate has a number in brackets. Call done when the page shows that the task is complete."""

FUSE = 20


def run(client: OpenAI, model: str, browser: Browser, task: str) -> str:
    """Work at the task until the model calls done, and return its answer."""
    print(f"Task: {task}")
    history: list[Any] = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": f"Task: {task}"}]
    for step in range(1, FUSE + 1):
        messages = [*history, {"role": "user", "content": f"<page>\n{browser.look()}\n</page>"}]
        reply = client.chat.completions.create(model=model, messages=messages, tools=TOOLS, tool_choice="required")
        message = reply.choices[0].message.model_dump(exclude_none=True)
        history.append(message)
        for call in message.get("tool_calls", []):
            name = call["function"]["name"]
            arguments = json.loads(call["function"]["arguments"])
            if name == "done":
                return str(arguments["answer"])
            result = browser.execute(name, arguments)
            print(f"{step}. {name} {arguments} -> {result}")
            history.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return f"(no answer after {FUSE} steps)"


TASK = "On /browse, like the sayings about the kettle and the ladder. Then load more, and quote the one with a goose."
SCRIPT: list[Any] = [  # played when no model is set; a list is several calls in one reply
    {"tool": "goto", "url": "/browse"},
    [{"tool": "click", "on": "Like", "after": "kettle"}, {"tool": "click", "on": "Like", "after": "ladder"}],
    {"tool": "click", "on": "Like", "after": "ladder"},
    {"tool": "scroll", "direction": "down"},
    {"tool": "scroll", "direction": "down"},
    {"tool": "click", "on": "Load more"},
    {"tool": "extract_text", "query": "goose"},
    lambda view: {"tool": "done", "answer": view.splitlines()[0]},
]

if __name__ == "__main__":
    with open_stage(TASK, SCRIPT) as stage:
        print("Answer:", run(stage.client, stage.model.name, Browser(stage.page), stage.task))
