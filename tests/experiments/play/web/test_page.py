"""The page of `serve`, in a real browser."""

import json
from itertools import count
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from pandaspin_agents import make
from pandaspin_env import Edition, Game
from pandaspin_env.constants import VALUE_NAMES
from pandaspin_env.formats.names import CARD_NAMES
from pandaspin_experiments.play.web import games
from support.browsing import PHONE, in_sight, wait_for, watched_page
from support.faulty import RAISING, SLOW, Slow
from support.serving import MARKUP, saved, served
from support.stacking import dealt, edition_with, play

pytestmark = pytest.mark.filterwarnings("ignore::pandaspin_agents.EditionWarning")
SLOW_CLOCK = "{ const wait = setTimeout; setTimeout = (then, ms) => wait(then, 3 * ms); 0 }"
HURRY = "{ const wait = setTimeout; setTimeout = (then, ms) => wait(then, ms / 20); }"


def pick(page, *cards):
    for card in cards:
        page.click(f"[role=button][data-card={card}]")


def offers(page):
    return page.locator("#offers button")


def choose(page, *answers):
    for words in answers:
        offers(page).get_by_text(words, exact=True).click()


def settled(page):
    wait_for(page, "#panel:not(.settling)")


def places(page, selector):
    script = "(all) => all.map((each) => each.getBoundingClientRect().toJSON())"
    return page.eval_on_selector_all(selector, script)


def test_a_whole_game_by_keyboard_and_its_record(page, tmp_path):
    with served(seed=53, edition=edition_with(hand_size=6, target_score=7)) as url:
        page.add_init_script(HURRY)
        page.goto(url)
        awaited = "#hint:enabled, #go-on:focus, #ending:not([hidden])"
        while (found := wait_for(page, awaited)) != "ending":
            if found == "hint":
                page.keyboard.press("h")
                wait_for(page, "#offers .hinted")
                page.keyboard.press("h")
            settled(page)
            page.keyboard.press("Enter")
            wait_for(
                page,
                f"#panel:not(:has({'#offers .hinted' if found == 'hint' else '#go-on:focus'}))",
            )
        with page.expect_download() as download:
            page.click("#record")
        assert download.value.suggested_filename == "pandaspin-game-1.json"
        expect(page.locator("#ending")).to_contain_text("pandaspin replay pandaspin-game-1.json")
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
        wait_for(page, "#offers .hinted")
        settled(page)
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
        choose(page, "Play as symbols…", "Water", "Water", "K \N{MULTIPLICATION SIGN}2")
        told = "You played the heralds fire-4 and wood-4 as water symbols, and bet a pair of kings."
        expect(page.locator("#log")).to_contain_text(told)


def test_a_new_game_of_five_and_the_rules_of_an_edition_named_with_markup(page):
    edition = Edition(Edition.house().to_dict() | {"name": MARKUP})
    with served(edition=edition, agents=("random",)) as url:
        page.goto(url)
        expect(page.locator("#table")).to_contain_text(MARKUP)
        page.click("#show-rules")
        expect(page.locator("#rules h3").first).to_have_text("How to use this page")
        for words in ("dashed gold outline", "The grid has", "no water symbol"):
            expect(page.locator("#rules")).to_contain_text(words)
        expect(page.locator("#rules")).to_contain_text(f"This game's edition is {MARKUP}.")
        page.keyboard.press("Escape")
        page.click("#show-new")
        page.get_by_label("Players").select_option("5")
        page.get_by_label("Opponent 4").select_option("random")
        page.locator("[name=mandate]").select_option("ox")
        expect(page.locator("#about-mandate")).to_contain_text("may equal the standing bet")
        expect(page.locator("#about-levels")).to_contain_text("easy mostly makes")
        page.get_by_role("button", name="Deal").click()
        expect(page.locator("#table")).to_contain_text("Seat 4random")
        expect(page.locator("#table")).to_contain_text("Mandate of the ox")


def test_a_held_enter_answers_one_question_and_a_phone_shows_every_answer(page, tmp_path):
    hands = [f"{suit}-3 {suit}-4" for suit in ("wood", "water", "metal", "earth")]
    game = dealt("fire-8 earth-8", *hands, mandate="horse")
    page.set_viewport_size(PHONE)
    with served(resume=saved(game, tmp_path)) as url:
        page.goto(url)
        pick(page, "fire-8")
        settled(page)
        page.keyboard.press("Tab")
        page.keyboard.down("Enter")
        expect(offers(page)).to_have_count(3)
        expect(offers(page).first).to_be_focused()
        settled(page)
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
        for _ in range(2):
            expect(page.locator("#table")).to_contain_text("Round 2")
            expect(page.locator("#hint")).to_be_enabled()
            page.reload()


def test_a_new_game_keeps_the_settings_and_the_last_game_with_its_review(page, tmp_path):
    game = dealt("fire-9 earth-9", "wood-4 wood-K", target_score=2)
    play(game, "single 9: fire-9", "single K: wood-K", "pass", "single 4: wood-4", "pass")
    with served(resume=saved(game, tmp_path), agents=("random",), adviser="master") as url:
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
        expect(page.locator("#mistakes .current")).to_contain_text("Round 1, move 5.")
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


