"""The exchanges that show a weak model how to answer. They are model-written, about a folder that doesn't exist."""

from persona import prompts
from persona.structured import (
    ASK_INTENT,
    CHANGE,
    MAY_FIT,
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


def _call(tool: str, **arguments: str | list[str]) -> Call:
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
        step("It is lent to Noor.", "C'est Noor qui l'a."),
    ),
    _asked("Noor says we ought to get rid of the old demos", "nothing, it is Noor's wish", NOTHING, found=GEAR),
    *_answered(
        "Piet has the amp now",
        "correct who has the amp",
        CHANGE,
        [GEAR],
        step(
            "Rewrite its line.",
            calls=[_call("edit_file", path=GEAR, old="amp: lent to Noor", new="amp: lent to Piet")],
        ),
        found=f"{GEAR}, {SONGS}",
        action="edit",
    ),
    _asked("will it rain in York tonight", "know the weather", QUESTION),
    *_answered(
        "what did we make in Leeds?",
        "know the earnings in Leeds",
        QUESTION,
        [GIGS],
        step("", calls=[_call("query_table", path=GIGS, query="SELECT sum(fee) FROM t WHERE town='Leeds'")]),
        found=GIGS,
    ),
    (RESULT.format(tool="query_table", result="sum(fee)\n175"), step("The sum is 175.", "175 in all.")),
    *_answered(
        "give me a shout on Saturday at 4 to load the van",
        "a reminder on Saturday at 4",
        REMINDER,
        [],
        step("Set it.", calls=[_call("set_reminder", text="load the van", day="saturday", time="4")]),
        when="on Saturday at 4",
    ),
    *_answered(
        "the new takes belong with the demos",
        "move the new takes to the demos",
        CHANGE,
        TAKES,
        step("Move both.", calls=[_call("move_file", source=TAKES, destination="band/demos/")]),
        action="move",
    ),
    _asked("one of these days we should rename those tracks", "nothing yet, it is for later", NOTHING),
    *_answered(
        "unless we've got spare strings, make it a job to buy some",
        "add a job if there are no strings",
        CHANGE,
        [GEAR, JOBS],
        step(
            "'strings: 4 sets', so there are spares.",
            "You have 4 sets, so I added nothing.",
            field=NO_CHANGE,
            needed=False,
        ),
        action="add",
        condition="there are no spare strings",
    ),
    *_answered(
        "if the amp's still out I need to chase it, note that",
        "add a job if the amp is lent",
        CHANGE,
        [GEAR, JOBS],
        step(
            "'amp: lent to Noor', so it is still out.",
            needed=True,
            calls=[_call("append_file", path=JOBS, content="- [ ] chase the amp")],
        ),
        action="add",
        found=GEAR,
        condition="the amp is still lent out",
    ),
    _asked("mail Piet that I'm late", "send Piet a mail", CHANGE),
    *_answered(
        "Tide is out, and we'll play Halo in the first half",
        "remove Tide, and add Halo to set 1",
        CHANGE,
        [SONGS],
        step(
            "Remove a line, and add one.",
            calls=[
                _call("edit_file", path=SONGS, old="- Tide", new=""),
                _call("append_file", path=SONGS, content="- Halo", under="# Set 1"),
            ],
        ),
        found=SONGS,
        action="remove line, add",
    ),
    _asked("what a night that was", "nothing, it is small talk", NOTHING),
]
EXAMPLES = [(f"{FOLDER}\n\n{_EXCHANGES[0][0]}", _EXCHANGES[0][1]), *_EXCHANGES[1:]]
