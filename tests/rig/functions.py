"""An MCP server that lists the given tools and does nothing when one is called: `functions.py LISTINGS_JSON`."""

import json
import sys

RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "functions", "version": "1"},
    },
    "tools/list": {"tools": json.loads(sys.argv[1])},
    "tools/call": {"content": [{"type": "text", "text": "This server only lists its tools."}], "isError": True},
}

for request in map(json.loads, sys.stdin):
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": RESULTS.get(request["method"], {})}))
        sys.stdout.flush()
