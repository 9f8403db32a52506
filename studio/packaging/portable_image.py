"""A disk image without Apple's tools: ISO 9660 with Rock Ridge, for links and modes, compressed in a UDIF file."""

import io
import plistlib
import struct
import zlib
from pathlib import Path
from uuid import uuid4

import pycdlib

SECTOR, RUN_SECTORS = 512, 512
CRC32, ZLIB, END = 2, 0x80000005, 0xFFFFFFFF
WHOLE_DISK, FLATTENED, ONE_PARTITION = 0xFFFFFFFE, 1, 2
PARTITION = "whole disk (unknown partition : 0)"


def write_dmg(folder: Path, volume: str, target: Path) -> None:
    target.write_bytes(_udif(_file_system(folder, volume)))


def _file_system(folder: Path, volume: str) -> bytes:
    image, places = pycdlib.PyCdlib(), {folder: ""}
    image.new(interchange_level=4, rock_ridge="1.09", vol_ident=volume)  # Lower levels move deep folders elsewhere.
    for path in sorted(folder.rglob("*")):
        places[path] = place = f"{places[path.parent]}/{path.name}"
        if path.is_symlink():
            image.add_symlink(place, path.name, str(path.readlink()))
        elif path.is_dir():
            image.add_directory(place, path.name, file_mode=0o040755)
        else:
            image.add_file(str(path), place, path.name, file_mode=0o100755 if path.stat().st_mode & 0o100 else 0o100644)
    image.write_fp(output := io.BytesIO())
    return output.getvalue()


def _udif(disk: bytes) -> bytes:
    """The compressed runs, a property list with their table, and the trailer."""
    data, runs, sectors = bytearray(), [], len(disk) // SECTOR
    for first in range(0, sectors, RUN_SECTORS):
        packed = zlib.compress(plain := disk[first * SECTOR : (first + RUN_SECTORS) * SECTOR])
        runs.append(struct.pack(">I4x4Q", ZLIB, first, len(plain) // SECTOR, len(data), len(packed)))
        data += packed
    runs.append(struct.pack(">I4x4Q", END, sectors, 0, len(data), 0))
    table = struct.pack(">4sI3Q2I24x", b"mish", 1, 0, sectors, 0, RUN_SECTORS + 8, WHOLE_DISK)
    table += _checksum(disk) + struct.pack(">I", len(runs)) + b"".join(runs)
    partition = {"Attributes": "0x0050", "CFName": PARTITION, "Name": PARTITION, "ID": "0", "Data": table}
    listing = plistlib.dumps({"resource-fork": {"blkx": [partition]}})
    trailer = struct.pack(">4s3I5Q2I16s", b"koly", 4, SECTOR, FLATTENED, 0, 0, len(data), 0, 0, 1, 1, uuid4().bytes)
    trailer += _checksum(bytes(data)) + struct.pack(">2Q120x", len(data), len(listing))
    trailer += _checksum(zlib.crc32(disk).to_bytes(4)) + struct.pack(">IQ12x", ONE_PARTITION, sectors)
    return bytes(data) + listing + trailer


def _checksum(data: bytes) -> bytes:
    return struct.pack(">3I124x", CRC32, 32, zlib.crc32(data))
