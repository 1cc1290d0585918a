"""Chapter 2: show the snapshot to a model, let it choose one action, and carry that out."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from openai import OpenAI
from playwright.sync_api import Locator, Page

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from stage import open_stage

Json = dict[str, Any]

# --- Seeing: as in chapter 1 ---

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


# --- Choosing: new ---

SYSTEM = """You operate a web browser. You are given a task and the current page, where each element that you can \
operate has a number in brackets. Choose the one next action."""


def tool(name: str, description: str, **arguments: str) -> Json:
    """Describe a tool to the model. `arguments` gives each argument's JSON type."""
    properties = {argument: {"type": kind} for argument, kind in arguments.items()}
    parameters = {"type": "object", "properties": properties, "required": list(arguments)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


TOOLS: list[Any] = [
    tool("click", "Click the element with this number.", index="integer"),
    tool("type_text", "Replace what a field holds with this text.", index="integer", text="string"),
    tool("press_key", "Press a key, such as Enter, in the focused element.", key="string"),
    tool("done", "Finish, and tell the user the outcome.", answer="string"),
]


def choose(client: OpenAI, model: str, task: str, view: str) -> tuple[str, Json]:
    """Ask the model for one tool call: its name and its arguments."""
    messages: list[Any] = [
        {"role": "system", "content": SYSTEM},
        {"role": "user", "content": f"Task: {task}\n\n<page>\n{view}\n</page>"},
    ]
    reply = client.chat.completions.create(model=model, messages=messages, tools=TOOLS, tool_choice="required")
    message = reply.choices[0].message.model_dump()
    if not message["tool_calls"]:
        sys.exit(f"The model answered in words, with no tool call: {message['content']}")
    call = message["tool_calls"][0]["function"]
    return call["name"], json.loads(call["arguments"])


# --- Acting: new ---


def click(page: Page, index: int) -> str:
    element(page, index).click()
    return f"clicked [{index}]"


def type_text(page: Page, index: int, text: str) -> str:
    element(page, index).fill(text)
    return f"typed into [{index}]"


def press_key(page: Page, key: str) -> str:
    page.locator("html").press(key)  # unlike page.keyboard, this waits for a navigation that the key starts
    return f"pressed {key}"


def done(page: Page, answer: str) -> str:
    return answer


ACTIONS: dict[str, Callable[..., str]] = {"click": click, "type_text": type_text, "press_key": press_key, "done": done}


def execute(page: Page, name: str, arguments: Json) -> str:
    """Do what the model asked for, and say what was done."""
    result = ACTIONS[name](page, **arguments)
    page.wait_for_load_state()
    return result


TASK = "Go to the login page"
SCRIPT = [{"tool": "click", "on": "Login"}]  # for --scripted

if __name__ == "__main__":
    with open_stage(TASK, SCRIPT, keyless="built-in") as stage:
        client = stage.client
        page = stage.page
        view = snapshot(page)
        print(f"\n--- The snapshot ---\n{view}")
        print(f"\n--- The task ---\n{stage.task}")
        name, arguments = choose(client, stage.model.name, stage.task, view)
        print(f"\n--- The model's choice ---\n{name} {arguments}")
        print(f"\n--- The result ---\n{execute(page, name, arguments)}")
        print(f"\n--- The page that follows ---\n{snapshot(page)}")
