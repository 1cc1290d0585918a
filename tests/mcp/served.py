"""An MCP client's calls, made from a synchronous test."""

import re


class Served:
    def __init__(self, portal, client):
        self.portal, self.client, self.heard = portal, client, []
        self.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}

    def result(self, tool, on=None, **arguments):
        if on:
            arguments["index"] = int(re.search(rf"(?m)^\s*\[(\d+)\] .*{on}", self.heard[-1])[1])
        result = self.portal.call(self.client.call_tool, tool, arguments)
        self.heard.append(result.content[0].text)
        return result

    def ok(self, tool, **arguments):
        assert not self.result(tool, **arguments).is_error, self.heard[-1]
        return self.heard[-1]

    def error(self, tool, **arguments):
        assert self.result(tool, **arguments).is_error, self.heard[-1]
        return self.heard[-1]
