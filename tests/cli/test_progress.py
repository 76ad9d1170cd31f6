import io
import sys

from memetic.cli.progress import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_gets_one_live_line_in_which_text_is_not_markup(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress(quiet=False) as tell:
        tell("reading [/red]\x07.csv")
    assert "reading [/red]\\x07.csv" in terminal.getvalue() and "\x1b[2K" in terminal.getvalue()


def test_a_pipe_gets_each_step_but_not_every_message(capsys):
    with progress(quiet=False) as tell:
        for number in range(100):
            tell(f"generation {number}")
        tell("writing")
    messages = [line.partition("] ")[2] for line in capsys.readouterr().err.splitlines()]
    assert (messages[0], messages[-1]) == ("generation 0", "writing") and len(messages) < 50
