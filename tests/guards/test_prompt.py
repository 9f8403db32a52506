"""Trimming a prompt to the window, and taking out what the cloud may not see."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, ToolMessage

from guards.errors import ModelError
from guards.labels import Label
from guards.models import privacy, tokens
from guards.models.calls import Listener
from guards.models.fitting import fitted, size
from guards.models.messages import Part, assistant, for_sending, human, part_of, record_of, system, with_record
from guards.models.probe import WEATHER_TOOL
from guards.models.settings import OnlineSettings
from nodes import window

texts = st.builds(lambda text, times: text * times, st.text(max_size=40), st.integers(1, 60))
label_sets = st.frozensets(st.sampled_from([*Label, "private:from-a-later-version"]), max_size=2)


@given(texts, st.integers(-5, 400))
def test_clipped_text_is_within_its_limit(text, limit):
    clipped = tokens.clip(text, limit)
    assert tokens.count(clipped) <= max(limit, 0)
    assert clipped == text or tokens.count(text) > limit


def step(name, results):
    calls = [{"name": "f", "args": {"a": text, "b": [text]}, "id": f"{name}.{n}"} for n, text in enumerate(results)]
    answers = [ToolMessage(text, tool_call_id=each["id"]) for text, each in zip(results, calls, strict=True)]
    return [
        with_record(each, part=Part.STEP.value, group=name, labels=[])
        for each in (AIMessage("", tool_calls=calls), *answers)
    ]


def turn(name, text, marks=(), results=()):
    asked = human(text, marks=marks).model_copy(update={"id": name})
    return [asked, *(step(name, results) if results else ()), assistant("ok")]


@given(
    request=texts,
    extras=st.dictionaries(st.sampled_from([Part.FACT, Part.FOLDER, Part.EXCERPT, Part.ATTACHMENT]), texts),
    turns=st.lists(st.lists(texts, max_size=2), max_size=4),
    steps=st.lists(st.lists(texts, min_size=1, max_size=3), max_size=3),
    budget=st.integers(250, 4000),
)
def test_a_fitted_prompt_fits_keeps_calls_with_results_and_says_what_it_lost(request, extras, turns, steps, budget):
    history = window.history(None, [each for n, told in enumerate(turns) for each in turn(f"t{n}", "hi", (), told)])
    prompt = [
        system("persona"),
        system("profile", Part.BACKGROUND),
        *history,
        *(human(text, part) for part, text in extras.items()),
        human(request, Part.REQUEST),
        *(each for n, results in enumerate(steps) for each in step(f"s{n}", results)),
    ]
    kept, left_out = fitted(prompt, [WEATHER_TOOL], budget)
    assert size(*kept) + tokens.of_json(json.dumps([WEATHER_TOOL], separators=(",", ":"))) <= budget
    assert kept[0] == prompt[0] and Part.REQUEST in map(part_of, kept)
    asked = [call["id"] for each in kept if each.type == "ai" for call in each.tool_calls]
    assert asked == [each.tool_call_id for each in kept if each.type == "tool"]
    remaining = [each for each in kept if part_of(each) is Part.HISTORY]
    assert remaining == history[len(history) - len(remaining) :] and (not remaining or remaining[0].type == "human")
    assert bool(left_out) == (kept != prompt)


def test_the_latest_results_share_a_small_window():
    prompt = [human("compare them", Part.REQUEST), *step("old", ["older " * 900]), *step("new", ["x"] * 3)]
    prompt[-3:] = [each.model_copy(update={"content": "word " * 900}) for each in prompt[-3:]]
    kept, _ = fitted(prompt, [], 1500)
    assert min(size(each) for each in kept if each.type == "tool" and record_of(each)["group"] == "new") > 250


def test_a_persona_that_fills_the_window_is_an_error_with_a_remedy():
    with pytest.raises(ModelError, match="Shorten JARVIS_CORE"):
        fitted([system("word " * 3000), human("hello", Part.REQUEST)], [], 2000)


@given(st.lists(label_sets, max_size=6), label_sets, label_sets, label_sets, st.booleans())
def test_nothing_private_is_left_in_a_cloud_prompt(history, profile, request, result, share_memory):
    def secret(labels):
        return any(label.startswith("private") and not (share_memory and label == Label.MEMORY) for label in labels)

    def text(labels):
        return "SECRET" if secret(labels) else "public"

    earlier = [each for n, labels in enumerate(history) for each in turn(f"t{n}", text(labels), labels, [text(labels)])]
    prompt = [
        system(text(profile), Part.BACKGROUND, profile),
        *window.history(None, earlier),
        human("SECRET", Part.FOLDER),
        human("SECRET", Part.EXCERPT),
        human(text(request), Part.REQUEST, request),
        *(with_record(each, labels=list(result)) for each in step("now", [text(result)])),
    ]
    settings = OnlineSettings(share_memory=share_memory)
    if secret(request) or secret(result):
        with pytest.raises(ModelError, match="stays on this machine"):
            privacy.for_cloud(settings, "gemini", prompt, Listener())
    else:
        sent = privacy.for_cloud(settings, "gemini", prompt, Listener())
        assert "SECRET" not in str(for_sending(sent))
        assert list(map(part_of, sent)).count(Part.HISTORY) == 4 * sum(not secret(labels) for labels in history)
