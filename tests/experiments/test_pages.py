"""The pages of `serve` and `replay`, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from pandaspin_agents.scripted.greedy import GreedyAgent
from pandaspin_env import Edition, Game
from pandaspin_experiments.cli import main
from support.browsing import PHONE, chromium, watched_page
from support.serving import MARKUP, saved, served
from support.stacking import dealt, play

expect.set_options(timeout=30_000)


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
    with served(seed=53) as url:
        page.goto(url)
        while wait_for(page, "#hint:enabled, #ending:not([hidden])") == "hint":
            page.keyboard.press("h")
            wait_for(page, ".hinted:focus")
            page.keyboard.press("Enter")
            wait_for(page, "#offers:not(:has(.hinted))")
        with page.expect_download() as download:
            page.click("#record")
        game = Game.from_record(json.loads(download.value.path().read_text()))
    assert max(game.scores) >= 15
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
        page.wait_for_selector("[data-card][tabindex='0']").focus()
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Space")
        bets = ["Bet a pair of 10s", "Bet a run from 9 to 10", "Bet a run from 10 to J"]
        expect(offers(page)).to_have_text(bets)
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#log")).to_contain_text("(blue 10 + water); water stood for 9.")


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
    page.click("#next")
    expect(page.locator("#log .fresh")).to_have_text("Seat 0 bet a single king with fire-K.")
    page.keyboard.press("End")
    expect(page.locator("#table")).to_contain_text("Seat 0 won the game.")
