"""An agent that reads prompts, such as a language model."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from pandaspin_env import Edition, Game, IllegalMoveError, MalformedMoveError, Move, SettingError
from pandaspin_env.envs.seating.agents import ForfeitError
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import whole
from pandaspin_env.game.prompting import Decision, Prompt, decisions_of, make_prompt
from pandaspin_env.render.prompt import HOW_TO_REPLY
from pandaspin_env.typing import Array, Bytes, FilePath

from .base import Agent
from .observations import as_history

MAX_UNFINISHED = 65_536  # moves begun; the oldest are of games that were abandoned
MAX_ANSWER = 1000

_BLUE_SIDE = re.compile(r"([a-z]-\w+)\[(?:[\dJQKA ]|water|bamboo|panda|fire)*\]", re.IGNORECASE)
_TAG = r"</?(?!pass|skip|activate|offer)[a-z]\w*>"
_LATEX = r"\\(?:boxed|fbox|text\w*|math\w*|displaystyle)\b|\\[][()\\,;! ]"
_MARKS = r"^\s*[->] |[][*_`\"'\u201c\u201d$#{}()]"
_MARKUP = re.compile(f"{_TAG}|{_LATEX}|{_MARKS}", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:(?:my |the )?(?:final )?(?:answer|move|choice)(?: is)?|i (?:choose|pick|select))?"
    r"[: ]*(?:(?:move|option|number) )?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"([0-9]{1,9})(?: ?[.:]? (.+))?")


class TextAgent(Agent):
    """Plays by asking a function for each whole move, in the words of `Game.prompt`.

    It is asked once for a move, however many actions that takes, and not for a forced one. The
    last line of its reply is the move's number or its notation. After an illegal reply it is
    asked again, with the reason; `tallies["illegal replies"]` counts those replies.

    An observation does not hold its seat's number, so in an environment the prompt calls the agent
    seat 0. It tells the round so far if the environment has `history`.

    Args:
        reply: From a prompt to a reply. What it raises is passed on.
        seed: Unused, as `reply` has all the chance. Every agent takes one.
        edition: The edition that it will play, or its file. None is the house edition.
        rules: Begin each prompt with the rules in brief.
        retries: How often to ask again for one move. After that it raises `ForfeitError`.

    Raises:
        SettingError: `reply` is not a function, or `retries` is not a whole number.

    Example:
        >>> game = Game(players=2, seed=0)
        >>> agent = TextAgent(lambda prompt: "I will keep my pairs.\\n1")
        >>> agent.choose(game) == game.legal_moves()[0]
        True
    """

    history = "all"
    batched = False

    def __init__(
        self,
        reply: Callable[[str], str],
        seed: int | None = None,
        edition: Edition | FilePath | None = None,
        *,
        rules: bool = True,
        retries: int = 1,
    ) -> None:
        if not callable(reply):
            raise SettingError(f"reply must be a function from prompt to text, not {shown(reply)}")
        self.reply, self.rules, self.retries = reply, rules, whole("retries", retries, 0)
        # The rest of each move begun, by what will be seen next. This is not the agent's memory,
        # which would be rebuilt after an undo by asking every earlier question again.
        self._unfinished: dict[bytes, list[list[Decision]]] = {}
        super().__init__(seed, edition)

    def decide(self, observations: Bytes, masks: Bytes, history: Bytes | None = None) -> Array:
        """Give the next action of each row's move, and ask for the move if it is a new one."""
        histories = [None] * len(observations) if history is None else list(history)
        return np.array(list(map(self._next_action, observations, histories)), np.int64)

    def choose(self, game: Game) -> Move:
        """Ask for a whole move with `game.prompt`, which gives the seats their true numbers.

        Raises:
            IllegalMoveError: The game is over.
            ForfeitError: The replies were illegal.
        """
        seat, moves = self._sit_at(game), game.legal_moves()
        if len(moves) == 1:
            return moves[0]
        return self._ask(Prompt(game.prompt(seat, rules=self.rules), moves))

    def _extras(self, observation: Mapping[str, Any], memory: Any, rows: int) -> dict[str, Any]:
        """As much history as the environment has. The prompt says if some is missing."""
        if observation.get("history") is None:
            return {}
        events = np.shape(observation["history"])[-2:-1]
        return {"history": as_history(observation, rows, max((1, *events)), self)}

    def _next_action(self, observation: Bytes, history: Bytes | None) -> int:
        key = _key(observation, history)
        if key in self._unfinished:
            # Games that look the same may share a key. The latest move is never an abandoned one.
            decisions = self._unfinished[key].pop()
            if not self._unfinished[key]:
                del self._unfinished[key]
        else:
            move = self._ask(make_prompt(observation, history, self.edition, rules=self.rules))
            decisions = decisions_of(move, observation, self.edition)
        now, *rest = decisions
        if rest:
            self._unfinished.setdefault(_key(rest[0].observation, history), []).append(rest)
            if len(self._unfinished) > MAX_UNFINISHED:
                del self._unfinished[next(iter(self._unfinished))]
        return now.action

    def _ask(self, prompt: Prompt) -> Move:
        text = prompt.text
        for _ in range(1 + self.retries):
            reply = self.reply(text)
            try:
                return read_reply(reply, prompt.moves)
            except (IllegalMoveError, MalformedMoveError) as error:
                self.tallies["illegal replies"] += 1
                reason = str(error)
            text = f"{prompt.text}\n\nYour last reply was refused: {reason}. {HOW_TO_REPLY}"
        raise ForfeitError(f"the text agent forfeits after an illegal reply: {reason}")


