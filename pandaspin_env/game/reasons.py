"""Why a move is illegal, worked out by comparing it with the moves that the engine allows."""

from ..engine.rules.bets import BOMB_WIDTH, KIND, LENGTH, WIDTH, Kind
from ..errors import listed
from ..formats.names import BET_NAMES
from ..formats.notation import Move
from ..render.abilities import ability_words
from ..render.phrases import QUESTIONS
from ..render.views import View

_FROM_THE_HAND = ("bet", "pass", "play", "discard", "give", "spin")


def why_illegal(move: Move, view: View, legal: list[Move]) -> str:
    if view.to_move is None or view.question is None:
        return "the game is over"
    options = f"Legal moves: {'; '.join(map(str, legal[:8]))}"
    if len(legal) > 8:
        options += f"; and {len(legal) - 8} more"
    reason = _turn_reason(move, view, legal) if view.question == "turn" else None
    if move.verb in _FROM_THE_HAND and (reason or any(each.verb == move.verb for each in legal)):
        hand = {card.name for card in view.seats[view.to_move].hand}
        if missing := [card for card in move.cards if card not in hand]:
            reason = f"seat {view.to_move} does not hold {listed(missing)}"
    return f"{reason or f'seat {view.to_move} is to {QUESTIONS[view.question]}'}. {options}"


def _turn_reason(move: Move, view: View, legal: list[Move]) -> str | None:
    if move.symbols:
        if not view.variant:
            return "the variant is off"
        if not any(each.symbols for each in legal):
            return "the variant needs a herald, a standing bet, and no bet of yours in this trick"
        return "only heralds play as symbols, and those used as water must make a bet that beats"
    if move.verb == "pass":
        return "the leader cannot pass"
    barred = move.verb == "play" or (move.bet or "").startswith("bomb")
    if barred and view.forbidden:
        return ability_words("forbid").lasting
    if move.verb == "play":
        if not move.cards[0].endswith("element"):
            return "only an element card is played so; a bet reads like 'single 7: fire-7'"
        if view.standing is None:
            return "an element card leads only from a hand with nothing else"
        return f"{move.cards[0]} does not beat {view.standing}"
    return _bet_reason(move, view, legal) if move.bet else None


def _bet_reason(move: Move, view: View, legal: list[Move]) -> str:
    """Either the bet is no answer to the standing one, or these cards do not make it."""
    bet = BET_NAMES.index(str(move.bet))
    declarable = any(each.bet == move.bet and not each.symbols for each in legal)
    if view.standing and not declarable:
        needed = _what_beats(BET_NAMES.index(view.standing), bet, view.inverted)
        if needed:
            allows = ability_words(view.ability).allows if view.ability else ""
            also = f". With a herald in your hand you may also {allows}" * bool(allows)
            also *= not view.standing.startswith("bomb")
            return f"{move.bet} does not beat {view.standing}: that takes {needed}{also}"
    hand = {card.name: card for card in view.seats[view.to_move or 0].hand}
    cards = " ".join(str(hand.get(name, name)) for name in move.cards)
    unpaid = f"{cards} cannot be laid as {move.bet}"
    if KIND[bet] == Kind.SET and WIDTH[bet] >= BOMB_WIDTH:
        return f"{unpaid}, which needs exactly {WIDTH[bet]} values, with water among them"
    if KIND[bet] == Kind.BOMB and not view.standing and not declarable:
        return f"a bomb cannot lead here, or {unpaid}"
    return unpaid


def _what_beats(standing: int, bet: int, inverted: bool) -> str | None:
    """What the bet lacks, if anything. This only words a refusal that the engine has made."""
    if KIND[standing] == Kind.BOMB:
        stronger = KIND[bet] == Kind.BOMB and bet > standing
        return None if stronger else "a larger bomb, or one as large and higher"
    if KIND[bet] == Kind.BOMB:
        return None
    if (LENGTH[bet], WIDTH[bet]) != (LENGTH[standing], WIDTH[standing]):
        return "the same kind and size, or a bomb"
    if inverted:
        return None if bet < standing else "a lower top value in this trick"
    return None if bet > standing else "a higher top value"
