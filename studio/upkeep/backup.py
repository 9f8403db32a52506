"""Everything in the data folder that can't be made again, as one .tar.gz file."""

import gzip
import io
import json
import os
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import IO

from guards.database import describe_failure
from guards.errors import BadInput, Conflict, StoreError
from guards.files import replacing
from studio.config.home import Home
from studio.upkeep import encryption

FORMAT = 1
MANIFEST = "backup.json"


def write(home: Home, target: Path, passphrase: str = "") -> int:
    """Says how many files it holds. The caller has the folder's lock, or is the daemon and holds its writers still."""
    if target.resolve().is_relative_to(home.path.resolve()) and target != home.update_backup:
        raise BadInput("A backup in the data folder would be lost with it. Give a place outside it.")
    if target.exists():
        raise Conflict(f"{target} exists already. Give another name.")
    try:
        # Nothing readable touches the disk that an encrypted one goes to.
        if passphrase:
            home.backups.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(
            dir=home.backups if passphrase else target.parent, prefix=".jarvis-backup-"
        ) as scratch:
            files, packed = list(_files(home, Path(scratch))), Path(scratch, "packed")
            with _private(packed) as file:
                _pack(home, files, file, Path(scratch, "copy"))
            if passphrase:
                with replacing(target) as draft, _private(draft) as file:
                    file.write(encryption.encrypted(packed, passphrase))
            else:
                packed.rename(target)
    except OSError as error:
        raise StoreError(f"{target} can't be written: {error.strerror}. Check its folder and the free space.") from None
    return len(files)


def unpack(source: Path, folder: Path, passphrase: str = "") -> None:
    """Only plain files, and only into that folder."""
    opened = io.BytesIO(encryption.decrypted(source, passphrase)) if encryption.is_encrypted(source) else None
    try:
        with tarfile.open(source, "r:gz", opened) as archive:
            _check_manifest(archive, source)
            for member in archive:
                if member.name != MANIFEST:
                    _extract(archive, member, folder)
            while archive.fileobj and archive.fileobj.read(1 << 20):  # Gzip's checksum is at the very end.
                pass
    except (FileNotFoundError, IsADirectoryError):
        raise BadInput(f"{source} is not a file. Give one that `jarvis backup` wrote.") from None
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, KeyError, TypeError):
        raise BadInput(f"{source} is damaged, or is not a backup of JARVIS. Nothing was changed.") from None


def put_back(home: Home, source: Path) -> None:
    """In place, so that what a backup leaves out stays. The caller has the folder's lock."""
    with tempfile.TemporaryDirectory(dir=home.backups) as scratch:
        unpack(source, Path(scratch))
        for stale in (
            *home.path.glob("*.db"),
            *home.path.glob("*.db-wal"),
            *home.path.glob("*.db-shm"),
            home.audit_chain,
        ):
            stale.unlink(missing_ok=True)
        shutil.rmtree(home.indexes, ignore_errors=True)
        shutil.copytree(scratch, home.path, dirs_exist_ok=True)


def default_name() -> str:
    return f"jarvis-backup-{datetime.now().astimezone():%Y%m%d-%H%M%S}.tar.gz"


@contextmanager
def _private(path: Path) -> Iterator[IO[bytes]]:
    with path.open("wb") as file:
        path.chmod(0o600)
        yield file
        file.flush()
        os.fsync(file.fileno())


def _files(home: Home, scratch: Path) -> Iterator[Path]:
    """Each store comes before those that it refers to, so that a turn in mid-backup leaves no loose end."""
    left_out = {home.lock, home.voice_lock, home.logs, home.indexes, home.dev_server, home.browser, home.backups}
    left_out |= {home.probes, home.told, home.jobs, home.screen, home.routing_cache, home.mcp_vectors, scratch}
    last = [home.ledger, home.checkpoints, home.transcript, home.approvals]
    for top in sorted(set(home.path.iterdir()) - left_out, key=lambda each: last.index(each) if each in last else -1):
        if top.is_dir():
            for child in sorted(top.iterdir()):  # A skill or a page may be a link to the owner's own copy.
                within = (each for each in sorted(child.rglob("*")) if each.is_file() and not each.is_symlink())
                yield from [child] if child.is_file() else within
        elif top.is_file() and not top.name.endswith((".db-wal", ".db-shm")):
            yield top


def _pack(home: Home, files: list[Path], output: IO[bytes], copy: Path) -> None:
    with tarfile.open(fileobj=output, mode="w:gz", compresslevel=3, dereference=True) as archive:
        manifest, entry = json.dumps({"format": FORMAT}).encode(), tarfile.TarInfo(MANIFEST)
        entry.size = len(manifest)
        archive.addfile(entry, io.BytesIO(manifest))
        for path in files:
            is_a_store = path.parent == home.path and path.suffix == ".db"
            with suppress(FileNotFoundError):  # A draft that has just been renamed.
                archive.add(
                    _copy_of(path, copy) if is_a_store else path,
                    str(path.relative_to(home.path)),
                    filter=_without_owner,
                )


def _without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


def _copy_of(store: Path, copy: Path) -> Path:
    copy.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(store)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    except sqlite3.DatabaseError as error:
        raise describe_failure(store, error) from None
    return copy


def _check_manifest(archive: tarfile.TarFile, source: Path) -> None:
    if not ((first := archive.next()) and first.name == MANIFEST and (file := archive.extractfile(first))):
        raise ValueError("no manifest")
    if json.loads(file.read(10_000))["format"] > FORMAT:
        raise BadInput(f"{source} was written by a newer JARVIS. Nothing was changed. Run `jarvis update` first.")


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    name = PurePosixPath(member.name)
    if name.is_absolute() or ".." in name.parts or not member.isreg() or not (data := archive.extractfile(member)):
        raise ValueError("not a plain file")
    if member.size > shutil.disk_usage(folder).free:
        raise StoreError(f"{folder.parent} has too little room for the backup. Nothing was changed. Make room.")
    (path := folder / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with path.open("wb") as file:
        path.chmod(member.mode & 0o700 | 0o600)
        shutil.copyfileobj(data, file)
    os.utime(path, (member.mtime, member.mtime))
