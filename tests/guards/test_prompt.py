import pytest
from guards.models.prompt import Exchange, Passage, Prompt
from hypothesis import given
from hypothesis import strategies as st

from guards.errors import ModelError
from guards.labels import Label
from guards.models import privacy, tokens
from guards.models.calls import Transcriber
from guards.models.settings import OnlineSettings

texts = st.builds(lambda text, times: text * times, st.text(max_size=40), st.integers(1, 60))
label_sets = st.frozensets(st.sampled_from([*Label, "private:from-a-later-version"]), max_size=2)


@given(texts, st.integers(-5, 400))
def test_clipped_text_is_within_its_limit(text, limit):
    clipped = tokens.clip(text, limit)
    assert tokens.count(clipped) <= max(limit, 0)
    assert clipped == text or tokens.count(text) > limit


@given(texts, texts, st.lists(texts, max_size=5), st.integers(200, 2000))
def test_a_fitted_prompt_is_within_budget_and_says_when_it_lost_something(request, attached, history, budget):
    earlier = tuple(Exchange(text, "ok") for text in history)
    prompt = Prompt("persona", (Passage("profile"),), earlier, "brief", Passage(attached), Passage(request))
    fitted, left_out = prompt.fitted(budget)
    assert sum(tokens.count(message["content"]) for message in fitted.messages()) <= budget
    assert fitted.persona == "persona"
    assert fitted.history == earlier[len(earlier) - len(fitted.history) :]
    assert bool(left_out) == (fitted != prompt)


def test_a_persona_that_fills_the_window_is_an_error_with_a_remedy():
    with pytest.raises(ModelError, match="Shorten JARVIS_CORE"):
        Prompt("word " * 3000, request=Passage("hello")).fitted(2000)


@given(st.lists(label_sets, max_size=6), label_sets, label_sets, st.booleans())
def test_nothing_private_is_left_in_a_cloud_prompt(history, profile, request, share_memory):
    def secret(labels):
        return any(label.startswith("private") and not (share_memory and label == Label.MEMORY) for label in labels)

    def text(labels):
        return "SECRET" if secret(labels) else "public"

    earlier = tuple(Exchange(text(labels), "reply", labels) for labels in history)
    prompt = Prompt("persona", (Passage(text(profile), profile),), earlier, request=Passage(text(request), request))
    settings = OnlineSettings(share_memory=share_memory)
    if secret(request):
        with pytest.raises(ModelError, match="stays on this machine"):
            privacy.for_cloud(prompt, settings, Transcriber())
    else:
        sent = privacy.for_cloud(prompt, settings, Transcriber())
        assert "SECRET" not in str(sent.messages())
        assert len(sent.history) == sum(not secret(labels) for labels in history)
