from studio.config.settings import load_settings


def ending(ollama):
    return ollama.answers[-1]["messages"][-1]["content"].partition("]")[0].rpartition("UTC.")[2].strip()


async def test_wit_drops_for_a_while_at_the_end_of_the_prompt_with_no_extra_call(app, ollama):
    again = "tell me a joke"
    said = (again, "THAT IS WRONG AGAIN", "tell me another", "one more", again, again)
    moods = [((await app.chat(each, agent="receptionist"))["mood"], ending(ollama)) for each in said]
    assert [mood for mood, _ in moods] == [[], *[["frustrated"]] * 3, [], ["frustrated"]]
    assert ["No jokes" in words for _, words in moods] == [bool(mood) for mood, _ in moods]
    assert len(ollama.answers) == len(said) and len({chat["messages"][0]["content"] for chat in ollama.chats}) == 1


async def test_be_briefer_sticks_across_conversations_and_restarts(app, start, home, ollama):
    assert (await app.chat("Be briefer, please."))["model_used"] == "none"
    app = await start(persona=load_settings(home).persona.model_dump())
    assert (await app.chat("tell me a joke", "other"))["mood"] == ["brief"] and "few words" in ending(ollama)
    await app.chat("Be more detailed.")
    assert (await app.chat("another joke", "other"))["mood"] == []


async def test_the_hour_counts_and_it_can_be_turned_off(app, start, clock, ollama):
    clock.advance(hours=16)
    assert (await app.chat("tell me a joke"))["mood"] == ["late"]
    app = await start(persona={"adaptive_tone": False})
    assert (await app.chat("TELL ME A JOKE"))["mood"] == [] and ending(ollama) == ""
