"""`jarvis routines` and `jarvis approve`."""

import sys
from typing import Annotated

import typer

from guards.errors import BadInput
from studio.cli.output import AsJson, print_json, remark, say
from studio.cli.reply import exit_code, mode_override, show_text
from studio.config.home import Home
from studio.daemon.client import Client


def routines(
    cancel: Annotated[int | None, typer.Option(metavar="NUMBER", help="Cancel that one.")] = None,
    pause: Annotated[int | None, typer.Option(metavar="NUMBER", min=0, max=10**8, help="Pause that one.")] = None,
    resume: Annotated[int | None, typer.Option(metavar="NUMBER", min=0, max=10**8, help="Resume that one.")] = None,
    run: Annotated[int | None, typer.Option(metavar="NUMBER", min=0, max=10**8, help="Run that one now.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the routines. To add one: jarvis ask "add routine every weekday at 8: summarize my unread mail"."""
    from studio.cli import views

    client = Client(Home.locate())
    if cancel is not None:
        client.call("DELETE", f"/routines/{cancel}")
        remark(f"Routine {cancel} is cancelled.")
    for action, number in {"pause": pause, "resume": resume, "run": run}.items():
        if number is not None:
            reply = client.post("/chat", message=f"{action} routine {number}")
            if exit_code(reply):
                raise BadInput(reply["response"])
            remark(reply["response"])
    listing = client.get("/routines")
    if as_json:
        return print_json(listing)
    rows = [
        (
            str(each["id"]),
            each["schedule"],
            "paused" if each["paused"] else each["due"][:16].replace("T", " "),
            each["request"],
        )
        for each in listing["routines"]
    ]
    return views.table(rows, "number", "when", "next", "request") if rows else say("There are no routines.")


def approve(as_json: AsJson = False) -> None:
    """Answer what is waiting for you, such as a routine's question."""
    client = Client(Home.locate())
    if as_json:
        return print_json(client.get("/security/pending"))
    return review_questions(client)


def review_questions(client: Client) -> None:
    from guards import phrases

    passed, mode = set[str](), mode_override(client)

    def waiting() -> list[dict[str, str]]:
        pending = client.get("/security/pending")["pending"]
        return [each for each in pending if each["confirmation_key"] not in passed]

    if not waiting():
        say("Nothing is waiting for you.")
    while questions := waiting():
        question = questions[0]
        passed.add(key := question["confirmation_key"])
        show_text(
            f'{question["preview"]}\n\nSay "{question["phrase"]}" to go ahead, or "no". Enter leaves it for later.'
        )
        if not sys.stdin.isatty():
            remark(f'To confirm: jarvis ask --thread {question["thread_id"]} "{question["phrase"]}"')
        elif answer := typer.prompt("›", default="", show_default=False, prompt_suffix=" ", err=True).strip():
            # By its key, so that it is this question that is answered, whatever else has happened meanwhile.
            if phrases.confirms(answer, int(question["received_confirmations"])):
                wider = phrases.plain_words(answer) in phrases.WIDER.get(question["wider_phrase"], ())
                reply = client.post("/security/confirm", confirmation_key=key, wider=wider, mode_override=mode)
            else:
                reply = client.post("/security/cancel", confirmation_key=key, mode_override=mode)
            if not reply["pending"]:
                show_text(reply["response"])
