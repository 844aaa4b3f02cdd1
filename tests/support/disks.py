"""Disks that fill and folders that cannot be written. Use these in a forked child, which keeps them to itself."""

import ctypes
import errno
import os
import resource
import sys
from contextlib import contextmanager

_LIBC = ctypes.CDLL(None, use_errno=True)
_NEW_USERS_AND_MOUNTS = 0x10000000 | 0x20000
_CAPABILITIES_V3 = 0x20080522


def mount_small_disk(folder):
    """Whether the system allowed it. The disk goes with the process."""
    user, group = os.getuid(), os.getgid()
    if sys.platform != "linux" or _LIBC.unshare(_NEW_USERS_AND_MOUNTS):
        return False
    try:
        for name, text in (("setgroups", "deny"), ("uid_map", f"0 {user} 1"), ("gid_map", f"0 {group} 1")):
            with open(f"/proc/self/{name}", "w") as file:  # noqa: PTH123
                file.write(text)
    except OSError:
        return False
    return not _LIBC.mount(b"tmpfs", bytes(folder), b"tmpfs", 0, b"size=8m")


@contextmanager
def full(folder, room=0):
    """With this many bytes to spare. Where no small disk is mounted there, no file may be longer than that."""
    if not folder.is_mount():
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
        return
    with (folder / "filler").open("wb", buffering=0) as filler:
        try:
            while filler.write(bytes(1 << 20)):
                pass
        except OSError as error:
            assert error.errno == errno.ENOSPC
        filler.truncate(filler.tell() - room)
    yield
    (folder / "filler").unlink()


@contextmanager
def read_only(folder):
    """Root first gives up its right to ignore permissions."""
    if os.getuid() == 0:
        assert _LIBC.capset((ctypes.c_uint32 * 2)(_CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)()) == 0
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        assert _refuses(folder)
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def _refuses(folder):
    try:
        (folder / "probe").touch()
    except PermissionError:
        return True
    return False
