"""An MCP server written by hand, for the corners of the protocol. It notes what it is sent in the file given."""

import json
import sys
from pathlib import Path

LISTS = {"type": "array", "items": {"type": "object", "properties": {"sizes": {"$ref": "#/$defs/Sizes"}}}}
FIELDS = {"rows": LISTS, "extra": {"anyOf": [{"type": "object"}, {"type": "null"}]}, "note": {"type": "string"}}
SCHEMA = {"type": "object", "properties": FIELDS, "$defs": {"Sizes": {"type": "array", "items": {"type": "integer"}}}}
RESULTS = {
    "get_link": {"content": [{"type": "resource_link", "uri": "notes://7", "name": "Minutes"}]},
    "get_picture": {"content": [{"type": "image", "data": "AAAA", "mimeType": "image/png"}]},
    "get_figures": {"content": [{"type": "text", "text": "Found 2041."}], "structuredContent": {"total": 41}},
    "get_both": {"content": [{"type": "text", "text": "41"}], "structuredContent": {"result": 41}},
}
tools = ["echo", "hang", "grow", "refuse", *RESULTS]


def send(**message):
    sys.stdout.buffer.write(b"caf\xe9 is starting\n" + json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    sys.stdout.flush()


def listing(cursor):
    described = [{"name": name, "inputSchema": SCHEMA, "outputSchema": {"type": "object"}} for name in tools]
    return {"tools": described[:2], "nextCursor": ""} if cursor is None else {"tools": described[2:]}


def answer(number, name, arguments):
    if name == "grow":
        tools.append("get_later")
        send(method="notifications/tools/list_changed")
    if name == "refuse":
        send(id=number, error={"code": -32602, "message": "No such project"})
    elif name != "hang":
        send(id=number, result=RESULTS.get(name, {"content": [{"type": "text", "text": json.dumps(arguments)}]}))


for line in sys.stdin:
    with Path(sys.argv[1]).open("a") as log:
        log.write(line)
    request = json.loads(line)
    number, given = request.get("id"), request.get("params", {})
    if request["method"] == "initialize":
        about = {"capabilities": {"tools": {"listChanged": True}}, "serverInfo": {"name": "odd", "version": "1"}}
        send(id=number, result={"protocolVersion": given["protocolVersion"], **about})
    elif request["method"] == "tools/list":
        send(id=number, result=listing(given.get("cursor")))
    elif request["method"] == "tools/call":
        answer(number, given["name"], given["arguments"])
    elif number is not None:
        send(id=number, result={})
