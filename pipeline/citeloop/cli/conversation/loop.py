"""Reads lines, and takes each as a command, the reply to a pause, or a message."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress

import click

from citeloop.chat import Chat, Decision, Pause
from citeloop.cli.conversation.screen import (
    TurnDisplay,
    note,
    print_pause,
    print_reply,
    print_turns,
)
from citeloop.cli.display import printable, unread_lines
from citeloop.errors import CiteloopError, InputError, RunStoppedError
from citeloop.text.decoding import UndecodableError, decode

HELP = """\
/steps               show every turn of this thread, with its steps
/back N [QUESTION]   branch off before turn N, and ask this instead
/query N QUERY       branch off before turn N, and take its message to mean this
quit                 leave; so do exit, q and Ctrl-D"""

_QUIT = re.compile(r"/?(?:quit|exit|q)", re.IGNORECASE)
_COMMAND = re.compile(r"/[a-z]+(?:\s|$)")
_YES = {"y", "yes", "ok", "approve", "是", "好"}
_NO = {"n", "no", "refuse", "否", "不"}


class Conversation:
    def __init__(self, chat: Chat, *, as_json: bool) -> None:
        self._chat, self._as_json = chat, as_json
        self._on_terminal = sys.stdin.isatty()
        self._pause = chat.pause
        self._unread: list[str] = []
        self._went_well = True

    def run(self) -> bool:
        """False if a line from a pipe ended in an error."""
        if self._chat.collection.settings.docs:
            self._chat.collection.prepare()
            self._name_unread()
        hint = " Type /help for commands, or quit." if self._on_terminal else ""
        note(f"Thread {self._chat.thread}.{hint}")
        if self._pause:
            print_pause(self._pause, as_json=self._as_json)
        for line in map(str.strip, _typed() if self._on_terminal else _piped()):
            if _QUIT.fullmatch(line):
                break
            if line:
                self._try(line)
        if self._pause:
            note(f"The pause is saved. Reply to it with --thread {self._chat.thread}")
        return self._went_well or self._on_terminal

    def _try(self, line: str) -> None:
        try:
            if _COMMAND.match(line):
                self._obey(line)
            else:
                self._send((self._pause and _decision(line)) or line)
        except KeyboardInterrupt:
            if not self._on_terminal:
                raise
            note("\nStopped.")
            self._pause = self._chat.pause
        except CiteloopError as error:
            if isinstance(error, RunStoppedError) and not self._on_terminal:
                raise
            click.echo(printable(f"Error: {error}"), err=True)
            self._pause, self._went_well = self._chat.pause, False

    def _send(self, said: str | Decision, query: str = "") -> None:
        if self._pause and isinstance(said, str):
            note("Taking that as no, and as your next message.")
            self._send(Decision(action="refuse"))
        with TurnDisplay() as work:
            outcome = self._chat.send(said, query=query, on_event=work.show)
        self._name_unread()
        if isinstance(outcome, Pause):
            self._pause = outcome
            print_pause(outcome, as_json=self._as_json)
            return
        self._pause = None
        print_reply(outcome, as_json=self._as_json)
        self._went_well &= not (outcome.record and outcome.record.error)

    def _obey(self, line: str) -> None:
        command, *words = line.split(maxsplit=2)
        number, text = [*words, "", ""][:2]
        if command == "/help":
            note(HELP)
        elif command == "/steps":
            print_turns(self._chat.turns(), as_json=self._as_json)
        elif command == "/query" and not text:
            raise InputError("Say what the message means: /query N QUERY")
        elif number.isdecimal() and len(number) < 10 and command in ("/back", "/query"):
            self._go_back(int(number), text, is_query=command == "/query")
        else:
            raise InputError(f"That is no command. The commands are:\n{HELP}")

    def _go_back(self, number: int, text: str, *, is_query: bool) -> None:
        earlier = self._chat
        self._chat, self._pause = earlier.branch(number), None
        note(f"Now in the new thread {self._chat.thread}. {earlier.thread} stays as it was.")
        if is_query:
            self._send(earlier.turns()[number - 1].message, query=text)
        elif text:
            self._send(text)

    def _name_unread(self) -> None:
        """Each file once, since "not found" says nothing about it."""
        collection = self._chat.collection
        lines = unread_lines(collection.unread) if collection.settings.docs else []
        for line in lines:
            if line not in self._unread:
                click.echo(line, err=True)
        self._unread = lines


def _decision(line: str) -> Decision | None:
    word, _, rest = line.partition(" ")
    if word.lower() == "edit":
        return Decision(action="edit", value=rest)
    if line.isdecimal():
        return Decision(action="pick", value=line)
    reply = line.lower().rstrip(".!。")
    return (
        Decision(action="approve" if reply in _YES else "refuse") if reply in _YES | _NO else None
    )


def _typed() -> Iterator[str]:
    with suppress(ImportError):  # Windows has none, and its console edits lines by itself
        import readline  # noqa: F401
    while True:
        try:
            # Python would write the prompt into a redirected stdout, among the replies.
            click.echo("\n" if sys.stdout.isatty() else "\n> ", nl=False, err=True)
            yield input("> " if sys.stdout.isatty() else "")
        except KeyboardInterrupt:
            continue
        except EOFError:
            click.echo(err=True)
            return


def _piped() -> Iterator[str]:
    """A file is read whole, and a pipe by the line, since its writer may await each reply."""
    source = sys.stdin.buffer
    for data in [source.read()] if source.seekable() else source:
        if b"\0" in data:  # UTF-16, whose lines do not end at a byte of their own
            data += source.read()
        try:
            yield from decode(data).splitlines()
        except UndecodableError as error:
            raise InputError("The piped questions are not text. Save them as UTF-8.") from error
