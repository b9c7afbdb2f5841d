"""Playing a game while telling it to a viewer."""

from dataclasses import replace

from ..formats.notation import Move
from ..render.abilities import ability_words
from ..render.narration import Story
from ..render.phrases import capital, seat_words, series, value_words
from ..render.views import View
from .game import Game


def play_and_tell(game: Game, move: Move, viewer: int | None) -> list[str]:
    """Make a move, and tell it and its effects.

    Args:
        game: The game, which is changed.
        move: A legal move of the seat to move.
        viewer: The seat that is told, or None for an onlooker who sees all hands.

    Returns:
        Sentences that hold nothing that the viewer may not know.

    Raises:
        IllegalMoveError: The move is not legal. The game is unchanged.
    """
    past = game.copy()
    game.play(move)
    before, asked, dealt = past.view(viewer), past.view(past.to_move), game.round != past.round
    after = round_end(past, move, viewer) if dealt else game.view(viewer)
    sentences = [capital(each) for each in Story(move, asked, before, after).sentences()]
    if dealt or game.winner is not None:
        scores = (f"{n} for {seat_words(seat, viewer)}" for seat, n in enumerate(game.scores))
        sentences.append(f"The round ended. Points: {series(scores)}.")
    if dealt:
        sentences.append(opening(game))
    if game.winner is not None:
        if after.tie_break:
            sentences.append(after.tie_break)
        sentences.append(f"{capital(seat_words(game.winner, viewer))} won the game.")
    return sentences


def round_end(game: Game, move: Move, viewer: int | None) -> View:
    """Show the table as a move leaves it, before the next deal sweeps it.

    Args:
        game: The position before a move that ends the round. It is not changed.
        move: That move.
        viewer: A seat, or None for an onlooker.

    Returns:
        A view with nobody to move. It has a winner only if the game ends there.
    """
    ahead, stopped = game.copy(), game.copy()
    ahead.play(move)
    if ahead.round == game.round:
        return ahead.view(viewer)
    stopped.end_with_round()
    stopped.play(move)
    return replace(stopped.view(viewer), winner=None, last_round=False)


def opening(game: Game) -> str:
    """The sentence that begins the round in play."""
    view = game.view()
    if view.herald_value is None:
        return f"Round {game.round} began."
    heralds = f"white {value_words(view.herald_value)}s"
    mandate = f"the mandate of the {view.mandate}, whose heralds are {heralds}"
    ability = f" Its ability: {ability_words(view.ability).rule}" if view.ability else ""
    return f"Round {game.round} began under {mandate}.{ability}"