def read_reply(reply: object, moves: Sequence[Move]) -> Move:
    """Find the move that a reply's last line names, by its number from 1, its notation, or both.

    Markdown, LaTeX and a label such as `Answer:` are ignored. Nothing is guessed from other words.

    Raises:
        MalformedMoveError: The line names no move.
        IllegalMoveError: It names one that is not among `moves`.
    """
    if not isinstance(reply, str | int | np.integer):
        raise MalformedMoveError(f"a reply must be text, not {shown(reply)}")
    line = next(filter(None, map(_words, reversed(str(reply).splitlines()))), "").rstrip(" .!")
    answer = _LABEL.sub("", line, count=1)
    numbered = _NUMBERED.fullmatch(answer)
    if numbered and not 1 <= int(numbered[1]) <= len(moves):
        raise IllegalMoveError(f"the moves are numbered 1 to {len(moves)}, not {numbered[1]}")
    if numbered and not numbered[2]:
        return moves[int(numbered[1]) - 1]
    try:
        move = Move.parse(numbered[2] if numbered else answer)
    except MalformedMoveError:
        raise MalformedMoveError(
            f"its last line, {shown(line)}, is neither a move nor a move's number"
        ) from None
    if numbered and move != moves[int(numbered[1]) - 1]:
        raise IllegalMoveError(f"move {numbered[1]} is not {str(move)!r}")
    if move not in moves:
        raise IllegalMoveError(f"{str(move)!r} is not one of the legal moves")
    return move


def _words(line: str) -> str:
    """A line without its markup. Each mark leaves a space, so that `[1][2]` is not 12."""
    if len(line := line.strip()) > MAX_ANSWER:
        raise MalformedMoveError(f"its last line has over {MAX_ANSWER:,} characters")
    return " ".join(_MARKUP.sub(" ", _BLUE_SIDE.sub(r"\1 ", line)).split())


def _key(observation: Bytes, history: Bytes | None) -> bytes:
    """A history does not grow in the middle of a move, so the next one's is known."""
    story = b"" if history is None else history.tobytes()
    return hashlib.blake2b(observation.tobytes() + story, digest_size=16).digest()
