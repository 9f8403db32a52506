"""`jarvis enable`, `jarvis disable` and `jarvis secret`."""

import os
import sys
import webbrowser
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any

import typer

from guards import keys
from guards.errors import BadInput, JarvisError
from studio.cli.output import Yes, accepts_downloads, remark, say
from studio.config import extras
from studio.config.home import Home
from studio.daemon import control
from studio.setup.accounts import OFF, Accounts, NotWorking
from tools.mail.providers import BY_NAME

PROVIDERS = ", ".join(BY_NAME)


class Service(StrEnum):
    WEB = "web"
    BROWSER = "browser"
    MAIL = "mail"
    CALENDAR = "calendar"
    CAMERA = "camera"
    VISION = "vision"
    UPDATES = "updates"


OFF_NOW = {
    Service.CAMERA: "I will ask before each still, and send none to the cloud.",
    Service.UPDATES: "I no longer look for updates.",
}


def enable() -> typer.Typer:
    group = typer.Typer(
        rich_markup_mode=None,
        no_args_is_help=True,
        help="Turn on the web, mail, a calendar, the camera and more.",
    )
    for command in (web, browser, mail, calendar, camera, vision, updates):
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
    from studio.config.settings import load_settings
    from tools.browser.session import find_chromium

    program = find_chromium(load_settings(Home.locate()).web.chromium)
    extras.require("browser")
    _change("web", browser=True)
    say(f"The browser is on, with {program}. Submitting a form takes one confirmation, and a purchase two.")


def mail(
    address: str,
    imap: Annotated[str, typer.Option(metavar="imaps://HOST", help="Known for the providers below.")] = "",
    smtp: Annotated[str, typer.Option(metavar="smtps://HOST", help="Known for the providers below.")] = "",
    provider: Annotated[str, typer.Option(metavar="NAME", help=f"For a domain of your own: {PROVIDERS}.")] = "",
    client_id: Annotated[str, typer.Option(metavar="ID", help="Sign in to Google or Microsoft with your app.")] = "",
) -> None:
    """Let agents read and sort your mail, and send what you have approved."""
    _connect(lambda accounts: accounts.connect_mail(address, imap, smtp, provider, client_id))


def calendar(
    source: Annotated[str, typer.Argument(metavar="FILE_OR_ADDRESS")],
    login: Annotated[str, typer.Option(metavar="NAME", help="The address is a CalDAV server's.")] = "",
    use: Annotated[str, typer.Option(metavar="CALENDAR", help="Which of its calendars takes new events.")] = "",
) -> None:
    """Connect a CalDAV account, or read an ICS calendar. For iCloud or Fastmail, give your mail address."""
    _connect(lambda accounts: accounts.connect_calendar(source, login, use))


def camera(
    device: Annotated[str, typer.Option(metavar="NUMBER_OR_PATH", help="If it isn't the first.")] = "",
    cloud_model: Annotated[str, typer.Option(metavar="NAME@HOST", help="It may be sent stills, online.")] = "",
) -> None:
    """Let JARVIS take one still when you ask, without a confirmation."""
    from studio.config.settings import load_settings

    host = load_settings(Home.locate()).hosts.get(cloud_model.rpartition("@")[2])
    if cloud_model and not (host and "@" in cloud_model[1:] and (host.vision or host.kind == "ollama")):
        raise BadInput("Give the model as NAME@HOST, for a host that has vision = true under [hosts] in config.toml.")
    extras.require("screen")
    _change("camera", allowed=True, **({"device": device} if device else {}))
    if cloud_model:
        _change("online", camera_model=cloud_model)
    say("I may take a still when you ask." + f" While you are online, it goes to {cloud_model}." * bool(cloud_model))


def vision(
    context: typer.Context,
    model: Annotated[str, typer.Argument(help="By default, a small one from Hugging Face.")] = "",
    yes: Yes = False,
) -> None:
    """Get a model that looks at pictures, for a backbone that can't."""
    from studio.setup.vision import get_vision_model

    name = get_vision_model(Home.locate(), model, yes=accepts_downloads(context, yes))
    _change("models", vision=name)
    say(f"{name} now looks at the screen, the camera and your pictures.")


def updates(
    feed: Annotated[str, typer.Argument(metavar="ADDRESS", help="The release feed.")],
    key: Annotated[str, typer.Option(help="Its publisher's public key.")],
    automatic: Annotated[bool, typer.Option(help="Install a release when you are away.")] = True,
) -> None:
    """Look for signed releases once a day."""
    if not (feed and key):
        raise BadInput("It takes the feed's address and its key. Their publisher gives both.")
    _change("updates", feed=feed, key=key, automatic=automatic)
    when = "when you are away" if automatic else "when you run `jarvis update`"
    say(f"I will look at {feed} once a day, and install a release {when}. `jarvis update --check` looks now.")


def _connect(work: Callable[[Accounts], str]) -> None:
    try:
        say(work(Accounts(Home.locate(), lambda values: _change("mail", **values), _ask_for, _open_in_a_browser)))
    except NotWorking as error:  # No failure, since a script may set an account up before its server is there.
        remark(str(error))


def _open_in_a_browser(address: str) -> None:
    remark(f"Sign in here, with a browser on this machine:\n{address}")
    webbrowser.open(address)


def disable(service: Service) -> None:
    """Turn off the web, the browser, mail, the calendars, the camera, the vision model or updates."""
    changes: dict[Service, tuple[str, dict[str, Any]]] = {
        Service.WEB: ("web", {"enabled": False}),
        Service.BROWSER: ("web", {"browser": False}),
        Service.MAIL: ("mail", OFF["mail"]),
        Service.CALENDAR: ("mail", OFF["calendar"]),
        Service.CAMERA: ("camera", {"allowed": False}),
        Service.VISION: ("models", {"vision": ""}),
        Service.UPDATES: ("updates", {"feed": ""}),
    }
    section, values = changes[service]
    _change(section, **values)
    if service is Service.CAMERA:
        _change("online", camera_model="")
    say(OFF_NOW.get(service, f"{service.title()} is off."))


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


def _ask_for(name: str, what: str, is_stale: bool = False) -> bool:
    if keys.is_set(name) and not is_stale:
        return True
    if not sys.stdin.isatty() or name in os.environ:
        remark(f"It needs a secret too: run `jarvis secret {name}`, or set {name} in the environment.")
        return False
    try:
        keys.keep(name, typer.prompt(what, hide_input=True, err=True).strip())
    except JarvisError as error:
        remark(str(error))
        return False
    return True


def _change(section: str, **values: Any) -> None:
    from studio.config.file import change_settings

    change_settings(home := Home.locate(), {(section, name): value for name, value in values.items()})
    control.stop(home)  # The next command starts it with these settings.
