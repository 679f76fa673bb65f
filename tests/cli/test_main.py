import os
import resource
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

import lpe
from lpe.cli.main import COMMANDS, main
from lpe.errors import LpeError
from lpe.files import write_atomically

SPECIALIZE = ["lpe", "specialize", "p.pl", "--goal", "p(X)"]


@pytest.fixture(autouse=True)
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.pl").write_text("".join(f"p({n}).\n" for n in range(100)))


def run(*words, **options):
    return subprocess.run([*SPECIALIZE, *words], stderr=subprocess.PIPE, text=True, **options)


def test_help_lists_every_command():
    result = CliRunner().invoke(main, ["--help"])
    assert result.exit_code == 0
    assert all(f"\n  {name} " in result.output for name in COMMANDS)


def test_an_unknown_command_is_bad_input():
    result = CliRunner().invoke(main, ["specialise"])
    assert result.exit_code == 2
    assert "specialize" in result.output


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    result = run(stdout=writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, "")


def test_a_full_disk_under_standard_output_is_one_message():
    with open("/dev/full", "w") as full:
        result = run(stdout=full)
    assert (result.returncode, result.stderr) == (2, "error: No space left on device\n")


def test_a_write_that_fails_midway_keeps_the_old_file():
    Path("out.pl").write_text("old")
    result = run(
        "-o", "out.pl", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))
    )
    assert (result.returncode, result.stderr) == (2, "error: cannot write out.pl: File too large\n")
    assert Path("out.pl").read_text() == "old"
    assert sorted(os.listdir()) == ["out.pl", "p.pl"]


def test_dev_stdout_appends_where_the_shell_appends():
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        assert run("-o", "/dev/stdout", stdout=log).returncode == 0
    assert Path("log").read_text().startswith("earlier\n")
    assert "99" in Path("log").read_text()


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_not_overwritten_under_another_name(link):
    link("p.pl", "alias.pl")
    with pytest.raises(LpeError, match="overwrite the input"):
        write_atomically("alias.pl", "new", inputs=["p.pl"])
    assert Path("p.pl").read_text().startswith("p(0).")


def test_writing_keeps_links_modes_and_devices():
    os.symlink("p.pl", "link.pl")
    os.chmod("p.pl", 0o640)
    write_atomically("link.pl", "é")
    write_atomically(os.devnull, b"x")
    assert Path("link.pl").is_symlink()
    assert Path("p.pl").read_bytes() == "é".encode()
    assert os.stat("p.pl").st_mode & 0o777 == 0o640
    assert Path(os.devnull).is_char_device()


@pytest.mark.parametrize(("path", "cause"), [(".", "directory"), ("no/such.pl", "No such file")])
def test_a_bad_destination_is_named(path, cause):
    with pytest.raises(LpeError, match=cause):
        write_atomically(path, "x")


def test_an_interrupt_leaves_no_draft(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    result = CliRunner().invoke(main, [*SPECIALIZE[1:], "-o", "out.pl"])
    assert result.exit_code == 130
    assert os.listdir() == ["p.pl"]


def test_a_result_is_not_saved_over_its_strategy():
    text = "def never(goal):\n    return False\n"
    Path("mine.py").write_text(text)
    with pytest.raises(LpeError, match="overwrite a Python file"):
        lpe.specialize("p.pl", "p(X)", "mine.py:never").save("mine.py")
    assert Path("mine.py").read_text() == text
