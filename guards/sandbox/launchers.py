"""A view as each system's sandbox takes it."""

import json
import platform
import shutil
from pathlib import Path

from guards.errors import Refused
from guards.sandbox.view import View

LINUX_SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64"
LINUX_ETC = (
    "alternatives ld.so.cache ld.so.conf ld.so.conf.d localtime passwd group os-release "
    "nsswitch.conf hosts resolv.conf "
    "ssl/certs ssl/openssl.cnf pki/tls/certs pki/ca-trust ca-certificates mime.types"
)
MAC_SYSTEM = (
    "/usr /bin /sbin /System/Library /System/Cryptexes /System/Volumes/Preboot /Library/Developer /Library/Frameworks "
    "/Applications/Xcode.app /private/etc/ssl /private/var/db/timezone /private/var/db/dyld /private/var/select "
    "/Library/Preferences/com.apple.dt.Xcode.plist"
)
# Apple's git and python3 go through xcrun. Its cache says which program to run, so only its drafts can be written.
MAC_RULES = """\
(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.bsd.dirhelper"))
(allow ipc-posix-sem)
(allow file-read* (regex #"^/private/var/folders/[^/]+/[^/]+/T/xcrun_db$"))
(allow file-read* file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/xcrun_db-[^/]+$"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))
(allow file-read* file-write* (literal "/dev/null") (subpath "/dev/fd"))"""
MAC_NETWORK = """\
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))"""
NO_SANDBOX = (
    "Commands need a sandbox, and this machine has none that works. "
    "On Linux, `jarvis setup` gets bubblewrap. Where only the system's own may make user namespaces, as on Ubuntu, "
    "run `sudo apt install bubblewrap`."
)


def find_launcher() -> str:
    if found := shutil.which("sandbox-exec" if platform.system() == "Darwin" else "bwrap"):
        return found
    raise Refused(NO_SANDBOX)


def launch_arguments(view: View, scratch: Path) -> list[str]:
    if platform.system() == "Darwin":
        return [find_launcher(), "-p", seatbelt_profile(view, scratch)]
    return [find_launcher(), *bubblewrap_arguments(view, scratch)]


def bubblewrap_arguments(view: View, scratch: Path) -> list[str]:
    arguments = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    arguments += ["--share-net"] * view.network
    for system in (*LINUX_SYSTEM.split(), *(f"/etc/{name}" for name in LINUX_ETC.split())):
        is_link = Path(system).is_symlink() and not system.startswith("/etc")
        arguments += (
            ["--symlink", str(Path(system).readlink()), system] if is_link else ["--ro-bind-try", system, system]
        )
    arguments += ["--proc", "/proc", "--dev", "/dev"]
    for place in ("/tmp", "/dev/shm", scratch):
        arguments += ["--bind", str(scratch), str(place)]
    # A mount point can't be renamed, so mounting a frozen path's parents keeps it from being carried off.
    parents = {each for path in view.frozen for each in path.parents if any(map(each.is_relative_to, view.writable))}
    frozen = [path for path in view.frozen if path not in view.hidden and not path.is_symlink()]
    mounts = dict.fromkeys(view.readable, "--ro-bind") | dict.fromkeys([*view.writable, *parents], "--bind")
    mounts |= dict.fromkeys(frozen, "--ro-bind")
    for path in sorted(mounts):  # Parents first.
        inside_frozen = any(each in frozen for each in path.parents)
        arguments += ["--ro-bind" if inside_frozen else mounts[path], str(path), str(path)]
    for path in view.hidden:
        if not path.is_symlink():
            folder = ["--tmpfs", str(path), "--remount-ro", str(path)]
            arguments += folder if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]
    return [*arguments, "--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/", "--"]


def seatbelt_profile(view: View, scratch: Path) -> str:
    """A later rule wins over an earlier one."""

    def rule(verdict: str, paths: list[Path]) -> list[str]:
        return [f"({verdict} (subpath {json.dumps(str(path), ensure_ascii=False)}))" for path in paths]

    parents = {each for path in view.frozen for each in path.parents}
    return "\n".join(
        [
            MAC_RULES,
            *([MAC_NETWORK] if view.network else []),
            *rule("allow file-read*", [*map(Path, MAC_SYSTEM.split()), *view.readable]),
            *rule("allow file-read* file-write*", [scratch, *view.writable]),
            *rule("deny file-write*", view.frozen),
            *(
                f"(deny file-write-unlink (literal {json.dumps(str(each), ensure_ascii=False)}))"
                for each in sorted(parents)
            ),
            *rule("deny file-read* file-write* process-exec", view.hidden),
        ]
    )
