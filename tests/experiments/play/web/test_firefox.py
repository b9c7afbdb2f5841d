"""The main path, in the other family of browsers."""

import json
from pathlib import Path

from pandaspin_env import Game
from support.browsing import PHONE
from support.firefox import firefox
from support.serving import saved, served
from support.stacking import dealt


def test_a_game_by_pointer_and_keyboard_and_its_review(tmp_path):
    game = dealt("fire-9 earth-9 fire-A", "wood-4 wood-5 wood-6", mandate="rat", target_score=2)
    options = {"resume": saved(game, tmp_path), "adviser": "master"}
    with served(**options) as url, firefox(tmp_path / "profile") as tab:
        tab.open(url, PHONE)
        before = tab.wait_for("[data-card=fire-9] text")
        tab.click("[role=button][data-card=fire-A]")
        assert tab.wait_for("[data-card=fire-9] text") == before
        tab.click("#offers .primary")
        tab.wait_for("#question", "Do you use the mandate of the rat?")
        tab.click("[data-move=skip]")
        tab.wait_for("#question", "You lead")
        for _ in range(2):  # to get the hint, and to go to its move
            tab.press("h")
            tab.wait_for("#panel:not(.settling) #offers .hinted", "a pair of 9s")
        tab.press(" ")
        tab.wait_for("#question", "You won the game.")
        tab.click("#review")
        tab.wait_for_page("/review")
        tab.wait_for("#graph polyline")
        tab.click("#last")
        tab.wait_for("#table", "You won the game.")
    record = json.loads(Path("pandaspin-games/pandaspin-game-1.json").read_text())
    assert Game.from_record(record).winner == 0
