"""Writes a file so that it is always whole: the earlier one, or the new one."""

from __future__ import annotations

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from padcheck.core.errors import BadInput

_NOT_REPLACEABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)
_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def write_file(path: Path, content: str | bytes) -> None:
    """Follows links, and makes missing folders. Raises BadInput, which names the path."""
    if isinstance(content, str):
        content = content.encode("utf-8", "backslashreplace")
    try:
        _write(path, content)
    except OSError as error:
        remedy = "make room, or choose" if error.errno in _OUT_OF_ROOM else "choose"
        problem = f"{path}: can't be written ({error.strerror})"
        raise BadInput(f"{problem}; {remedy} another place") from None


def _write(path: Path, content: bytes) -> None:
    target = Path(os.path.realpath(path))
    try:
        path.stat()
    except FileNotFoundError:
        target.parent.mkdir(parents=True, exist_ok=True)
        _replace(target, content)
        return
    if (descriptor := _descriptor_named_by(path)) is not None:
        # Opening it again would wipe a log that the shell has redirected it to.
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(content)
    elif not path.is_file():
        path.write_bytes(content)
    else:
        # A rename pays no heed to the file's own permissions, and opening it does.
        os.close(os.open(path, os.O_WRONLY))
        try:
            _replace(target, content)
        except OSError as error:
            if error.errno not in _NOT_REPLACEABLE:
                raise
            # Its folder is locked, or it is mounted on its own, as containers do with files.
            path.write_bytes(content)


def _descriptor_named_by(path: Path) -> int | None:
    """The open file that a path such as /dev/stdout or /dev/fd/3 stands for."""
    while os.path.realpath(path.parent) != os.path.realpath("/dev/fd"):
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


def _replace(target: Path, content: bytes) -> None:
    aside = target.with_name(f".padcheck-{uuid4().hex}.tmp")
    try:
        with aside.open("xb") as file:
            if target.exists():
                _copy_access(target, aside)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        aside.replace(target)
    finally:
        aside.unlink(missing_ok=True)


def _copy_access(source: Path, copy: Path) -> None:
    status = source.stat()
    with suppress(OSError):  # Only root may give a file away.
        os.chown(copy, -1, status.st_gid)
        os.chown(copy, status.st_uid, -1)
    shutil.copymode(source, copy)
