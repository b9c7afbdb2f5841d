"""The conversation of `pandaspin play`."""

import json
import os
import shlex
from collections.abc import Callable
from pathlib import Path

from rich.console import Console
from rich.text import Text

from pandaspin_agents import Agent
from pandaspin_env import Move, PandaSpinError, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.render.phrases import capital, printable

from ..storage import write
from .prompts import answer_words, question_words
from .rules import rules_in_brief
from .session import Sitting
from .terminal_table import terminal_table

LISTED = 30  # moves, unless all are asked for
HELP = """\
Type a move's number, or the move itself, such as 'set 7x2: fire-7 earth-7'. Or:
  hint         suggest a move          moves   list every legal move
  undo         take back your last     table   show the table again
  save [FILE]  save, or save a copy    rules   the rules in brief
  quit         stop; the game is saved after every move"""


class Terminal:
    def __init__(self, sitting: Sitting, adviser: Agent, path: Path) -> None:
        self.sitting, self.adviser, self.path = sitting, adviser, path
        self.console = Console(markup=False, highlight=False, emoji=False)
        self.told = sitting.seen
        self.written = {path.resolve()}

    def run(self) -> None:
        """Play until the game ends or the person stops."""
        self.write(self.path)
        self.console.print(HELP, "", sep="\n", style="dim")
        try:
            while self.await_turn() and self.ask():
                pass
        except EOFError:
            self.console.print()
        finally:
            self.take_leave()

    def await_turn(self) -> bool:
        """Let the opponents move, and show the table. False if the game is over."""
        self.tell()
        while self.sitting.waiting:
            self.sitting.advance()
            self.tell()
        self.keep()
        self.show_table()
        return self.sitting.game.to_move is not None

    def ask(self) -> bool:
        """Prompt until the position changes. False if the person quits."""
        game = self.sitting.game
        self.list_moves(LISTED)
        while self.sitting.game is game:
            line = input("> ").strip()
            if line.lower() in ("quit", "exit", "q"):
                return False
            try:
                self.obey(line)
            except (PandaSpinError, OSError) as error:
                reason = capital(str(error).partition(" Legal moves:")[0])
                self.say(reason, "red")
        return True

    def obey(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        legal = self.sitting.legal_moves()
        commands: dict[str, Callable[[], None]] = {
            "hint": self.hint,
            "undo": self.undo,
            "table": self.show_table,
            "rules": self.show_rules,
            "moves": lambda: self.list_moves(len(legal)),
            **dict.fromkeys(("help", "?", ""), lambda: self.console.print(HELP)),
        }
        if line.lower() in commands:
            commands[line.lower()]()
        elif word.lower() == "save":
            self.save(rest.strip())
        elif line.lstrip("-").isdecimal():
            if len(line) > 9 or not line.isdecimal() or not 1 <= int(line) <= len(legal):
                raise SettingError(f"there is no such move; the last is number {len(legal)}")
            self.sitting.play(legal[int(line) - 1])
        else:
            self.sitting.play(Move.parse(line))

    def list_moves(self, most: int) -> None:
        sitting, legal = self.sitting, self.sitting.legal_moves()
        view = sitting.game.view(sitting.seat)
        self.console.print()
        self.say(question_words(view, legal), "bold")
        width = max(len(str(move)) for move in legal[:most])
        for number, move in enumerate(legal[:most], 1):
            plain = move.cards and move.verb != "take"  # the notation says it all
            words = "" if plain else answer_words(move, view, sitting.game.edition)
            words = "" if words.lower() == str(move).lower() else words
            line = Text.assemble((f"{number:4}  ", "bold"), f"{move!s:{width}}  ", (words, "dim"))
            line.rstrip()
            self.console.print(line)
        if len(legal) > most:
            self.say(f"      and {len(legal) - most} more: type 'moves' to see them", "dim")

    def hint(self) -> None:
        move = self.sitting.hint(self.adviser)
        self.say(f"Hint: {self.sitting.legal_moves().index(move) + 1}, {move}", "green")

    def undo(self) -> None:
        undone = self.sitting.undo()
        self.told = len(self.sitting.log)
        self.say("Your last move is taken back." if undone else "You have made no move to undo.")

    def save(self, name: str) -> None:
        if not name.isprintable():
            raise SettingError(f"{shown(name)} is no file's name")
        path = Path(os.path.expanduser(name)) if name else self.path
        if path.exists() and path.resolve() not in self.written:
            raise SettingError(f"the file {path} already exists; choose another name")
        self.write(path)
        self.say(f"Saved to {path}")

    def keep(self) -> bool:
        """Save as the game goes. If that fails, the person may still save elsewhere."""
        try:
            self.write(self.path)
        except OSError as error:
            self.say(f"The game is not saved: {error}. Try 'save FILE'.", "red")
            return False
        return True

    def write(self, path: Path) -> None:
        write(path, json.dumps(self.sitting.record()) + "\n")
        self.written.add(path.resolve())

    def take_leave(self) -> None:
        if self.keep():
            over = self.sitting.game.to_move is None
            command = (
                "To go over it: pandaspin replay" if over else "To go on: pandaspin play --resume"
            )
            self.say(f"\nThe game is saved. {command} {shlex.quote(str(self.path))}")

    def tell(self) -> None:
        for sentence in self.sitting.log[self.told :]:
            self.console.print(sentence)
        self.told = len(self.sitting.log)

    def show_table(self) -> None:
        view = self.sitting.game.view(self.sitting.seat)
        self.console.print("", terminal_table(view, self.sitting.names))

    def show_rules(self) -> None:
        for heading, paragraphs in rules_in_brief(self.sitting.game.edition).items():
            self.say(f"\n{heading}", "bold")
            self.console.print("\n".join(paragraphs))

    def say(self, words: str, style: str | None = None) -> None:
        lines = map(printable, words.split("\n"))
        self.console.print("\n".join(lines), style=style, soft_wrap=True)
