"""One peer in its own environment, working in the current folder: `agents.py JOB_JSON`. It prints events as JSON."""

import json
import sys
from datetime import datetime
from types import SimpleNamespace

import file_tools

job = SimpleNamespace(**json.loads(sys.argv[1]))
OPTIONS = {"num_ctx": job.context, "num_predict": job.reply_tokens}
BRIEF = (
    "You are the user's personal assistant. The user's files are in the folder /, which your tools work on. "
    f"Today is {datetime.now().astimezone():%A %d %B %Y}."
)


def deepagents():
    from deepagents import create_deep_agent
    from deepagents.backends import FilesystemBackend
    from langchain.agents.middleware import ModelCallLimitMiddleware
    from langchain_ollama import ChatOllama
    from langgraph.checkpoint.memory import InMemorySaver

    agent = create_deep_agent(
        ChatOllama(model=job.model, base_url=job.url, reasoning=False, **OPTIONS),
        file_tools.BEYOND_DEEPAGENTS,
        system_prompt=BRIEF,
        backend=FilesystemBackend(root_dir=file_tools.ROOT, virtual_mode=True),
        middleware=[ModelCallLimitMiddleware(run_limit=job.steps)],
        checkpointer=InMemorySaver(),
    )
    config = {"configurable": {"thread_id": "task"}}
    return lambda message: agent.invoke({"messages": [("user", message)]}, config)["messages"][-1].text


def smolagents():
    import ollama
    from smolagents import ChatMessage, LogLevel, Model, ToolCallingAgent, tool

    class OllamaModel(Model):
        """Ollama's own API, since its OpenAI-compatible one can't set the context window."""

        def generate(self, messages, stop_sequences=None, response_format=None, tools_to_call_from=None, **_):
            request = self._prepare_completion_kwargs(messages, tools_to_call_from=tools_to_call_from)
            chunks = ollama.Client(job.url).chat(
                job.model, request["messages"], tools=request.get("tools"), options=OPTIONS, think=False, stream=True
            )
            parts = [chunk.message for chunk in chunks]
            text = "".join(part.content or "" for part in parts)
            for stop in stop_sequences or ():  # As an option, they would replace the model's own.
                text = text.partition(stop)[0]
            functions = [call.function.model_dump() for part in parts for call in part.tool_calls or ()]
            calls = [{"id": str(at), "type": "function", "function": each} for at, each in enumerate(functions)]
            return ChatMessage.from_dict({"role": "assistant", "content": text, "tool_calls": calls or None})

    model = OllamaModel(model_id=job.model, flatten_messages_as_text=True)
    tools = list(map(tool, file_tools.ALL))
    agent = ToolCallingAgent(tools, model, instructions=BRIEF, max_steps=job.steps, verbosity_level=LogLevel.OFF)
    return lambda message: str(agent.run(message, reset=False))


def emit(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


answer = {"deepagents": deepagents, "smolagents": smolagents}[job.peer]()
emit("ready")
for line in sys.stdin:
    try:
        emit("reply", text=answer(json.loads(line)), error="")
    except Exception as error:  # A peer's crash fails its task, and not the run.
        emit("reply", text="", error=repr(error)[:300])
