"""The pages of `serve` and `replay`, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from pandaspin_agents.scripted.greedy import GreedyAgent
from pandaspin_env import Edition, Game
from pandaspin_experiments.cli import main
from support.browsing import PHONE, chromium, watched_page
from support.faulty import RAISING, SLOW, Slow
from support.serving import MARKUP, saved, served
from support.stacking import dealt, edition_with, play

expect.set_options(timeout=30_000)
pytestmark = pytest.mark.filterwarnings("ignore::pandaspin_agents.EditionWarning")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page


def pick(page, *cards):
    for card in cards:
        page.click(f"[role=button][data-card={card}]")


def wait_for(page, selector):
    """The element's id, as soon as it is there. Playwright's own waits look ever less often."""
    script = """async (selector) => {
        const deadline = Date.now() + 30_000;
        while (!document.querySelector(selector) && Date.now() < deadline) {
            await new Promise((resume) => setTimeout(resume, 10));
        }
        return document.querySelector(selector).id;
    }"""
    return page.evaluate(script, selector)


def offers(page):
    return page.locator("#offers button")


def choose(page, words):
    offers(page).get_by_text(words, exact=True).click()


def test_a_whole_game_by_keyboard_and_its_record(page, tmp_path):
    with served(seed=53, edition=edition_with(hand_size=6, target_score=7)) as url:
        page.goto(url)
        awaited = "#hint:enabled, #go-on:focus, #ending:not([hidden])"
        while (found := wait_for(page, awaited)) != "ending":
            if found == "hint":
                page.keyboard.press("h")
                wait_for(page, ".hinted:focus")
            page.keyboard.press("Enter")
            wait_for(page, "#offers:not(:has(.hinted))")
        with page.expect_download() as download:
            page.click("#record")
        game = Game.from_record(json.loads(download.value.path().read_text()))
    assert max(game.scores) >= 7
    assert game.round > 1
    ending = "You won the game." if game.winner == 0 else "Seat 1 won the game."
    expect(page.locator("#question")).to_have_text(ending)
    expect(page.locator("#table")).to_contain_text(ending)


def test_the_mandate_is_asked_in_words_and_a_reload_keeps_the_game(page, tmp_path):
    game = dealt("fire-A earth-A fire-3 fire-4", "wood-3 wood-4 wood-5 wood-6", mandate="rat")
    with served(resume=saved(game, tmp_path)) as url:
        page.goto(url)
        pick(page, "fire-A")
        expect(offers(page)).to_have_text(["Bet a single ace"])
        expect(page.locator("#suggestions button")).to_have_text(["a pair of aces"])
        choose(page, "Bet a single ace")
        expect(page.locator("#question")).to_contain_text("Do you use the mandate of the rat?")
        page.reload()
        expect(offers(page)).to_contain_text(["herald in your bet", "offering", "Do not use it"])
        offers(page).first.click()
        pick(page, "fire-3")
        choose(page, "Discard fire-3")
        expect(page.locator("#log")).to_contain_text("You discarded fire-3 by the mandate.")


def test_water_is_declared_with_the_keyboard_alone(page, tmp_path):
    game = dealt("water-3 fire-3 fire-K", "wood-4 wood-5 wood-7")
    play(game, "single 3: water-3", "single 4: wood-4", "pass")
    play(game, "single 5: wood-5", "single K: fire-K", "pass")
    with served(resume=saved(game, tmp_path)) as url:
        page.goto(url)
        wait_for(page, "#hint:enabled")
        page.keyboard.press("ArrowRight")
        expect(page.locator("[data-card=fire-3]")).to_be_focused()
        page.keyboard.press("h")
        wait_for(page, ".hinted:focus")
        for key in ("Escape", "ArrowRight", "Space"):
            page.keyboard.press(key)
        bets = ["Bet a pair of 10s", "Bet a run from 9 to 10", "Bet a run from 10 to J"]
        expect(offers(page)).to_have_text(bets)
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#log")).to_contain_text(
            "(blue 10 + water); the water symbol stood for 9."
        )


def test_a_variant_move_on_a_phone(page, tmp_path):
    game = dealt("fire-Q earth-Q fire-5", "fire-4 wood-4 wood-9", mandate="dog", variant=True)
    game.play("set Qx2: fire-Q earth-Q")
    page.set_viewport_size(PHONE)
    with served(resume=saved(game, tmp_path), seat=1) as url:
        page.goto(url)
        expect(page.locator("[data-card=wood-9]")).to_be_in_viewport(ratio=1)
        assert page.locator("[data-card=wood-9]").bounding_box()["width"] >= 44
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        pick(page, "fire-4", "wood-4")
        choose(page, "Play as water, and bet a pair of kings")
        told = (
            "You played the heralds fire-4 as water and wood-4 as water, and bet a pair of kings."
        )
        expect(page.locator("#log")).to_contain_text(told)


def test_a_new_game_of_five_and_the_rules_of_an_edition_named_with_markup(page):
    edition = Edition(Edition.house().to_dict() | {"name": MARKUP})
    with served(edition=edition, agents=("random",)) as url:
        page.goto(url)
        expect(page.locator("#table")).to_contain_text(MARKUP)
        page.click("#show-rules")
        expect(page.locator("#rules")).to_contain_text(f"This game's edition is {MARKUP}.")
        page.keyboard.press("Escape")
        page.click("#show-new")
        page.get_by_label("Players").select_option("5")
        page.get_by_label("Opponent 4").select_option("random")
        page.locator("[name=mandate]").select_option("ox")
        page.get_by_role("button", name="Deal").click()
        expect(page.locator("#table")).to_contain_text("Seat 4random")
        expect(page.locator("#table")).to_contain_text("Mandate of the ox")


def test_a_replay_is_one_file_to_step_through(page, tmp_path, monkeypatch):
    assess = GreedyAgent.assess
    monkeypatch.setattr(GreedyAgent, "assess", lambda *args: assess(*args)._replace(value=0.5))
    game = dealt("fire-3 fire-K", "wood-4 wood-6", target_score=2)
    play(game, "single K: fire-K", "pass", "single 3: fire-3", "pass")
    record, path = saved(game, tmp_path, agents=[MARKUP, "<b>you</b>"]), tmp_path / "game.html"
    assert main(["replay", str(record), "--html", str(path), "--agent", "greedy"]) == 0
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
    expect(page.locator("#count")).to_contain_text("Move 2 of 4")
    page.keyboard.press("End")
    expect(page.locator("#table")).to_contain_text("Seat 0 won the game.")


def in_sight(page, *selectors):
    for selector in selectors:
        expect(page.locator(selector).first).to_be_visible()
        for each in page.locator(selector).all():
            expect(each).to_be_in_viewport(ratio=0.99)


def test_a_held_enter_answers_one_question_and_a_phone_shows_every_answer(page, tmp_path):
    hands = [f"{suit}-3 {suit}-4" for suit in ("wood", "water", "metal", "earth")]
    game = dealt("fire-8 earth-8", *hands, mandate="horse")
    page.set_viewport_size(PHONE)
    with served(resume=saved(game, tmp_path)) as url:
        page.goto(url)
        pick(page, "fire-8")
        page.keyboard.press("Tab")
        page.keyboard.down("Enter")
        expect(offers(page)).to_have_count(3)
        expect(offers(page).first).to_be_focused()
        page.keyboard.down("Enter")
        page.keyboard.up("Enter")
        in_sight(page, "#offers button", "#question", "#summary p", "#summary li")
        expect(page.locator("#summary")).to_contain_text("Mandate of the horse")
        expect(page.locator("#summary li").last).to_have_text("Seat 4: 1 2 cards")
        for key in ("ArrowLeft", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#log")).to_contain_text("You chose not to use the mandate.")


@pytest.mark.parametrize("size", [PHONE, {"width": 1280, "height": 720}])
def test_a_second_tap_on_a_suggestion_makes_no_move(page, tmp_path, size):
    game = dealt("fire-3 earth-3 fire-4 earth-4", "wood-5 wood-6 wood-7 wood-8")
    page.set_viewport_size(size)
    with served(resume=saved(game, tmp_path)) as url:
        page.goto(url)
        wait_for(page, "#suggestions button")
        for suggestion in page.locator("#suggestions button").all()[:3]:
            words, box = suggestion.inner_text(), suggestion.bounding_box()
            for _ in range(2):
                page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
                assert suggestion.bounding_box() == box
                expect(offers(page)).to_have_text([f"Bet {words}"])


def test_a_rounds_result_stays_until_the_player_goes_on(page, tmp_path):
    with served(resume=saved(dealt("fire-9", "wood-4"), tmp_path)) as url:
        page.goto(url)
        pick(page, "fire-9")
        choose(page, "Bet a single 9")
        for _ in range(2):
            expect(page.locator("#question")).to_have_text("Round 1 is over.")
            points = ["You: 2 points (+1 this round)", "Seat 1: 1 point (+0 this round)"]
            expect(page.locator("#points li")).to_have_text(points)
            expect(page.locator("#table")).to_contain_text("Your hand is empty.")
            expect(page.locator("#log")).not_to_contain_text("Round 2")
            page.reload()
        page.click("#go-on")
        expect(page.locator("#table")).to_contain_text("Round 2")
        expect(page.locator("#hint")).to_be_enabled()


def test_a_new_game_keeps_the_settings_and_the_last_game_with_its_review(page, tmp_path):
    game = dealt("fire-9 earth-9", "wood-4 wood-K", target_score=2)
    play(game, "single 9: fire-9", "single K: wood-K", "pass", "single 4: wood-4", "pass")
    with served(resume=saved(game, tmp_path), agents=("random",)) as url:
        page.goto(url)
        page.click("#again")
        expect(page.locator("[name=abilities]")).not_to_be_checked()
        page.get_by_label("Opponent 1").select_option("random")
        page.check("[name=variant]")
        page.locator("[name=mandate]").select_option("ox")
        page.get_by_role("button", name="Deal").click()
        expect(page.locator("#table")).to_contain_text("Mandate of the ox")
        page.reload()
        expect(page.locator("#table")).to_contain_text("Mandate of the ox")
        page.click("#show-new")
        expect(page.get_by_label("Opponent 1")).to_have_value("random")
        expect(page.locator("[name=mandate]")).to_have_value("ox")
        expect(page.locator("[name=variant]")).to_be_checked()
        page.get_by_role("link", name="Finished against greedy").click()
        page.click("#review")
        expect(page.locator("#mistakes")).to_contain_text("You chose to bet a single 9")
        page.click("#leave")
        expect(page.locator("#question")).to_have_text("Seat 1 won the game.")
        assert page.request.get(url + page.get_attribute("#record", "href")).ok


def test_the_form_tells_the_servers_mandate_and_can_undo_it(page):
    with served(mandate=("monkey",)) as url:
        page.goto(url)
        wait_for(page, "#table svg")
        page.click("#show-new")
        expect(page.locator("[name=mandate]")).to_have_value("monkey")
        page.locator("[name=mandate]").select_option(label="drawn each round")
        page.get_by_role("button", name="Deal").click()
        expect(page.locator("#table")).not_to_contain_text("Mandate of the monkey")


def test_the_page_recovers_from_a_lost_request_a_stale_tab_and_a_closed_game(page, tmp_path):
    game = dealt("fire-3 fire-8 fire-9", "wood-4 wood-5 wood-6")
    with served(resume=saved(game, tmp_path)) as url:
        page.route("**/advance", lambda route: route.abort(), times=1)
        page.goto(url)
        pick(page, "fire-3")
        choose(page, "Bet a single 3")
        expect(page.locator("#error")).to_contain_text("The server does not answer")
        expect(page.locator("#question")).to_contain_text("a single 4")
        expect(page.locator("#notice")).to_be_hidden()

        address = f"{url}api/games/{page.url.partition('#')[2]}"
        page.request.post(f"{address}/move", data={"move": "single 8: fire-8"})
        page.click("#hint")
        expect(page.locator("#error")).to_contain_text("The game has moved on")
        expect(page.locator("#question")).to_contain_text("You lead")

        page.request.delete(address)
        page.click("#hint")
        expect(page.locator("#error")).to_contain_text("no longer open")
        page.reload()
        wait_for(page, "#hint:enabled")
        page.set_viewport_size(PHONE)  # which asks for the game again
        wait_for(page, "#table svg[width='380']")
        expect(page.locator("#error")).to_contain_text("so here is a new one")


def test_an_opponent_that_raises_or_hangs_does_not_end_play(page, tmp_path):
    game = dealt("fire-3 fire-8", "wood-4 wood-5", "earth-9 earth-K")
    game.play("single 3: fire-3")
    Slow.thinking.clear(), Slow.done.clear()
    opponents = (f"mine={RAISING}", f"slow={SLOW}")
    with served(resume=saved(game, tmp_path), opponents=opponents, agents=("greedy",)) as url:
        page.goto(url)
        expect(page.locator("#error")).to_contain_text("Agent 'mine' raised KeyError")
        page.get_by_role("button", name="Let heuristic take this turn").click()
        expect(page.locator("#question")).to_have_text("Seat 2 is playing…")
        page.click("#show-new")
        page.get_by_label("Players").select_option("2")
        page.get_by_label("Opponent 1").select_option("greedy")
        page.get_by_role("button", name="Deal").click()
        expect(page.locator("#table")).to_contain_text("Seat 1greedy")
        Slow.done.set()


def test_a_replay_on_a_phone_shows_the_mover_and_the_review(page, tmp_path):
    hands = [f"{suit}-4 {suit}-K" for suit in ("wood", "water", "metal", "earth")]
    game, path = dealt("fire-9 earth-9", *hands, target_score=2), tmp_path / "game.html"
    play(game, "single 9: fire-9", "single K: wood-K", *["pass"] * 4, "single 4: wood-4")
    assert main(["replay", str(saved(game, tmp_path)), "--html", str(path)]) == 0
    page.set_viewport_size(PHONE)
    page.goto(path.as_uri())
    for seat in range(5):
        in_sight(page, f"[data-hand='{seat}'] [data-card]", "#move", "#graph")
        page.click("#next")
    page.keyboard.press("c")
    expect(page.locator("#mistakes .current")).to_contain_text("Seat 0 chose to bet a single 9")
    expect(page.locator("#table .played")).to_have_attribute("data-card", "fire-9")
    page.keyboard.press("n")
    expect(page.locator("#count")).to_have_text("Move 6 of 7. Seat 0 will play")
    page.locator("#seat").select_option("1")
    page.click("#seat-next")
    expect(page.locator("#move")).to_have_text("single 4: wood-4")
    assert len(page.get_attribute("#graph polyline", "points").split()) == 2
