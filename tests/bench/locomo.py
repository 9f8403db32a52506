"""Recall@5 over the turns of LoCoMo, through POST /memory/import and /memory/query, with MiniLM.

python -m tests.bench.locomo DATA_FOLDER
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from tests.rig import real

TUNED_ON = {"0", "1"}
CATEGORIES = {1: "several turns", 2: "time", 3: "inference", 4: "one turn"}


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def recall(http, question):
    body = {"query": question["question"], "top_k": 5, "kind": "turns"}
    found = {hit["id"] for hit in http.post("/memory/query", json=body).raise_for_status().json()["hits"]}
    return fmean(turn in found for turn in set(question["evidence"]))


def measure(data_folder, name):
    """Each conversation has a data folder of its own."""
    with tempfile.TemporaryDirectory() as folder:
        shell, _ = real.set_up(Path(folder))
        with shell:
            shell.json("status")
            with shell.http() as http:
                turns = read_rows(data_folder / f"{name}-turns.jsonl")
                http.post("/memory/import", json={"turns": turns}).raise_for_status()
                questions = read_rows(data_folder / f"{name}-questions.jsonl")
                return [(name, question["category"], recall(http, question)) for question in questions]


def report(label, scores):
    if scores:
        print(f"{label:<18}{fmean(scores):.3f} over {len(scores)} questions")


def main(data_folder):
    if (data_folder / "locomo").is_dir():
        data_folder /= "locomo"
    names = sorted(path.name.removesuffix("-turns.jsonl") for path in data_folder.glob("*-turns.jsonl"))
    results = [result for name in names for result in measure(data_folder, name)]
    for wanted in names:
        report(f"conversation {wanted}", [score for name, _, score in results if name == wanted])
    for wanted, label in CATEGORIES.items():
        report(label, [score for _, category, score in results if category == wanted])
    report("tuned on", [score for name, _, score in results if name in TUNED_ON])
    report("held out", [score for name, _, score in results if name not in TUNED_ON])
    print(json.dumps({"benchmark": "locomo", "score": round(fmean(score for _, _, score in results), 3)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
