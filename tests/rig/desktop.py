"""Private desktops with real apps: X11 on Xvfb, and headless GNOME on Wayland."""

import json
import os
import shlex
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from jeepney import DBusAddress, new_method_call

from studio.desktop import gnome
from tests.rig.app import put
from tests.rig.shell import wait_until
from vision.desktop.atspi import ROOT, Node
from vision.desktop.bus import Bus, BusError

VARIABLES = (
    "DISPLAY WAYLAND_DISPLAY XDG_SESSION_TYPE XDG_CURRENT_DESKTOP DBUS_SESSION_BUS_ADDRESS AT_SPI_BUS_ADDRESS".split()
)
# Without service folders, so that nothing starts unless it is started here.
BUS = """<busconfig><type>session</type><listen>unix:path={}</listen><policy context="default">
<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>"""
GTK = """import gi; gi.require_version('Gtk', '3.0'); from gi.repository import Gtk
window = Gtk.Window(title='Probe'); {}; window.show_all(); Gtk.main()"""
CHECKED, SHIFT = 4, 0xFFE1
FORM = ("--forms", "--title=Guest", "--text=Add a guest", "--add-entry=Name", "--add-entry=City")


class Desktop:
    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.folder, self._started, self._apps = Path(self._folder.name), [], []
        self.variables = {
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.folder}/bus",
            "XDG_RUNTIME_DIR": str(self.folder),
        }
        self._private = {"HOME": str(self.folder), "LC_ALL": "C.UTF-8", "GSETTINGS_BACKEND": "memory"}
        try:
            self._start_bus("bus")
            self.bus = _connect(self.variables["DBUS_SESSION_BUS_ADDRESS"])
            self._start_up()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.close_apps()
        _end(self._started)
        self._folder.cleanup()

    def close_apps(self):
        _end(self._apps)

    def open(self, title, *command):
        self._apps.append(app := self._start(*command, stdout=subprocess.PIPE, text=True))
        self._started.pop()
        wait_until(lambda: self.shows(title), 30)
        time.sleep(0.7)
        return app

    def open_unlisted(self, *command):
        """An app without an accessibility tree."""
        self._apps.append(app := self._start("env", "NO_AT_BRIDGE=1", *command))
        self._started.pop()
        time.sleep(2)
        return app

    def gtk(self, code):
        """With the system's Python, which has GTK."""
        return self.open("Probe", "/usr/bin/python3", "-c", GTK.format(code))

    def key_logger(self):
        """A window with no field, and a function that gives what has been typed into it."""
        (keys := self.folder / "keys").write_text("")
        self.gtk(
            "log = open('keys', 'a'); window.add(Gtk.Label(label='It listens for keys'));"
            "window.connect('key-press-event', lambda _, key: print(key.string, end='', file=log, flush=True))"
        )
        return keys.read_text

    def dialog(self, title, *options):
        return self.open(title, "zenity", f"--title={title}", *options)

    def form(self):
        return self.open("Guest", "zenity", *FORM)

    def terminal(self, script, title="Terminal", geometry="100x28+20+20"):
        look = ("-fa", "DejaVu Sans Mono", "-fs", "11", "-geometry", geometry)
        return self.open(title, "xterm", *look, "-T", title, "-e", "bash", "-c", f"{script}\nexec sleep 3600")

    def shows(self, title):
        with suppress(BusError):
            return any(frame.name == title for app in self._apps_in_tree() for frame in app.children())
        return False

    def _apps_in_tree(self):
        return Node(self._tree, *ROOT).children()

    def _start_bus(self, name):
        (self.folder / f"{name}.conf").write_text(BUS.format(self.folder / name))
        self._start("dbus-daemon", "--nofork", f"--config-file={self.folder}/{name}.conf")
        wait_until((self.folder / name).exists)

    def _start_tree(self):
        self._serve("org.a11y.Bus", "/usr/libexec/at-spi-bus-launcher", "--launch-immediately")
        self._tree_address = self.bus.call("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress")
        self._tree = _connect(self._tree_address)
        self._serve(ROOT[0], "/usr/libexec/at-spi2-registryd", bus=self._tree)

    def _serve(self, name, *command, bus=None):
        """On a busy machine, one that starts before what it needs may end or hang. It gets a second try."""

        def serves():
            return (bus or self.bus).about_the_bus("NameHasOwner", name)

        first = self._start(*command)
        with suppress(AssertionError):
            wait_until(lambda: serves() or first.poll() is not None, 60)
        if not serves():
            _end([self._started.pop()])
            self._start(*command)
            wait_until(serves, 60)

    @property
    def environment(self):
        return (
            {name: value for name, value in os.environ.items() if name not in VARIABLES}
            | self.variables
            | self._private
        )

    def _start(self, *command, **options):
        with (self.folder / "log").open("a") as log:
            options = {"stdout": log, "stderr": log, "stdin": subprocess.DEVNULL} | options
            self._started.append(subprocess.Popen(command, env=self.environment, cwd=self.folder, **options))
        return self._started[-1]


class X11(Desktop):
    def __init__(self, size="1280x720"):
        self._size = size

    def _start_up(self):
        options = ("-displayfd", "1", "-screen", "0", f"{self._size}x24", "-nolisten", "tcp", "-noreset")
        server = self._start("Xvfb", *options, stdout=subprocess.PIPE, text=True)
        self.variables["DISPLAY"] = f":{server.stdout.readline().strip()}"
        self._start("openbox")
        wait_until(lambda: self.xdotool("get_num_desktops"))
        self._start_tree()

    def xdotool(self, *arguments):
        return subprocess.run(["xdotool", *arguments], env=self.environment, capture_output=True, text=True).stdout

    def shows(self, title):
        return self.xdotool("getactivewindow", "getwindowname").strip() == title


