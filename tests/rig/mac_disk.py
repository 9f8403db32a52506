"""A real mount that keeps a name's spelling and ignores its case and Unicode form, as APFS does.

Run as a script, it serves one: `mac_disk.py STORE MOUNT_POINT`.
"""

import os
import subprocess
import sys
import time
import unicodedata
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def mac_disk(folder):
    (store := folder / "store").mkdir()
    if sys.platform == "darwin":
        yield store
        return
    (mount := folder / "mac").mkdir()
    with subprocess.Popen([sys.executable, __file__, store, mount]) as server:
        try:
            while not mount.is_mount():
                assert server.poll() is None, "The disk could not be mounted. It needs FUSE."
                time.sleep(0.02)
            yield mount
        finally:
            subprocess.run(["fusermount3", "-uz", mount], check=False)


def _key(name):
    return unicodedata.normalize("NFD", name).casefold()


def _serve(store, mount):
    import mfusepy

    def real(path):
        found = store
        for name in Path(path).parts[1:]:
            found /= next((each for each in os.listdir(found) if _key(each) == _key(name)), name)  # noqa: PTH208
        return found

    def on_path(function):
        return lambda _, path, *rest: function(real(path), *rest) or 0

    class Disk(mfusepy.Operations):
        use_ns = True
        mkdir, rmdir, unlink, chmod, readlink = map(on_path, (os.mkdir, os.rmdir, os.unlink, os.chmod, os.readlink))
        open = on_path(os.open)
        create = on_path(lambda path, mode, *_: os.open(path, os.O_RDWR | os.O_CREAT, mode))
        truncate = on_path(lambda path, length, *_: os.truncate(path, length))
        utimens = on_path(lambda path, times: os.utime(path, ns=times, follow_symlinks=False))
        symlink = on_path(lambda path, target: path.symlink_to(target))
        link = on_path(lambda path, target: path.hardlink_to(real(target)))

        def getattr(self, path, fh=None):
            found = real(path).lstat()
            times = {f"st_{each}time": getattr(found, f"st_{each}time_ns") for each in "amc"}
            return times | {
                f"st_{each}": getattr(found, f"st_{each}") for each in "mode ino nlink uid gid size".split()
            }

        def readdir(self, path, fh):
            return [(each.name, self.getattr(Path(path, each.name)), 0) for each in real(path).iterdir()]

        def read(self, path, size, offset, fh):
            return os.pread(fh, size, offset)

        def write(self, path, data, offset, fh):
            return os.pwrite(fh, data, offset)

        def release(self, path, fh):
            return os.close(fh) or 0

        def rename(self, old, new):
            real(old).rename(target := real(new))
            target.rename(target.with_name(Path(new).name))
            return 0

    # The kernel would remember that a name doesn't exist, after another spelling of it was made.
    uncached = {"entry_timeout": 0, "attr_timeout": 0, "negative_timeout": 0}
    mfusepy.FUSE(Disk(), mount, foreground=True, nothreads=True, use_ino=True, hard_remove=True, **uncached)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), sys.argv[2])
