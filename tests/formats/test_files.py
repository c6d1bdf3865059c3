import os
import resource
import stat
from contextlib import contextmanager
from pathlib import Path

import pytest

from padcheck.core.errors import BadInput
from padcheck.formats.files import write_file


@contextmanager
def room_for(size):
    """A write past that many bytes fails, as it does on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("name", ["earlier.html", "new.html"])
def test_a_write_that_fails_part_way_changes_nothing_and_names_the_path(tmp_path, name):
    write_file(tmp_path / "earlier.html", "whole")
    with pytest.raises(BadInput) as raised, room_for(100):
        write_file(tmp_path / name, "x" * 200)
    assert str(raised.value).startswith(f"{tmp_path / name}: can't be written (File too large); ")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"earlier.html": "whole"}


def test_a_link_is_written_through_and_permissions_stay(tmp_path):
    target, link = tmp_path / "sub" / ("n" * 255), tmp_path / "link"
    link.symlink_to(target)
    mask = os.umask(0o027)
    try:
        write_file(link, "first")
    finally:
        os.umask(mask)
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    target.chmod(0o705)
    write_file(link, "× \udcff")
    assert (link.is_symlink(), stat.S_IMODE(target.stat().st_mode)) == (True, 0o705)
    assert target.read_text(encoding="utf-8") == "× \\udcff"


def test_a_named_pipe_stays_one(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_file(pipe, "report")
        assert (reader.read(), pipe.is_fifo()) == ("report", True)


def test_an_open_log_is_added_to(tmp_path):
    with (tmp_path / "log").open("a") as log:
        print("before", file=log, flush=True)
        (tmp_path / "stdout").symlink_to(f"/dev/fd/{log.fileno()}")
        write_file(tmp_path / "stdout", "report\n")
        print("after", file=log)
    assert (tmp_path / "log").read_text() == "before\nreport\nafter\n"


def test_a_loop_of_links_is_named(tmp_path):
    (loop := Path(tmp_path, "loop")).symlink_to("loop")
    with pytest.raises(BadInput, match="loop: can't be written"):
        write_file(loop, "report")
