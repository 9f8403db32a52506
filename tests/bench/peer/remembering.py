"""mem0, in an environment of its own. Reads a job as JSON, and prints what it recalls for each question."""

import json
import sys

from mem0 import Memory

USER = "owner"


def open_memory(job):
    served = {"ollama_base_url": job["url"]}
    store = {"path": "vectors", "embedding_model_dims": job["dimensions"]}
    memory = Memory.from_config(
        {
            "llm": {"provider": "ollama", "config": {"model": job["model"], **served}},
            "embedder": {"provider": "ollama", "config": {"model": job["embedder"], **served}},
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": "history.db",
        }
    )
    chat = memory.llm.client.chat
    # It has no setting for these, and its prompt would not fit Ollama's usual window.
    more = {"num_ctx": job["context"], "repeat_penalty": 1}
    memory.llm.client.chat = lambda options, **request: chat(options=options | more, **request)
    return memory


def main(job):
    memory = open_memory(job)
    for sitting in job["sittings"]:
        messages = [{"role": "user", "content": f"{turn['speaker']}: {turn['text']}"} for turn in sitting]
        memory.add(messages, user_id=USER, metadata={"day": sitting[0]["time"][:10]})
    for question in job["questions"]:
        hits = memory.search(question, filters={"user_id": USER}, top_k=job["recalled"])["results"]
        print(json.dumps([f"{hit['metadata']['day']}, {hit['memory']}" for hit in hits]))


if __name__ == "__main__":
    main(json.load(sys.stdin))
