"""What the schemas that a weak model was given allow."""


def steps_asked(ollama):
    return [chat for chat in ollama.chats if chat.get("format") and "'kind': {" not in str(chat["format"])]


def _branches(chat):
    return [each["properties"] for each in chat["format"].get("anyOf", [chat["format"]])]


def tools_offered(chat):
    """Each tool's arguments, by its name."""
    calls = [
        each["properties"]
        for branch in _branches(chat)
        if "calls" in branch
        for each in branch["calls"]["items"]["anyOf"]
    ]
    return {each["name"]["const"]: each["arguments"]["properties"] for each in calls}


def arguments_offered(chat, tool):
    return tools_offered(chat).get(tool)


def must_call(chat):
    return all("calls" in each for each in _branches(chat))
