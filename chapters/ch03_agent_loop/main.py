"""Chapter 3: look, choose, act, and look again, until the model says that it is done."""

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


# --- Tools: as in chapter 2 ---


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


# --- The loop: new ---

SYSTEM = """You operate a web browser to do the user's task. The last message shows the current page, where each \
element that you can operate has a number in brackets. Call done when the page shows that the task is complete."""

FUSE = 20  # steps; without it, a confused model would spend your money for ever


def prompt(history: list[Json], view: str) -> list[Json]:
    """All that has happened, then the page as it is now. The page never enters the history."""
    return [*history, {"role": "user", "content": f"<page>\n{view}\n</page>"}]


def ask(client: OpenAI, model: str, messages: list[Any]) -> Json:
    reply = client.chat.completions.create(model=model, messages=messages, tools=TOOLS, tool_choice="required")
    return reply.choices[0].message.model_dump(exclude_none=True)


def run(client: OpenAI, model: str, page: Page, task: str) -> str:
    """Work at the task until the model calls done, and return its answer."""
    print(f"Task: {task}")
    history: list[Json] = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": f"Task: {task}"}]
    for step in range(1, FUSE + 1):
        message = ask(client, model, prompt(history, snapshot(page)))
        history.append(message)
        for call in message.get("tool_calls", []):
            name = call["function"]["name"]
            arguments = json.loads(call["function"]["arguments"])
            result = execute(page, name, arguments)
            if name == "done":
                return result
            print(f"{step}. {name} {arguments} -> {result}")
            history.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return f"(no answer after {FUSE} steps)"


TASK = "Log in as alice with password 1234"
SCRIPT = [  # for --scripted
    {"tool": "click", "on": "Login"},
    {"tool": "type_text", "on": "Username", "text": "alice"},
    {"tool": "type_text", "on": "Password", "text": "1234"},
    {"tool": "click", "on": "Sign in"},
    {"tool": "done", "answer": "Signed in as alice."},
]

if __name__ == "__main__":
    with open_stage(TASK, SCRIPT, keyless="built-in") as stage:
        print("Answer:", run(stage.client, stage.model.name, stage.page, stage.task))
