import subprocess

from studio.config.settings import load_settings
from tests.rig.desktop import Desktop
from tests.rig.servers import call
from tests.rig.shell import free_port


class Keyring(Desktop):
    def _start_up(self):
        (password := self.folder / "password").write_text("unlock")
        with password.open() as typed:
            self._start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets", stdin=typed)
        self._serve("org.freedesktop.secrets", "true")


def test_mail_is_turned_on_with_its_password_in_a_real_keyring(shell, post, ollama):
    post.deliver("sam@work.test", "Budget", "It is due.")
    shell.environment.pop("JARVIS_MAIL_PASSWORD", None)
    assert "no keyring" in shell.run("secret", "JARVIS_MAIL_PASSWORD", piped="x").stderr
    assert shell.run("enable", "mail", "ada@home.test").returncode == 2
    with Keyring() as keyring:
        shell.environment |= keyring.variables | {"PYTHON_KEYRING_BACKEND": "keyring.backends.SecretService.Keyring"}
        servers = ("--imap", post.settings["imap"], "--smtp", post.settings["smtp"])
        assert "jarvis secret" in shell.run("enable", "mail", "ada@home.test", *servers).stderr
        shell.run("secret", "JARVIS_MAIL_PASSWORD", piped=f"{post.password}\n")
        ollama.say(call("search_mail"))
        reply = shell.json("ask", "@communication check my mail")
        assert reply["actions"][0]["outcome"] == "done", reply
        assert subprocess.run(["grep", "-rq", post.password, shell.home.path]).returncode == 1


def test_each_service_is_turned_on_and_off_and_the_rest_of_the_settings_stay(shell, tmp_path):
    (tmp_path / "a.ics").write_text("")
    for words in (("web", "--searxng", "http://search.test"), ("browser",), ("calendar", "a.ics")):
        assert shell.run("enable", *words).returncode == 0
    assert shell.run("enable", "web", "--searxng", "nonsense").returncode == 2
    settings = load_settings(shell.home, {})
    assert (settings.web.enabled, settings.web.browser, settings.voice.enabled) == (True, True, False)
    assert (settings.web.searxng_url, settings.mail.calendars) == ("http://search.test", (str(tmp_path / "a.ics"),))
    shell.run("disable", "web")
    assert not load_settings(shell.home, {}).web.enabled and "\nenabled = false" in shell.home.config.read_text()


def test_an_account_is_checked_as_it_is_added(shell, post, dav):
    mail = ("mail", "ada@home.test", "--imap", post.settings["imap"], "--smtp")
    calendar = ("calendar", dav.url, "--login", "ada@home.test")
    shell.environment |= {"JARVIS_MAIL_PASSWORD": post.password, "JARVIS_CALENDAR_PASSWORD": "wrong"}
    assert "refused the login" in shell.run("enable", *calendar).stderr
    assert "did not answer" in shell.run("enable", *mail, f"smtp://127.0.0.1:{free_port()}").stderr
    shell.environment["JARVIS_CALENDAR_PASSWORD"] = dav.password
    assert "the account works" in shell.run("enable", *mail, post.settings["smtp"]).stdout and post.sent == []
    assert "no calendar called 'Hme'" in shell.run("enable", *calendar, "--use", "Hme").stderr
    assert "New events go to Home" in shell.run("enable", *calendar).stdout


def test_a_known_provider_needs_only_an_address(shell):
    for name in ("JARVIS_MAIL_PASSWORD", "JARVIS_CALENDAR_PASSWORD"):  # Without them, nothing is connected to.
        shell.environment.pop(name, None)
    shell.run("enable", "mail", "ada@own.test", "--provider", "fastmail")
    shell.run("enable", "calendar", "ada@icloud.com")
    mail = load_settings(shell.home, {}).mail
    assert (mail.imap, mail.caldav) == ("imaps://imap.fastmail.com", "https://caldav.icloud.com/")
    assert "--client-id" in shell.run("enable", "mail", "ada@outlook.com").stderr
