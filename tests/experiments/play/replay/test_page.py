"""The page of `replay`, in a real browser."""

import pytest
from playwright.sync_api import expect

from pandaspin_agents import Agent, Assessment
from pandaspin_agents.scripted.greedy import GreedyAgent
from pandaspin_experiments.cli import main
from support.browsing import PHONE, in_sight
from support.serving import MARKUP, saved
from support.stacking import dealt, play

pytestmark = pytest.mark.filterwarnings("ignore::pandaspin_agents.EditionWarning")


def test_a_replay_is_one_file_to_step_through(page, tmp_path, monkeypatch):
    assess = GreedyAgent.assess
    monkeypatch.setattr(GreedyAgent, "assess", lambda *args: assess(*args)._replace(value=0.5))
    game = dealt("fire-3 fire-K", "wood-4 wood-6", target_score=2)
    play(game, "single K: fire-K", "pass", "single 3: fire-3", "pass")
    record, path = saved(game, tmp_path, agents=[MARKUP, "<b>you</b>"]), tmp_path / "game.html"
    assert (
        main(["replay", str(record), "--html", str(path), "--agent", "greedy", "--no-review"]) == 0
    )
    page.goto(path.as_uri())
    expect(page.locator("#move")).to_have_text("single K: fire-K")
    expect(page.locator("#odds div")).to_have_text(
        ["single 3: fire-3100.0%", "single K: fire-K0.0%"]
    )
    expect(page.locator("#table")).to_contain_text("<img src=x")
    expect(page.locator("#table")).to_contain_text("<b>you</b>")
    expect(page.locator("#value")).to_contain_text("greedy values the position at 0.50")
    expect(page.locator("#log .fresh")).to_have_text("Seat 0 bet a single king with fire-K.")
    page.click("#next")
    expect(page.locator("#move")).to_have_text("pass")
    page.get_by_text("Seat 0 bet a single 3").click()
    expect(page.locator("#move")).to_have_text("single 3: fire-3")
    page.goto(f"{path.as_uri()}#1")
    expect(page.locator("#count")).to_contain_text("Round 1, move 2")
    page.keyboard.press("End")
    expect(page.locator("#table")).to_contain_text("Seat 0 won the game.")


def test_a_replay_on_a_phone_shows_the_mover_and_the_review(page, tmp_path):
    hands = [f"{suit}-4 {suit}-K" for suit in ("wood", "water", "metal", "earth")]
    game, path = dealt("fire-9 earth-9", *hands, target_score=2), tmp_path / "game.html"
    play(game, "single 9: fire-9", "single K: wood-K", *["pass"] * 4, "single 4: wood-4")
    assert main(["replay", str(saved(game, tmp_path)), "--html", str(path)]) == 0
    page.set_viewport_size(PHONE)
    page.goto(path.as_uri())
    for seat in range(5):
        in_sight(page, f"[data-hand='{seat}'] [data-card]", "#move", "#to-beat")
        page.click("#next")
    page.keyboard.press("c")
    expect(page.locator("#mistakes .current")).to_contain_text("Seat 0 chose to bet a single 9")
    expect(page.locator("#table .played")).to_have_attribute("data-card", "fire-9")
    page.keyboard.press("n")
    expect(page.locator("#count")).to_have_text("Round 1, move 6. Seat 0 will play")
    page.locator("#seat").select_option("1")
    page.click("#seat-next")
    expect(page.locator("#move")).to_have_text("single 4: wood-4")
    assert len(page.get_attribute("#graph polyline", "points").split()) == 2


def page_of(game, tmp_path, *options, **more):
    path = tmp_path / "game.html"
    assert main(["replay", str(saved(game, tmp_path, **more)), "--html", str(path), *options]) == 0
    return path.as_uri()


def thrown_away_in_seat_1():
    game = dealt("wood-3 wood-4 wood-K", "fire-5 fire-9 earth-9", target_score=2)
    play(game, "single 3: wood-3", "single 5: fire-5", "pass", "single 9: fire-9")
    return game


@pytest.mark.parametrize("height", [585, 800])
def test_a_persons_review_opens_at_their_costliest_move_with_the_better_cards(
    page, tmp_path, height
):
    page.set_viewport_size({"width": 1280, "height": height})
    game, names = thrown_away_in_seat_1(), ["hard", "person"]
    page.goto(page_of(game, tmp_path, "--agent", "greedy", agents=names))
    expect(page.locator("#seat")).to_have_value("1")
    expect(page.locator("#count")).to_have_text("Round 1, move 4. You will play")
    expect(page.locator("#better")).to_contain_text("set 9x2: fire-9 earth-9")
    expect(page.locator("#table .better")).to_have_count(2)
    expect(page.locator("#mistakes .current")).to_contain_text("You chose to bet a single 9")
    in_sight(page, "#mistakes .current", "#better")
    assert "seat 1" not in page.inner_text("body").lower()


def test_a_seat_that_was_not_reviewed_says_so(page, tmp_path):
    page.goto(page_of(thrown_away_in_seat_1(), tmp_path, "--seat", "1"))
    page.locator("#seat").select_option("0")
    expect(page.locator("#unjudged")).to_be_visible()


def test_a_move_has_one_number_and_one_address_whoever_is_shown_it(page, tmp_path):
    game = dealt("fire-3 fire-7", "wood-4 wood-9", mandate="goat")
    play(game, "single 3: fire-3", "skip", "single 9: wood-9")
    for options in ([], ["--seat", "1"]):
        page.goto("about:blank")
        page.goto(page_of(game, tmp_path, "--no-review", *options) + "#2")
        expect(page.locator("#count")).to_contain_text("Round 1, move 3.")
        expect(page.locator("#log .fresh")).to_have_attribute("data-number", "3")


class Lowest(Agent):
    def decide(self, observations, masks):
        return masks.argmax(axis=1)

    def assess(self, observation):
        weights = observation["action_mask"] / observation["action_mask"].cumsum().clip(1)
        return Assessment(weights / weights.sum(), 0.0)


@pytest.mark.parametrize(
    "size", [PHONE, {"width": 1280, "height": 585}, {"width": 1280, "height": 900}]
)
def test_an_unlikely_move_that_was_made_is_in_sight(page, tmp_path, monkeypatch, size):
    monkeypatch.setattr("pandaspin_agents.make", lambda *_: Lowest())
    game = dealt(
        "fire-3 fire-5 fire-7 fire-9 fire-J fire-K", "wood-3 wood-4 wood-5 wood-6 wood-7 wood-8"
    )
    game.play("single K: fire-K")
    page.set_viewport_size(size)
    page.goto(page_of(game, tmp_path, "--no-review", "--agent", "lowest"))
    expect(page.locator("#odds div")).to_have_count(5)
    in_sight(page, "#odds .played")
