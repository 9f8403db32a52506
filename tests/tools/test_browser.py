"""Real Chromium, on a small shop."""

import re

import pytest

from tests.rig.app import outcomes, prompt_text
from tests.rig.servers import call
from tests.rig.sites import allow

AGENT = "browser_shopping"


@pytest.fixture
async def app(start, home, shop):
    allow(home, shop)
    return await start(web={"browser": True})


@pytest.fixture
def shopping(app, ollama):
    """Has the model make these calls. Gives the last reply, with the tools' `results`, and the questions on the way."""

    async def shopping(request, *script):
        ollama.say(*script)
        reply, asked = await app.chat(request, agent=AGENT), []
        while reply["pending"]:
            asked.append(reply["pending"][0])
            reply = await app.chat(asked[-1]["phrase"])
        return reply | {"results": [each["result"] for each in (await app.state())["actions"]]}, asked

    return shopping


def link(name):
    return call("follow_link", name=name)


def press(name):
    return call("press_button", name=name)


def fill(**fields):
    return [call("fill_field", field=field, text=text) for field, text in fields.items()]


@pytest.mark.system
async def test_a_form_takes_one_confirmation_and_a_purchase_two(shopping, shop):
    reply, asked = await shopping(
        f"buy 2 large wool socks on {shop.url} with name Ada and address 5 Elm Road",
        *(call("browse", url=shop.url), link("Wool socks"), *fill(Size="large", Quantity="2"), press("Add to cart")),
        *(link("Checkout"), *fill(Name="Ada", Address="5 Elm Road"), press("Place order")),
    )
    assert shop.orders == [{"items": ["Wool socks Large"] * 2, "name": "Ada", "address": "5 Elm Road"}], reply
    assert [(each["arguments"]["name"], each["required_confirmations"]) for each in asked] == [
        ("Add to cart", 1),
        ("Place order", 2),
        ("Place order", 2),
    ]
    assert "$18.00" in asked[-1]["preview"] and "5 Elm Road" in asked[-1]["preview"] and "4101" in reply["results"][-1]


@pytest.mark.system
async def test_one_yes_buys_nothing_and_the_page_stays_open_for_the_next_request(app, shopping, ollama, shop):
    await shopping(f"add a lamp on {shop.url}", call("browse", url=shop.url), link("Desk lamp"), press("Add to cart"))
    ollama.say(link("Checkout"), *fill(Name="Ada", Address="Elm Road"), press("Place order"))
    reply = await app.chat("check out with name Ada and address Elm Road", agent=AGENT)
    assert reply["pending"][0]["required_confirmations"] == 2
    await app.chat("yes")
    assert outcomes(await app.chat("yes"))[-1] == "cancelled" and shop.orders == [] and shop.cart == ["Desk lamp"]


@pytest.mark.system
async def test_the_model_reads_the_page_and_is_told_when_several_links_fit(shopping, ollama, shop):
    script = call("browse", url=shop.url), link("kettle"), link("travel mug")
    reply, asked = await shopping(f"how much is the travel mug on {shop.url}?", *script)
    assert outcomes(reply) == ["done", "failed", "done"] and "Blue kettle, Red kettle" in reply["results"][1]
    assert asked == [] and "6 hours" in prompt_text(ollama.answers[-1])


@pytest.mark.system
async def test_next_can_be_pressed_twice(shopping, shop):
    shop.extra = """<p>Step <b id=n>1</b></p><button onclick="n.textContent++">Next</button>"""
    reply, _ = await shopping(f"press Next twice on {shop.url}", call("browse", url=shop.url), *[press("Next")] * 2)
    assert outcomes(reply) == ["done"] * 3 and "Step 3" in reply["results"][-1]


@pytest.mark.system
async def test_a_clipped_page_can_be_read_whole(shopping, ollama, shop):
    lines = [f"Clause {number} is about returns and refunds." for number in range(140)]
    shop.extra = "".join(f"<p>{line}</p>" for line in lines)
    reply, _ = await shopping(f"open {shop.url}", call("browse", url=shop.url))
    assert "read_open_page" in [each["function"]["name"] for each in ollama.answers[-1]["tools"]]
    count = int(re.search(r"page 1 to (\d+)", reply["results"][0])[1])
    reply, _ = await shopping("and the rest?", *(call("read_open_page", page=page + 1) for page in range(count)))
    assert count > 1 and re.findall(r"Clause .*", "\n".join(reply["results"])) == lines


@pytest.mark.system
async def test_every_request_of_the_page_passes_the_network_guard(shopping, shop, web):
    other = web.at("tracker.test")
    shop.extra = f"""<img src="{other}/img"><iframe src="{web.url}/frame"></iframe><img src="/go?to={other}/hop">
        <a href="/go?to={other}/away">Partner</a><link rel=preconnect href="{other}">
        <script>fetch("{other}/fetch"); new WebSocket("ws://127.0.0.1:{web.port}/ws");
        navigator.sendBeacon("{other}/b");
        new Worker(URL.createObjectURL(new Blob(["fetch('{other}/worker')"])))</script>"""
    reply, _ = await shopping(f"go to {shop.url}", call("browse", url=shop.url))
    assert "tracker.test" in reply["results"][0] and "Blue kettle" in reply["results"][0]
    reply, _ = await shopping("click Partner", link("Partner"))
    assert "not an allowed site" in reply["results"][0] and web.seen == []


@pytest.mark.system
async def test_an_unlisted_site_is_asked_about_once(shopping, shop):
    url = shop.at("shop.test")
    reply, asked = await shopping(f"go to {url} and click Delivery", call("browse", url=url), link("Delivery"))
    assert [each["wider_phrase"] for each in asked] == ["always"] and "$4.95" in reply["results"][-1]


@pytest.mark.system
async def test_a_link_cannot_post_a_form_and_secret_fields_are_left_to_the_owner(app, shopping, ollama, shop):
    shop.extra = """<form id=f method=post action=/orders><input type=password aria-label=Word value=hunter2>
        <button>Go on</button></form><a href="javascript:f.submit()">Details</a>"""
    request, opening = f"have a look round {shop.url}", call("browse", url=shop.url)
    reply, asked = await shopping(request, opening, *fill(Word="x"), link("Details"))
    assert outcomes(reply)[1] == "refused" and len(outcomes(reply)) == 3 and asked == [] and shop.orders == []
    ollama.say(opening, press("Go on"))
    [question] = (await app.chat(request, agent=AGENT))["pending"]
    assert question["required_confirmations"] == 2 and "hunter2" not in str([question, ollama.chats])


async def test_while_it_is_off_it_says_how_to_turn_it_on(start, ollama, shop):
    app = await start()
    for script in ([call("browse", url=shop.url)], []):
        ollama.say(*script)
        reply = await app.chat(f"buy a mug on {shop.url}", agent=AGENT)
        assert "jarvis enable browser" in " ".join(reply["notices"]) and shop.seen == []