class Wayland(Desktop):
    """Its owner agrees to whatever the portals ask."""

    def _start_up(self):
        self.variables |= {"XDG_CURRENT_DESKTOP": "GNOME", "XDG_SESSION_TYPE": "wayland"}
        self._private |= {"LIBGL_ALWAYS_SOFTWARE": "1", "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.folder}/system"}
        self._start_bus("system")
        self._start("pipewire")
        wait_until((self.folder / "pipewire-0").exists)
        self._start("wireplumber")
        self._start_tree()
        shell = ("gnome-shell", "--headless", "--wayland", "--no-x11", "--virtual-monitor", "1280x720")
        self._serve("org.gnome.Shell", *shell)
        self.variables["WAYLAND_DISPLAY"] = "wayland-0"
        wait_until(self._leave_the_overview)
        for maker in ("gnome", "gtk"):
            self._serve(f"org.freedesktop.impl.portal.desktop.{maker}", f"/usr/libexec/xdg-desktop-portal-{maker}")
        self._serve("org.freedesktop.portal.Desktop", "/usr/libexec/xdg-desktop-portal")
        self._leave_the_overview()
        self._plug_in_a_keyboard()
        self.agrees = True
        threading.Thread(target=self._answer_the_portals, daemon=True).start()

    def _plug_in_a_keyboard(self):
        """Without one, no window ever has the focus."""
        name = "org.gnome.Mutter.RemoteDesktop"
        session = self.bus.call(name, "/org/gnome/Mutter/RemoteDesktop", f"{name}.CreateSession")
        self.bus.call(name, session, f"{name}.Session.Start")
        for pressed in (True, False):
            self.bus.call(name, session, f"{name}.Session.NotifyKeyboardKeysym", "ub", SHIFT, pressed)

    def _leave_the_overview(self):
        with suppress(BusError):
            setting = ("org.gnome.Shell", "OverviewActive", ("b", False))
            self.bus.call("org.gnome.Shell", "/org/gnome/Shell", "org.freedesktop.DBus.Properties.Set", "ssv", *setting)
            return True
        return False

    def _answer_the_portals(self):
        tree = _connect(self._tree_address)
        while self._started:
            time.sleep(0.3)
            with suppress(BusError):
                for app in Node(tree, *ROOT).children():
                    for dialog in app.children() if "portal-gnome" in app.name else ():
                        self._answer(dialog)

    def _answer(self, dialog):
        time.sleep(0.5)
        nodes = [dialog]
        for node in nodes:
            nodes += node.children()
        roles = [(node, node.call("Accessible.GetRoleName"), node.name) for node in nodes]
        for node, role, _ in roles:
            if role == "switch" and CHECKED not in node.states():
                node.press()
            elif role == "list":
                with suppress(BusError):
                    node.call("Selection.SelectChild", "i", 0)
        time.sleep(0.3)
        for node, role, name in roles:
            if "button" in role and name == ("Share" if self.agrees else "Cancel"):
                node.press()
                time.sleep(1)


class Gnome(Wayland):
    """With JARVIS's extension, and one of the test's own that lets it look inside the Shell."""

    def _start_up(self):
        extensions = self.folder / ".local/share/gnome-shell/extensions"
        version = subprocess.run(["gnome-shell", "--version"], capture_output=True, text=True).stdout.split()[2]
        gnome.write(extensions / gnome.UUID, int(major := version.split(".")[0]))
        about = {"uuid": "probe@test", "name": "Probe", "description": "For tests", "shell-version": [major]}
        probe = "function init() { return {enable() { global.context.unsafe_mode = true }, disable() {}} }"
        put(extensions, {"probe@test/metadata.json": json.dumps(about), "probe@test/extension.js": probe})
        settings = f"[org/gnome/shell]\nenabled-extensions={[gnome.UUID, 'probe@test']}\n"
        settings += "welcome-dialog-last-shown-version='999'\n"
        put(self.folder, {".config/glib-2.0/settings/keyfile": settings})
        self._private |= {
            "GSETTINGS_BACKEND": "keyfile",
            "XDG_CONFIG_HOME": f"{self.folder}/.config",
            "XDG_DATA_HOME": f"{self.folder}/.local/share",
        }
        super()._start_up()
        self._serve("org.freedesktop.Notifications", "gjs", "/usr/share/gnome-shell/org.gnome.Shell.Notifications")
        self._asking = _connect(self.variables["DBUS_SESSION_BUS_ADDRESS"]).connection

    def evaluate(self, script):
        opening = f"const panel = Main.extensionManager.lookup('{gnome.UUID}').stateObj;"
        shell = DBusAddress("/org/gnome/Shell", "org.gnome.Shell", "org.gnome.Shell")
        worked, value = self._asking.send_and_get_reply(new_method_call(shell, "Eval", "s", (opening + script,))).body
        assert worked, value
        return json.loads(value or "null")


def printing(text):
    return f"printf %s {shlex.quote(text)}"


def _connect(address):
    """A bus's socket exists before it listens, and on a busy machine its greeting can be late."""

    def attempt():
        with suppress(BusError):
            return Bus(address)

    return wait_until(attempt, 30)


def _end(processes):
    """Last first, each with what it started."""
    while processes:
        if (process := processes.pop()).poll() is None:
            children = psutil.Process(process.pid).children(recursive=True)
            for each in (*children, process):
                with suppress(psutil.NoSuchProcess):
                    each.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(3)
            process.kill()
        process.wait()
