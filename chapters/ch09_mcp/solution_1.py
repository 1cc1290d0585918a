"""Exercise 1: call the server with no SDK, to see that there is nothing else on the wire."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

command = [sys.executable, str(Path(__file__).with_name("server.py"))]

with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:

    def send(**message: Any) -> Any:
        """One line goes out. A message with an `id` is a request, and one line comes back."""
        line = json.dumps({"jsonrpc": "2.0", **message})
        print("->", line)
        print(line, file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())["result"] if "id" in message else None

    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "me", "version": "1"}}
    print("<- the server is", send(id=1, method="initialize", params=hello)["serverInfo"]["name"])
    send(method="notifications/initialized")
    print("<- its tools are", [tool["name"] for tool in send(id=2, method="tools/list")["tools"]])
    call = {"name": "postage", "arguments": {"grams": 250, "zone": "home"}}
    print("<-", send(id=3, method="tools/call", params=call)["content"][0]["text"])
