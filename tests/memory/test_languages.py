"""Search, recall and forgetting, by words alone, in several scripts."""

import pytest

from guards.models.machine import GB
from memory.indexes.languages import MULTILINGUAL, is_locale_english
from studio.doctor.running import examine_running
from studio.setup.proposal import from_library
from tests.rig.app import prompt_text
from tests.rig.memory import distil, files_with, forget, found, known, tell
from tests.rig.reader import finding
from tests.rig.servers import EMBEDDER


@pytest.mark.parametrize(
    ("fact", "word", "other"),
    [
        ("Vivo en Málaga", "malaga", "Tengo un perro"),
        ("मुझे मूंगफली से एलर्जी है", "मूंगफली", "मैं पुणे में रहता हूँ"),
        ("我对花生过敏", "花生", "我住在北京"),
        ("我有一只猫", "猫", "我住在北京"),
        ("私はギターを弾きます", "ギター", "私は大阪に住んでいます"),
    ],
)
async def test_a_word_finds_its_fact_and_its_turn_and_erases_them(app, ollama, home, fact, word, other):
    ollama.uninstall(EMBEDDER)
    await tell(app, fact, other)
    await distil(app)
    assert await found(app, word) == [fact] and fact in (await found(app, word, kind="turns"))[0]
    await app.chat(f"{word}?", "asking")
    assert fact in prompt_text(ollama.answers[-1])
    await forget(app, f"that {word}")
    assert await known(app, closed=True) == [other] and files_with(home, fact) == []


async def test_a_fact_that_the_model_put_into_english_is_found_by_the_owners_word(app, ollama, home):
    await app.chat(said := "推荐点零食吧，我对花生过敏。")
    ollama.reader.readings[said] = [finding("我对花生过敏", "owner|allergic to|peanuts", fact="I can't eat peanuts")]
    await distil(app)
    assert await found(app, "花生") == ["I can't eat peanuts"]
    await forget(app, "that 花生")
    assert files_with(home, "花生") == [] == files_with(home, "peanuts")


@pytest.mark.parametrize(
    ("locale", "embedder"), [("hi_IN.UTF-8", MULTILINGUAL), ("en_IN", EMBEDDER), ("C.UTF-8", EMBEDDER)]
)
def test_set_up_proposes_an_embedder_for_the_locale(locale, embedder):
    assert from_library(32 * GB, {}, in_english=is_locale_english({"LANG": locale}))["embedding"] == embedder


@pytest.mark.system
async def test_the_doctor_offers_one_to_an_owner_who_writes_in_another_language(app):
    for number in range(5):
        await app.chat(f"你好 {number}")
    [finding] = (each for each in await examine_running(app.jarvis) if each.part == "Memory")
    assert finding.verdict == "warning" and MULTILINGUAL in str(finding)
