"""The exchanges that show a weak model how to answer. They are model-written, about a folder that doesn't exist."""

from persona import prompts
from persona.structured import (
    ASK_INTENT,
    CHANGE,
    CHAT,
    KNOWLEDGE,
    MAY_FIT,
    MORE_TOOLS,
    NO_CHANGE,
    NOTHING,
    OTHER,
    QUESTION,
    REMINDER,
    RESULT,
    SAID,
    Call,
    intent,
    step,
)

Exchange = tuple[str, str]
GEAR, GIGS, SONGS, JOBS = "band/gear.txt", "band/gigs.csv", "band/set list.md", "jobs.md"
TAKES = ["new/take2.wav", "new/take3.wav"]
FILES = {
    GEAR: "amp: lent to Noor\nstrings: 4 sets",
    GIGS: "Table t, of 9 rows.\ntown: 'Leeds', 'York'\nfee: 80, 120, …",
    SONGS: "# Set 1\n- Ember\n\n# Set 2\n- Tide",
    JOBS: "- [ ] print posters\n- [ ] book hall",
}
HALL = "hall__slots(day, room=null): List the hall's free hours."
VAN = "van__book(town, day, insured=null): Book a van.\n  town: With its country, as 'Ghent, Belgium'."
FOLDER = "\n".join(["The owner's files:", *sorted([*FILES, *TAKES, "band/demos/one.wav", "buy.txt"])])


def _asked(
    request: str, wants: str, kind: str, *files: str, found: str = "", action: str = OTHER, **more: str
) -> Exchange:
    asked = f"{MAY_FIT.format(names=found)}\n\n" * bool(found) + ASK_INTENT.format(request=request)
    return asked, intent(wants, kind, files, action.split(", "), **more)


def _answered(request: str, wants: str, kind: str, files: list[str], answer: str, **more: str) -> list[Exchange]:
    shown = [prompts.excerpt(name, FILES[name], whole=True) for name in files if name in FILES]
    said = "\n\n".join([*shown, SAID.format(request=request)])
    return [_asked(request, wants, kind, *files, **more), (said, answer)]


def _with_tools(request: str, answer: str, tools: str = HALL) -> Exchange:
    return f"{MORE_TOOLS}\n{tools}\n\n{SAID.format(request=request)}", answer


def _call(tool: str, **arguments: str | list[str] | None) -> Call:
    return tool, arguments


