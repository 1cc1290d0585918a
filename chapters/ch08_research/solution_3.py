"""Exercise 3: turn the shop's page into data, and let code do the counting."""

import re
from typing import Any
from urllib.parse import urlsplit

from main import open_stage
from pydantic import BaseModel

from browseruse import extract


class Item(BaseModel):
    name: str
    price: float
    in_stock: int


class Shop(BaseModel):
    items: list[Item]
    phone: str | None = None  # the page has none, and the model must be able to say so


def copy_the_table(view: str) -> Any:
    rows = re.findall(r"\| (.+?) \| .+? \| \$([\d.]+) \| (\d+) \|", view)
    items = [{"name": name, "price": float(price), "in_stock": int(count)} for name, price, count in rows]
    return {"tool": "record", "items": items}


with open_stage(script=[copy_the_table], path="/shop", keyless="script only") as stage:
    result = extract(stage.url, Shop, model=stage.model, settings=stage.settings, allow=[urlsplit(stage.url).hostname])
    if result.status != "done":
        raise SystemExit(f"{result.status}: {result.reason}")
    shop = result.output
    print(*map(repr, shop.items), f"phone: {shop.phone}", sep="\n")
    print(f"The stock is worth ${sum(item.price * item.in_stock for item in shop.items):,.2f}.")
