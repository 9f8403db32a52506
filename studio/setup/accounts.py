"""Connecting mail and calendars, for the terminal and the console alike. Each is saved first and then checked."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from guards import keys
from guards.errors import BadInput, JarvisError, suggest
from guards.files import expanded
from studio.config.home import Home
from tools.mail.providers import BY_DOMAIN, BY_NAME, Provider

if TYPE_CHECKING:
    from tools.settings import MailSettings

OFF: dict[str, dict[str, Any]] = {"mail": {"address": ""}, "calendar": {"calendars": [], "caldav": ""}}


class NotWorking(JarvisError):
    """The account is saved, since its server may only be down for now."""

    def __init__(self, cause: object) -> None:
        super().__init__(f"It is saved, but it doesn't work yet. {cause}")


class SecretSource(Protocol):
    def __call__(self, name: str, what: str, is_stale: bool = False) -> bool:
        """Whether the secret is there now. A stale one is another account's, and is not to be tried on this one."""


@dataclass(frozen=True)
class Accounts:
    home: Home
    save: Callable[[dict[str, Any]], None]
    """Is given changes to the settings under [mail]."""
    get_secret: SecretSource
    open_page: Callable[[str], object]

    def connect_mail(self, address: str, imap: str, smtp: str, provider: str, client_id: str) -> str:
        from tools.mail import account, oauth

        known = _provider(provider, address)
        if not (known or (imap and smtp)):
            raise BadInput("Give your provider's servers, as in --imap imap.example.com --smtp smtp.example.com.")
        if client_id and not (known and known.oauth):
            raise BadInput("--client-id is for Google and Microsoft. Add --provider gmail, outlook or microsoft365.")
        known = known or Provider(imap, smtp)
        if known.oauth == "microsoft" and not (client_id or imap):
            raise BadInput("Microsoft takes no password. Register an app there, and give its id with --client-id.")
        servers = {"imap": _with_scheme("imap", imap or known.imap), "smtp": _with_scheme("smtp", smtp or known.smtp)}
        old = self._saved()
        is_another = bool(old.address) and (old.address, _host(old.imap)) != (address, _host(servers["imap"]))
        servers |= {"login": ""} if is_another else {}
        self.save(servers | {"address": address, "oauth": known.oauth * bool(client_id), "client_id": client_id})
        if not client_id:
            what = "Its password (for Gmail, iCloud and Fastmail, an app password)"
            is_ready = self.get_secret(account.PASSWORD, what, is_another)
        elif is_ready := known.oauth != "google" or self.get_secret(oauth.CLIENT_SECRET, "Your app's client secret"):
            oauth.Tokens(self._saved()).sign_in(self.open_page)
        try:
            if is_ready:
                account.Account(self._saved()).check()
        except JarvisError as error:
            raise NotWorking(error) from None
        return (
            f"Mail is on for {address}{', and the account works' * is_ready}. You see each message before it is sent."
        )

    def connect_calendar(self, source: str, login: str, use: str) -> str:
        from guards.network import resolve
        from tools.calendar.feeds import read_feed

        if (known := BY_NAME.get(source) if login else _provider("", source)) and not Path(source).is_file():
            if not known.caldav:
                raise BadInput("That provider has no CalDAV for a password. Give your calendar's secret ICS address.")
            source, login = known.caldav, login or source
        if login:
            return self._connect_caldav(source if "://" in source else f"https://{source}", login, use)
        if "://" not in source and not keys.REFERENCE.fullmatch(source):
            source = str(expanded(source).resolve())
            if not Path(source).is_file():
                raise BadInput(f"{source} is not a file. Give an .ics file, or a calendar's address.")
        self.save({"calendars": list(dict.fromkeys([*self._saved().calendars, source]))})
        now = datetime.now().astimezone()
        try:
            problems = asyncio.run(read_feed(source, "That", resolve, now, now + timedelta(weeks=1))).problems
        except JarvisError as error:
            raise NotWorking(f"{error}{' If it is a CalDAV server, add --login NAME.' * ('://' in source)}") from None
        return " ".join([*problems, "That calendar can now be read."])

    def _connect_caldav(self, address: str, login: str, use: str) -> str:
        from tools.calendar import dav

        old = self._saved()
        is_another = bool(old.caldav) and (old.caldav_login, _host(old.caldav)) != (login, _host(address))
        self.save({"caldav": address, "caldav_login": login, "caldav_calendar": use})
        if not self.get_secret(dav.PASSWORD, "Its password (for iCloud and Fastmail, an app password)", is_another):
            return "The calendar is set, and not checked yet."
        try:
            store = dav.DavStore(self._saved())
            names, usual = store.names("VEVENT"), store.new("VEVENT", "").calendar
        except JarvisError as error:
            raise NotWorking(error) from None
        self.save({"caldav_calendar": usual})  # A calendar that is made later must not take its place.
        return f"Connected to {', '.join(names)}. New events go to {usual}{'; --use picks another' * bool(names[1:])}."

    def _saved(self) -> "MailSettings":
        from studio.config.settings import load_settings

        return load_settings(self.home).mail


def _provider(name: str, address: str) -> Provider | None:
    if name and name.lower() not in BY_NAME:
        raise BadInput(f"I don't know the provider '{name[:60]}'. {suggest(name[:60], BY_NAME)}")
    return BY_NAME.get(name.lower()) or BY_DOMAIN.get(address.lower().partition("@")[2])


def _host(address: str) -> str:
    return address.partition("://")[2].partition("/")[0]


def _with_scheme(protocol: str, host: str) -> str:
    starts_plain = host.endswith((":143", ":587", ":25"))
    return host if "://" in host else f"{protocol}{'' if starts_plain else 's'}://{host}"
