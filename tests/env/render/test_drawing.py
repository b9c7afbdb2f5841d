from dataclasses import replace
from xml.etree import ElementTree

import pytest

import pandaspin_agents
from pandaspin_env import Edition, Game
from pandaspin_env.formats.names import SUIT_NAMES
from pandaspin_env.render.drawing import table_svg
from pandaspin_env.render.drawing.cards import card_face
from pandaspin_env.render.views import Card
from support.designing import some_edition
from support.serving import MARKUP
from support.stacking import dealt, play


def cards_in(svg):
    """Each card's words, by its name."""
    cards = ElementTree.fromstring(svg).iterfind(".//*[@data-card]")
    return {card.get("data-card"): list(card.itertext()) for card in cards}


def words_in(svg):
    return " ".join(" ".join(ElementTree.fromstring(svg).itertext()).split())


def test_the_picture_shows_sides_mandate_bet_and_turn():
    game = dealt("fire-3 fire-Q metal-3", "earth-4 earth-5 earth-element", mandate="tiger")
    play(game, "single 3: fire-3", "skip", "single 4: earth-4", "pass", "single 5: earth-5")
    svg = game.svg(0)
    assert cards_in(svg) == {
        "fire-3": ["fire-3, blue side up: 7 fire", "7", "fire-3"],
        "fire-Q": ["fire-Q, a herald, spins to K fire", "Q", "fire", "K", "herald"],
        "metal-3": ["metal-3, spins to 7 7 7", "3", "metal", "7\N{MULTIPLICATION SIGN}3"],
        "earth-5": ["earth-5, spins to 9 panda", "5", "earth", "9"],
    }
    for words in (
        "Round 1",
        "Mandate of the tiger An opponent who is still in the trick passes at once.",
        "To beat: a single 5, by seat 1",
        "It is your turn.",
        "1 point You 3 cards to move",
        "1 hidden",
    ):
        assert words in words_in(svg)
    assert "earth-element, beats any set" in cards_in(game._repr_svg_())["earth-element"]


def test_suits_differ_in_shape_and_not_only_in_colour():
    faces = (card_face(Card(f"{suit}-5", False, False, "K")) for suit in SUIT_NAMES)
    shapes = {ElementTree.fromstring(face).find("g/path").get("d") for face in faces}
    assert len(shapes) == len(SUIT_NAMES)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_any_position_draws_the_known_cards_and_no_others_at_one_size(players):
    edition = some_edition(players, hand_size=14, start_score=0, target_score=15)
    game, agent = (
        Game(players, 0, variant=True, edition=edition),
        pandaspin_agents.make("random", 0),
    )
    size = ElementTree.fromstring(game.svg(0)).get("viewBox")
    for number in range(40):
        game.play(agent.choose(game))
        view = game.view(0)
        svg = table_svg(view, narrow=number % 2)
        known = {card.name for seat in view.seats for card in (*seat.hand, *seat.laid)}
        assert cards_in(svg).keys() == known
        assert game.svg(0) == game.determinize(0, number).svg(0)
        assert number % 2 or ElementTree.fromstring(svg).get("viewBox") == size
        if game.winner is not None:
            break


def test_names_with_markup_stay_text():
    view = Game(2, 0, edition=Edition(Edition.house().to_dict() | {"name": MARKUP})).view()
    words = words_in(table_svg(view, ending=MARKUP, names=["<b>&\x00", ""]))
    assert words.count(MARKUP) == 2
    assert "<b>&?" in words


def test_the_rules_of_a_trick_are_drawn():
    view = replace(Game(2, 0).view(), inverted=True, forbidden=True)
    assert "Lower beats higher in this trick. Bombs and element" in words_in(table_svg(view))


@pytest.mark.parametrize("narrow", [False, True])
def test_the_picture_says_how_the_game_is_won_and_why_a_tie_went_as_it_did(narrow):
    view = Game(2, 0).view(0)
    goal = "When a round ends with someone on 15 points or more, the most points wins."
    assert goal in words_in(table_svg(view, narrow=narrow))
    tied = words_in(table_svg(replace(view, to_move=None, winner=1), narrow=narrow))
    assert "Seat 1 won the game. You and seat 1 tied on 1 point, and a tie goes to" in tied
