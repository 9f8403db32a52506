"""`jarvis enable`, `jarvis disable` and `jarvis secret`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from guards import keys
from guards.errors import BadInput, JarvisError
from guards.files import expanded
from studio import daemon, extras
from studio.cli.output import remark, say
from studio.home import Home

PROVIDERS = {
    **dict.fromkeys(("gmail.com", "googlemail.com"), ("imap.gmail.com", "smtp.gmail.com")),
    **dict.fromkeys(("icloud.com", "me.com", "mac.com"), ("imap.mail.me.com", "smtp.mail.me.com:587")),
}


class Service(StrEnum):
    WEB = "web"
    BROWSER = "browser"
    MAIL = "mail"
    CALENDAR = "calendar"


def enable() -> typer.Typer:
    group = typer.Typer(
        rich_markup_mode=None, no_args_is_help=True, help="Turn on the web, a browser, mail or a calendar."
    )
    for command in (web, browser, mail, calendar):
        group.command()(command)
    return group


def web(
    searxng: Annotated[str, typer.Option(metavar="ADDRESS", help="Search with your own SearXNG.")] = "",
    brave: Annotated[bool, typer.Option("--brave", help="Search with Brave, which needs a key.")] = False,
) -> None:
    """Let agents search, and ask you about sites that the policy doesn't list."""
    if searxng and brave:
        raise BadInput("Choose one of --searxng and --brave.")
    service = "searxng" if searxng else "brave" if brave else "ddgs"
    _change("web", enabled=True, search=service, **({"searxng_url": searxng} if searxng else {}))
    say(f"The web is on. Searches go to {searxng or ('Brave' if brave else 'public search engines, through ddgs')}.")
    if brave:
        _ask_for("BRAVE_API_KEY", "Your Brave Search API key")


def browser() -> None:
    """Let agents work websites in Chromium, with a profile of their own."""
    from studio.settings import load_settings
    from tools.browser.session import find_chromium

    program = find_chromium(load_settings(Home.locate()).web.chromium)
    extras.require("browser")
    _change("web", browser=True)
    say(f"The browser is on, with {program}. Submitting a form takes one confirmation, and a purchase two.")


def mail(
    address: str,
    imap: Annotated[str, typer.Option(metavar="imaps://HOST", help="Known for Gmail and iCloud.")] = "",
    smtp: Annotated[str, typer.Option(metavar="smtps://HOST", help="Known for Gmail and iCloud.")] = "",
) -> None:
    """Let agents read your mail, and send what you have approved."""
    known = PROVIDERS.get(address.lower().rpartition("@")[2])
    if not (known or (imap and smtp)):
        raise BadInput("Give your provider's servers, as in --imap imap.example.com --smtp smtp.example.com.")
    usual_imap, usual_smtp = known or (imap, smtp)
    servers = {"imap": _with_scheme("imap", imap or usual_imap), "smtp": _with_scheme("smtp", smtp or usual_smtp)}
    _change("mail", address=address, **servers)
    say(f"Mail is on for {address}. You see each message before it is sent.")
    _ask_for("JARVIS_MAIL_PASSWORD", "Its password (for Gmail and iCloud, an app password)")


def calendar(source: Annotated[str, typer.Argument(metavar="FILE_OR_ADDRESS")]) -> None:
    """Let agents read an ICS calendar."""
    from studio.settings import load_settings

    if "://" not in source and not keys.REFERENCE.fullmatch(source):
        source = str(expanded(source).resolve())
        if not Path(source).is_file():
            raise BadInput(f"{source} is not a file. Give an .ics file, or a calendar's address.")
    _change("mail", calendars=list(dict.fromkeys([*load_settings(Home.locate()).mail.calendars, source])))
    say('That calendar can now be read. Try: jarvis ask "what is on my calendar this week?"')


def disable(service: Service) -> None:
    """Turn off the web, the browser, mail or the calendars."""
    changes: dict[Service, tuple[str, dict[str, Any]]] = {
        Service.WEB: ("web", {"enabled": False}),
        Service.BROWSER: ("web", {"browser": False}),
        Service.MAIL: ("mail", {"address": ""}),
        Service.CALENDAR: ("mail", {"calendars": []}),
    }
    section, values = changes[service]
    _change(section, **values)
    say(f"{service.title()} is off.")


def secret(name: str, remove: Annotated[bool, typer.Option("--remove", help="Take it out again.")] = False) -> None:
    """Keep a password or a key in the system's keyring. It is read from the keyboard, or from a pipe."""
    if remove:
        keys.keep(name, None)
        return say(f"{name} is removed.")
    value = typer.prompt(name, hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline(10_000)
    if not value.strip():
        raise BadInput("The secret is empty. Type it, or pipe it in.")
    keys.keep(name, value.strip())
    return say(f"{name} is in the keyring.")


def _ask_for(name: str, what: str) -> None:
    if keys.is_set(name):
        return None
    if not sys.stdin.isatty():
        return remark(f"It needs a secret too: run `jarvis secret {name}`, or set {name} in the environment.")
    try:
        keys.keep(name, typer.prompt(what, hide_input=True, err=True).strip())
    except JarvisError as error:
        remark(str(error))


def _with_scheme(protocol: str, host: str) -> str:
    starts_plain = host.endswith((":143", ":587", ":25"))
    return host if "://" in host else f"{protocol}{'' if starts_plain else 's'}://{host}"


def _change(section: str, **values: Any) -> None:
    from studio.config_file import change_settings

    change_settings(home := Home.locate(), {(section, name): value for name, value in values.items()})
    daemon.stop(home)  # The next command starts it with these settings.