def test_the_page_recovers_from_a_lost_request_a_stale_tab_and_a_missing_game(page, tmp_path):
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

        page.goto(f"{url}#missing")
        expect(page.locator("#error")).to_contain_text("does not have that game")
        wait_for(page, "#hint:enabled")
        page.set_viewport_size(PHONE)  # which asks for the game again
        wait_for(page, "#table svg[width='380']")
        expect(page.locator("#error")).to_contain_text("so here is a new one")


def test_an_opponent_that_raises_or_hangs_does_not_end_play(page, tmp_path, monkeypatch):
    monkeypatch.setattr(games, "PATIENCE_SECONDS", 0.5)
    game = dealt("fire-3 fire-Q fire-2", "wood-4 wood-5 wood-J", "earth-9 earth-K earth-A")
    game.play("single 3: fire-3")
    Slow.thinking.clear(), Slow.done.clear()
    with served(resume=saved(game, tmp_path), opponents=(f"mine={RAISING}", f"slow={SLOW}")) as url:
        page.goto(url)
        for reason in ("Agent 'mine' raised KeyError", "Seat 2 is taking a long time"):
            expect(page.locator("#error")).to_contain_text(reason)
            page.get_by_role("button", name="Let heuristic take this turn").click()
        expect(page.locator("#hint")).to_be_enabled()
        log = page.inner_text("#log")
        Slow.done.set()  # its move comes too late to count
        page.reload()
        expect(page.locator("#hint")).to_be_enabled()
        assert page.inner_text("#log") == log


def with_blue_water():
    """Seat 0 leads, and holds a card that is blue with only a water symbol."""
    house = Edition.house()
    card = next(name for name in CARD_NAMES if house.blue_side(name) == "water")
    suit, value = card.split("-")
    others = [f"{suit}-{each}" for each in ("A", "K", "Q", "J", "10") if each != value][:4]
    rival = "wood" if suit != "wood" else "fire"
    game = dealt(" ".join([card, *others]), " ".join(f"{rival}-{n}" for n in "23456"))
    play(game, f"single {value}: {card}", f"single 2: {rival}-2", "pass", f"single 3: {rival}-3")
    play(game, f"single {others[0].split('-')[1]}: {others[0]}", "pass")
    return game, card


@pytest.mark.parametrize(
    "size", [PHONE, {"width": 800, "height": 1000}, {"width": 667, "height": 375}]
)
def test_the_hand_stays_still_whatever_is_picked_or_asked(page, tmp_path, size):
    game, card = with_blue_water()
    page.set_viewport_size(size)
    with served(resume=saved(game, tmp_path)) as url:
        page.goto(url)
        wait_for(page, "#hint:enabled")
        hand, log = "[data-hand='0'] [data-card] > text:first-of-type", "#story"
        before = places(page, hand), page.locator(log).bounding_box()
        for press in (
            lambda: pick(page, card),
            lambda: choose(page, "Bet a single…"),
            lambda: expect(offers(page)).to_have_count(14),
            lambda: page.click("#hint"),
            lambda: expect(page.locator("#tip")).to_contain_text("Hint:"),
        ):
            press()
            assert (places(page, hand), page.locator(log).bounding_box()) == before
        assert before[1]["height"] > 60
        choose(page, "K")
        expect(page.locator("#log")).to_contain_text("the water symbol stood for K")


def test_pass_stays_where_it_is_when_cards_are_picked(page, tmp_path):
    game = dealt("fire-3 fire-4", "wood-5 wood-6")
    game.play("single 3: fire-3")
    page.set_viewport_size(PHONE)
    with served(resume=saved(game, tmp_path), seat=1) as url:
        page.goto(url)
        before = page.locator("[data-move=pass]").bounding_box()
        pick(page, "wood-5")
        assert page.locator("[data-move=pass]").bounding_box() == before


@pytest.mark.parametrize("key", ["Enter", "Space"])
@pytest.mark.parametrize(
    ("hands", "mandate", "question"),
    [
        (("fire-9 fire-A", "wood-4 wood-5"), "rat", "Do you use"),
        (("fire-9", "wood-4"), None, "Round 1 is over"),
    ],
)
def test_a_second_press_does_not_answer_the_next_question(
    page, tmp_path, key, hands, mandate, question
):
    with served(resume=saved(dealt(*hands, mandate=mandate), tmp_path)) as url:
        page.goto(url)
        pick(page, "fire-9")
        settled(page)
        page.evaluate(SLOW_CLOCK)
        page.keyboard.press("Tab")
        page.keyboard.press(key)
        expect(page.locator("#question")).to_contain_text(question)
        sent = []
        page.on("request", sent.append)
        page.keyboard.press(key)
        page.evaluate("fetch('api/setup')")
        assert [request.method for request in sent] == ["GET"]
        settled(page)
        page.keyboard.press(key)
        expect(page.locator("#question")).not_to_contain_text(question)


