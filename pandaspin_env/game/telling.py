"""Playing a game while telling it to a viewer."""

from dataclasses import dataclass, replace

from ..formats.notation import Move
from ..render.abilities import ability_words
from ..render.events import Event, deal_event, move_events
from ..render.narration import Story
from ..render.phrases import capital, score_words, seat_words, value_words
from ..render.views import View
from .game import Game


@dataclass(frozen=True)
class Telling:
    """What a viewer learns of one move. It holds nothing that the viewer may not know."""

    story: Story
    now: View
    """The table after the move, and after any new deal."""
    scores: list[int]
    """In full: those of a view stop at 127."""

    @property
    def round_end(self) -> View | None:
        """If a new round was dealt: the table as the move left it, with nobody to move."""
        return self.story.after if self.now.round != self.story.before.round else None

    @property
    def sentences(self) -> list[str]:
        """The move and its effects, in English."""
        now, sentences = self.now, [capital(each) for each in self.story.sentences()]
        if self.round_end or now.winner is not None:
            sentences.append(f"The round ended, with {score_words(self.scores, now.viewer)}.")
        if self.round_end:
            sentences.append(opening(now))
        if now.winner is not None:
            sentences += [now.tie_break] if now.tie_break else []
            sentences.append(f"{capital(seat_words(now.winner, now.viewer))} won the game.")
        return sentences

    @property
    def events(self) -> list[Event]:
        """The same, as JSON data."""
        now, events = self.now, list(move_events(self.story))
        if self.round_end or now.winner is not None:
            ended = self.story.before.round
            events.append({"type": "round_end", "round": ended, "scores": self.scores})
        if self.round_end:
            events.append(deal_event(now))
        if now.winner is not None:
            events.append({"type": "game_end", "seat": now.winner, "tie": bool(now.tie_break)})
        return events


def play_and_tell(game: Game, move: Move, viewer: int | None, open_hands: bool = False) -> Telling:
    """Make a move, and tell it and its effects.

    Args:
        game: The game, which is changed.
        move: A legal move of the seat to move.
        viewer: The seat that is told, or None for an onlooker who sees all hands.
        open_hands: The seat sees all hands too.

    Raises:
        IllegalMoveError: The move is not legal. The game is unchanged.
    """
    past = game.copy()
    game.play(move)
    before, asked = seen_by(past, viewer, open_hands), past.view(past.to_move)
    after = now = seen_by(game, viewer, open_hands)
    if game.round != past.round:  # the new deal has swept the table, so play again and stop there
        past.end_with_round()
        past.play(move)
        after = replace(seen_by(past, viewer, open_hands), winner=None, last_round=False)
    return Telling(Story(move, asked, before, after, open_hands), now, game.scores)


def seen_by(game: Game, viewer: int | None, open_hands: bool) -> View:
    """The viewer's view. With `open_hands` it shows all hands, and still calls that seat "you"."""
    return replace(game.view(), viewer=viewer) if open_hands else game.view(viewer)


def opening(view: View) -> str:
    """The sentence that begins the round in play."""
    if view.herald_value is None:
        return f"Round {view.round} began."
    heralds = f"white {value_words(view.herald_value)}s"
    mandate = f"the mandate of the {view.mandate}, whose heralds are {heralds}"
    ability = f" Its ability: {ability_words(view.ability).rule}" if view.ability else ""
    return f"Round {view.round} began under {mandate}.{ability}"
