"""The odds by which `grandmaster` draws its redeals."""

from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import load_file

from pandaspin_agents import CheckpointError, make
from pandaspin_agents.neural.checkpoints import BELIEFS, critic_to_bytes, load_critic
from pandaspin_agents.search.beliefs import LOG_ODDS, Beliefs, shipped_beliefs, uniform_redeals
from pandaspin_agents.search.grandmaster import GrandmasterAgent
from pandaspin_env import BatchEnv, Edition, Game
from pandaspin_env.constants import OBSERVATION_SIZE, Position

HOUSE, HOLDERS = Edition.house(), Position.place("hidden")


def positions_of(games, seen):
    shown = uniform_redeals(*seen, len(games), HOUSE, np.random.default_rng(0))
    shown.games[:] = games
    shown.show()
    return shown.positions


@pytest.fixture(scope="module")
def seen():
    game = Game(2, seed=0)
    return tuple(game.observe(game.to_move).values())


def test_the_deals_differ_and_agree_with_what_the_seat_sees(seen):
    games = shipped_beliefs().deals(*seen, 20, HOUSE, np.random.default_rng(0))
    positions = positions_of(games, seen)
    assert (positions[:, :OBSERVATION_SIZE] == seen[0]).all()
    assert len(np.unique(positions, axis=0)) == 20


def test_deals_are_drawn_by_their_odds(seen):
    rng = np.random.default_rng(0)
    held = uniform_redeals(*seen, 4000, HOUSE, rng).positions[:, HOLDERS] == 2
    card = held.mean(axis=0).argmax()
    prior = held[:, card].mean()

    def values(positions, seats, edition):
        return (positions[:, HOLDERS][:, card] == 2) * np.log(3) / LOG_ODDS

    games = Beliefs(SimpleNamespace(values=values)).deals(*seen, 1500, HOUSE, rng)
    share = (positions_of(games, seen)[:, HOLDERS][:, card] == 2).mean()
    assert share == pytest.approx(3 * prior / (1 + 2 * prior), abs=0.05)


@pytest.mark.parametrize(("players", "edition"), [(2, HOUSE), (4, HOUSE), (3, Edition.random(77))])
def test_the_true_deal_has_better_odds_than_a_redeal(players, edition):
    """In games of an agent that the network never watched."""
    batch, rng = BatchEnv(300, players, seed=0, edition=edition), np.random.default_rng(0)
    step, agent = batch.reset(), make("heuristic", edition=edition)
    for _ in range(150):
        step = batch.step(agent.act(step._asdict()))
    rows = zip(step.observation, step.action_mask, strict=True)
    fakes = np.vstack([uniform_redeals(*row, 1, edition, rng).positions for row in rows])
    true, fake = (
        shipped_beliefs().network.values(positions, np.zeros(300, int), edition)
        for positions in (batch.state(), fakes)
    )
    assert (true > fake).sum() > 1.3 * (true < fake).sum()


@pytest.mark.parametrize("players", [2, 5])
def test_grandmaster_rolls_out_the_deals_that_it_drew(players, monkeypatch):
    drawn, played, deals, roll_out = [], [], Beliefs.deals, GrandmasterAgent._roll_out

    def draw(*arguments):
        drawn.append(deals(*arguments))
        return drawn[-1]

    def play(agent, games, moves):
        played.append(games)
        return roll_out(agent, games, moves)

    monkeypatch.setattr(Beliefs, "deals", draw)
    monkeypatch.setattr(GrandmasterAgent, "_roll_out", play)
    game, agent = Game(players, seed=0), make("grandmaster@24", 0)
    for _ in range(5):
        game.play(agent.choose(game))
    assert played
    assert all(a is b for a, b in zip(drawn, played, strict=True))


def test_the_network_s_file_reads_back_and_shows_damage(tmp_path):
    file, content = tmp_path / "beliefs", critic_to_bytes(load_critic(BELIEFS))
    file.write_bytes(content)
    assert critic_to_bytes(load_critic(file)) == content
    np.testing.assert_equal(load_file(file), load_file(BELIEFS))
    file.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    with pytest.raises(CheckpointError, match="damaged"):
        load_critic(file)