def test_a_slow_hint_shows_that_it_works_and_leaves_the_picks_and_the_focus(page, tmp_path):
    Slow.thinking.clear(), Slow.done.clear()
    game = dealt("fire-3 fire-8", "wood-4 wood-5")
    with served(resume=saved(game, tmp_path), adviser=SLOW) as url:
        page.goto(url)
        page.click("#hint")
        expect(page.locator("#working")).to_be_visible()
        pick(page, "fire-8")
        Slow.done.set()
        expect(page.locator("#tip")).to_contain_text("Hint: Bet a single 3")
        expect(page.locator("#table [aria-pressed=true]")).to_have_attribute("data-card", "fire-8")
        expect(page.locator("#table .hinted")).to_have_attribute("data-card", "fire-3")
        expect(page.locator("[data-card=fire-8]")).to_be_focused()
        page.click("#hint")
        expect(offers(page)).to_have_text(["Bet a single 3"])


def test_a_new_game_in_a_stale_tab_and_a_restart_lose_no_game(page, browser, tmp_path):
    options = {"resume": saved(dealt("fire-9 earth-9", "wood-4 wood-5", target_score=2), tmp_path)}
    with served(**options) as url, watched_page(browser) as stale:
        stale.goto(url)
        wait_for(stale, "#hint:enabled")
        page.goto(stale.url)
        pick(page, "fire-9", "earth-9")
        choose(page, "Bet a pair of 9s")
        expect(page.locator("#question")).to_have_text("You won the game.")
        stale.click("#show-new")
        stale.get_by_role("button", name="Deal").click()
        expect(stale).not_to_have_url(page.url)
    page.click("#record")
    expect(page.locator("#error")).to_contain_text("The server does not answer")
    with served(port=urlsplit(url).port):
        expect(page.locator("#notice")).to_be_hidden()
        with page.expect_download() as download:
            page.click("#record")
        assert Game.from_record(json.loads(download.value.path().read_text())).winner == 0
        page.click("#show-new")
        finished = "Finished against greedy, with 3 points for you and 1 for seat 1 (this one)"
        expect(page.locator("#earlier li")).to_have_text([finished])
        page.goto(f"{url}api/games/missing/review")
        expect(page.locator("p").first).to_have_text("This server does not have that game.")


def test_three_heralds_are_asked_for_one_by_one(page, tmp_path):
    game = dealt("fire-5 fire-6 fire-7", "fire-4 wood-4 earth-4", mandate="dog", variant=True)
    game.play("single 5: fire-5")
    page.set_viewport_size(PHONE)
    with served(resume=saved(game, tmp_path), seat=1) as url:
        page.goto(url)
        pick(page, "fire-4", "wood-4", "earth-4")
        for answer, buttons in (
            ("Play as symbols…", 5),
            ("Bamboo", 5),
            ("Water", 4),
            ("Panda", 11),
        ):
            choose(page, answer)
            expect(offers(page)).to_have_count(buttons)
            in_sight(page, "#step", "#offers button")
        choose(page, "K")
        expect(page.locator("#log")).to_contain_text(
            "wood-4 as a panda symbol, and bet a single king"
        )


def horses_choice():
    """A game in which seat 0 is to take one of 22 or more discards."""
    for seed in count():
        game, agent = Game(3, seed, mandate="horse"), make("greedy")
        while game.round == 1 and game.to_move is not None:
            legal = game.legal_moves()
            if game.view().question == "recover" and len(legal) >= 22:
                return game
            keep = [move for move in legal if move.verb == "skip"]
            use = [move for move in legal if move.verb in ("activate", "offer")]
            game.play(
                ((use if len(game.view().discards) >= 23 else keep) or [agent.choose(game)])[0]
            )


def test_the_horse_takes_from_the_discards_themselves_by_blue_value(page, tmp_path):
    game = horses_choice()
    page.set_viewport_size(PHONE)
    with served(resume=saved(game, tmp_path), seat=game.to_move) as url:
        page.goto(url)
        cards = page.locator("#to-take [data-card]")
        expect(cards).to_have_count(len(game.legal_moves()))
        names = [each.get_attribute("data-card") for each in cards.all()]
        order = [*VALUE_NAMES, "water"]
        values = [order.index(game.edition.blue_side(name).split()[0]) for name in names]
        assert values == sorted(values)
        expect(cards.nth(21)).to_be_in_viewport(ratio=0.5)
        before = places(page, "#to-take svg")
        pick(page, names[9])
        assert places(page, "#to-take svg") == before
        offers(page).click()
        expect(page.locator("#log")).to_contain_text(f"You took {names[9]}")


def test_the_log_stays_where_it_is_being_read(page, tmp_path):
    game, agent = Game(2, 0, abilities=False), make("greedy")
    while len(game.decisions) < 25 or game.to_move:
        game.play(agent.choose(game))
    page.set_viewport_size(PHONE)
    with served(resume=saved(game, tmp_path)) as url:
        page.goto(url)
        expect(page.locator("#log li").last).to_be_in_viewport()
        lines = page.locator("#log li").count()
        page.locator("#log li").first.scroll_into_view_if_needed()
        page.click("#hint")
        page.click("#offers .hinted")
        expect(page.locator("#log li")).not_to_have_count(lines)
        expect(page.locator("#log li").first).to_be_in_viewport()
