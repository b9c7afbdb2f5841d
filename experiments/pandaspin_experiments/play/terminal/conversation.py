"""The conversation of `pandaspin play`."""

import os
import shlex
from collections.abc import Callable
from pathlib import Path

from rich.console import Console, RenderableType
from rich.text import Text

import pandaspin_agents
from pandaspin_agents.registry import is_built_in
from pandaspin_env import Move, PandaSpinError, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.render.phrases import capital, printable, series
from pandaspin_env.render.questions import answer_words, question_words

from ..advice import Adviser
from ..rules import rules_in_brief
from ..saves import SaveFile
from ..session import Session
from .table import terminal_table

LISTED = 30  # moves, unless all are asked for
HELP = """\
Type a move's number, or the move itself, such as 'set 7x2: fire-7 earth-7'. Or:
  hint         suggest a move          moves   list every legal move
  undo         take back your last     table   show the table again
  save [FILE]  save, or save a copy    rules   the rules in brief
  quit         stop; the game is saved after every move"""


class Terminal:
    """Plays a session on standard input and output.

    Args:
        session: The game.
        adviser: Gives hints.
        file: Where the game is saved after every move.
    """

    def __init__(self, session: Session, adviser: Adviser, file: SaveFile) -> None:
        self.session, self.adviser, self.file = session, adviser, file
        self.console = Console(markup=False, highlight=False, emoji=False)
        self.told = session.now.seen

    def run(self) -> None:
        """Play until the game ends or the person stops.

        Raises:
            AgentError: An opponent failed. The game has been saved.
        """
        self.file.save(self.session.record())
        self.console.print(HELP, style="dim")
        if levels := pandaspin_agents.LEVELS:
            self.say(f"For a level, start with --opponents {series(levels, 'or')}.", "dim")
        self.console.print()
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
        if self.session.now.waiting:
            self.keep()  # an agent may hang
        while self.session.now.waiting:
            self.session.advance()
            self.tell()
        self.keep()
        self.show_table()
        return self.session.game.to_move is not None

    def ask(self) -> bool:
        """Prompt until the position changes. False if the person quits."""
        game = self.session.game
        self.list_moves(LISTED)
        while self.session.game is game:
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
        legal = self.session.now.legal_moves()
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
            self.session.play(legal[int(line) - 1])
        else:
            self.session.play(Move.parse(line))

    def list_moves(self, most: int) -> None:
        session, legal = self.session, self.session.now.legal_moves()
        view = session.game.view(session.seat)
        self.console.print()
        self.say(question_words(view, legal), "bold")
        width = max(len(str(move)) for move in legal[:most])
        for number, move in enumerate(legal[:most], 1):
            plain = move.cards and move.verb != "take"  # the notation says it all
            words = "" if plain else answer_words(move, view, session.game.edition)
            words = "" if words.lower() == str(move).lower() else words
            line = Text.assemble((f"{number:4}  ", "bold"), f"{move!s:{width}}  ", (words, "dim"))
            line.rstrip()
            self.console.print(line)
        if len(legal) > most:
            self.say(f"      and {len(legal) - most} more: type 'moves' to see them", "dim")

    def hint(self) -> None:
        now = self.session.now
        move = self.adviser.hint(now.game)
        self.say(f"Hint: {now.legal_moves().index(move) + 1}, {move}", "green")

    def undo(self) -> None:
        undone = self.session.undo()
        self.told = len(self.session.now.log)
        self.say("Your last move is taken back." if undone else "You have made no move to undo.")

    def save(self, name: str) -> None:
        if not name.isprintable():
            raise SettingError(f"{shown(name)} is no file's name")
        if name:
            path = Path(os.path.expanduser(name))
            self.file.copy(self.session.record(), path)
            self.say(f"Saved to {path}")
        elif self.keep():
            self.say(f"Saved to {self.file.path}")

    def keep(self) -> bool:
        """Save as the game goes. If that fails, the person may still save elsewhere."""
        old = self.file.path
        try:
            new = self.file.save(self.session.record())
        except OSError as error:
            self.say(f"The game is not saved: {error}. Try 'save FILE'.", "red")
            return False
        if new != old:
            self.say(f"Another program has changed {old}, so this game goes to {new}.", "yellow")
        return True

    def take_leave(self) -> None:
        if not self.keep():
            return
        session, path = self.session, str(self.file.path)
        if session.game.to_move is None:
            purpose, command = "go over it", ["replay", path]
        else:
            purpose, command = "go on", ["play", "--resume", path]
            if not all(map(is_built_in, session.sources.values())):
                sources = ((name, session.sources[name]) for name in session.opponents)
                entries = (a if a == printable(b) else f"{a}={b}" for a, b in sources)
                command += ["--opponents", *entries]
        self.say(f"\nThe game is saved. To {purpose}: pandaspin {shlex.join(command)}")

    def tell(self) -> None:
        """Print what is new in the log, with a round's result before the next round's opening."""
        now = self.session.now
        lines: list[RenderableType] = [*now.log[self.told :]]
        if lines and now.round_end:
            lines[-1:-1] = ["", terminal_table(now.round_end, self.session.names), ""]
        for line in lines:
            self.console.print(line)
        self.told = len(now.log)

    def show_table(self) -> None:
        view = self.session.game.view(self.session.seat)
        self.console.print("", terminal_table(view, self.session.names))

    def show_rules(self) -> None:
        for heading, paragraphs in rules_in_brief(self.session.game.edition, picture=False).items():
            self.say(f"\n{heading}", "bold")
            self.console.print("\n".join(paragraphs))

    def say(self, words: str, style: str | None = None) -> None:
        lines = map(printable, words.split("\n"))
        self.console.print("\n".join(lines), style=style, soft_wrap=True)
