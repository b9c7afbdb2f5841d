"""A recorded game, move by move, and as text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pandaspin_agents import Agent
from pandaspin_env import Game, Move
from pandaspin_env.game.telling import opening, play_and_tell, seen_by
from pandaspin_env.render.phrases import capital, printable, seat_words
from pandaspin_env.render.views import View, table_text

from ...errors import blaming
from ..roster import PERSON
from .odds import Odds, odds_of
from .review import Review, Reviewer, mistake_words


@dataclass(frozen=True)
class Frame:
    """A position, and what came of it. The last has no move."""

    game: Game
    made: int
    """How many of the record's moves come before it."""
    number: int
    """Its move's place in the round's list in the record, from 1."""
    move: Move | None = None
    sentences: Sequence[str] = ()

    @property
    def place(self) -> str:
        """As the errors of a record name it."""
        return f"Round {self.game.round}, move {self.number}"


@dataclass(frozen=True)
class Replay:
    """A game to go over. Its methods raise `AgentError` if one of its agents fails."""

    game: Game
    """Before its first move."""
    moves: Sequence[Move]
    names: Sequence[str]
    """Who sat in each seat."""
    viewer: int | None = None
    """The seat that is called "you"."""
    open_hands: bool = True
    """False shows only what the viewer knew."""
    agent: Agent | None = None
    """Its probabilities and value are shown at each decision."""
    agent_name: str = ""
    reviewer: Reviewer | None = None
    reviewed: Sequence[int] = ()
    """The seats that the reviewer judges."""

    @cached_property
    def frames(self) -> list[Frame]:
        """Every position that the viewer is shown."""
        game, frames, number = self.game, list[Frame](), 1
        for made, move in enumerate(self.moves):
            before, game = game, game.copy()
            told = play_and_tell(game, move, self.viewer, self.open_hands)
            # Another seat's `skip` is secret, so what follows from it joins the move before.
            if frames and told.story.secret:
                frames[-1] = replace(frames[-1], sentences=[*frames[-1].sentences, *told.sentences])
            else:
                frames.append(Frame(before, made, number, move, told.sentences))
            number = number + 1 if game.round == before.round else 1
        return [*frames, Frame(game, len(self.moves), number)]

    @cached_property
    def reviews(self) -> dict[int, Review]:
        """By seat. Their keys are places among the frames."""
        positions, reviewer = [(frame.game, frame.move) for frame in self.frames], self.reviewer
        return (
            {seat: reviewer.review(positions, seat) for seat in self.reviewed} if reviewer else {}
        )

    @property
    def shown_names(self) -> list[str]:
        """Less the person's, where that is "you"."""
        seats = enumerate(self.names)
        return ["" if (seat, name) == (self.viewer, PERSON) else name for seat, name in seats]

    def view(self, frame: Frame) -> View:
        return seen_by(frame.game, self.viewer, self.open_hands)

    def odds(self, frame: Frame) -> Odds | None:
        """The agent's opinion, if the viewer is shown the mover's cards and there is a choice."""
        game = frame.game
        known = self.open_hands or self.viewer == game.to_move
        if not (self.agent and frame.move and known and len(game.legal_moves()) > 1):
            return None
        with blaming(self.agent_name):
            return odds_of(self.agent, game, frame.move)

    def text(self, tables: bool) -> Iterator[str]:
        """Lines, with the table at each deal and at the end, or with `tables` before every move."""
        seated = [f"seat {seat} is {name}" for seat, name in enumerate(self.shown_names) if name]
        seated += [] if self.viewer is None else [f"you are seat {self.viewer}"]
        yield "; ".join([f"Edition {printable(self.game.edition.name)}", *seated]) + "."
        yield opening(self.game.view())
        round_ = None
        for frame in self.frames:
            if tables or frame.game.round != round_ or frame.move is None:
                yield f"\n{table_text(self.view(frame))}\n"
            round_, mover = frame.game.round, seat_words(frame.game.to_move, self.viewer)
            if odds := self.odds(frame):
                value = "" if odds.value is None else f", value {odds.value:+.2f}"
                shares = "; ".join(f"{share:.0%} {move}" for move, share in odds.moves.items())
                yield f"     [{self.agent_name} for {mover}{value}] {shares}"
            for index, sentence in enumerate(frame.sentences):
                yield f"{'' if index else f'{frame.number}.':>4} {sentence}"
        for seat, review in self.reviews.items():
            whose = "your" if seat == self.viewer else f"seat {seat}'s"
            yield f"{capital(whose)} costliest moves ({review.by}):"
            for at, mistake in review.mistakes.items():
                frame = self.frames[at]
                yield f"    {frame.place}. {mistake_words(mistake, frame.game, self.viewer)}"
            if not review.mistakes:
                yield "    None was found."