_EXCHANGES = [
    _asked(
        "we'll want a new tuner too", "add a tuner to the things to buy", CHANGE, "buy.txt", found=GEAR, action="add"
    ),
    _asked("scrap the set list. hm, no, keep it", "nothing, they took it back", NOTHING, found=SONGS),
    *_answered(
        "qui a mon ampli ?",
        "know who has the amp",
        QUESTION,
        [GEAR],
        step("Ton ampli est prêté à Noor."),
    ),
    _asked("Noor says we ought to get rid of the old demos", "nothing, it is Noor's wish", NOTHING, found=GEAR),
    *_answered(
        "Piet has the amp now",
        "correct who has the amp",
        CHANGE,
        [GEAR],
        step(calls=[_call("edit_file", path=GEAR, old="amp: lent to Noor", new="amp: lent to Piet")]),
        found=f"{GEAR}, {SONGS}",
        action="edit",
    ),
    _asked("oh and put that it's till June", "add 'till June' to the amp's line", CHANGE, GEAR, action="edit"),
    _asked("will it rain in York tonight", "know the weather", QUESTION, source="web"),
    *_answered(
        "what did we make in Leeds?",
        "know the earnings in Leeds",
        QUESTION,
        [GIGS],
        step(calls=[_call("query_table", path=GIGS, query="SELECT sum(fee) FROM t WHERE town='Leeds'")]),
        found=GIGS,
    ),
    (RESULT.format(tool="query_table", result="sum(fee)\n175"), step("You made 175 in Leeds.")),
    _asked("and split three ways?", "know a third of the 175", QUESTION, source=CHAT),
    *_answered(
        "give me a shout on Saturday at 4 to load the van",
        "a reminder on Saturday at 4",
        REMINDER,
        [],
        step(calls=[_call("set_reminder", text="load the van", day="Saturday", time="4")]),
        when="on Saturday at 4",
    ),
    *_answered(
        "the new takes belong with the demos",
        "move the new takes to the demos",
        CHANGE,
        TAKES,
        step(calls=[_call("move_file", source=TAKES, destination="band/demos/")]),
        action="move",
    ),
    _asked("one of these days we should rename those tracks", "nothing yet, it is for later", NOTHING),
    *_answered(
        "unless we've got spare strings, make it a job to buy some",
        "add a job if there are no strings",
        CHANGE,
        [GEAR, JOBS],
        step("You have 4 sets, so I added nothing.", field=NO_CHANGE, note="'strings: 4 sets', so there are spares."),
        action="add",
        condition="there are no spare strings",
    ),
    *_answered(
        "if the amp's still out I need to chase it, note that",
        "add a job if the amp is lent",
        CHANGE,
        [GEAR, JOBS],
        step(
            note="'amp: lent to Noor', so it is still out.",
            calls=[_call("append_file", path=JOBS, content="- [ ] chase the amp")],
        ),
        action="add",
        found=GEAR,
        condition="the amp is still lent out",
    ),
    _asked("mail Piet that I'm late", "send Piet a mail", CHANGE, action="send mail"),
    _asked("is the hall free on Friday?", "know if the hall is free", QUESTION, source="app"),
    _with_tools("is the hall free on Friday?", step(calls=[_call("hall__slots", day="Friday", room=None)])),
    (RESULT.format(tool="hall__slots", result="Friday: 18:00 free"), step("Yes, it is free at 18:00 on Friday.")),
    _asked("when's our next rehearsal", "know the next rehearsal's date", QUESTION, source="calendar"),
    *_answered(
        "Tide is out, and we'll play Halo in the first half",
        "remove Tide, and add Halo to set 1",
        CHANGE,
        [SONGS],
        step(
            calls=[
                _call("edit_file", path=SONGS, old="- Tide", new=""),
                _call("append_file", path=SONGS, content="- Halo", under="# Set 1"),
            ],
        ),
        found=SONGS,
        action="remove line, add",
    ),
    _asked("who wrote Bolero?", "know who wrote Bolero", QUESTION, source=KNOWLEDGE),
    _asked("what a night that was", "nothing, it is small talk", NOTHING),
]
EXAMPLES = [(f"{FOLDER}\n\n{_EXCHANGES[0][0]}", _EXCHANGES[0][1]), *_EXCHANGES[1:]]
# For an agent that is asked no intent, since none of its tools only changes things.
TOOL_EXAMPLES = [
    _with_tools(
        "get us a van in Leeds for Monday",
        step(
            wants="a van",
            note="van__book books one, and they gave the town and the day.",
            calls=[_call("van__book", town="Leeds, England", day="Monday", insured=None)],
        ),
        VAN,
    ),
    _with_tools(
        "how much does the hall cost?",
        step("I can see its free hours, but not its price.", wants="a price", note="hall__slots gives only hours."),
    ),
    _with_tools(
        "we need a van",
        step(
            "In which town, and on which day?",
            wants="a van",
            note="van__book requires a town and a day, and they gave neither.",
        ),
        VAN,
    ),
    _with_tools(
        "anything free on Friday?",
        step(
            wants="free hours",
            note="hall__slots lists them, and they gave the day.",
            calls=[_call("hall__slots", day="Friday", room=None)],
        ),
    ),
    (RESULT.format(tool="hall__slots", result="Friday: 18:00 free"), step("Yes, it is free at 18:00 on Friday.")),
    _with_tools(
        "how far is Leeds from York?",
        step("About 40 km.", wants="a distance", note="van__book only books vans."),
        VAN,
    ),
]
