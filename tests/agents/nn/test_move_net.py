"""MoveNet: what it computes, what it takes, and that it is a torch module like any other."""

import copy
import io
import pickle

import numpy as np
import pytest
import torch
from torch.optim.swa_utils import AveragedModel

from pandaspin_agents import CheckpointError, make
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_agents.nn import MoveNet, Muon
from pandaspin_env import BatchEnv, Edition, Game, SettingError, describe_moves, pandaspin_v0
from pandaspin_env.constants import ACTIONS, MOVE_SIZE, SKIP, Holding
from support.networks import random_net, some_games


@pytest.fixture(scope="module")
def games():
    return some_games()


@pytest.fixture(scope="module")
def seen(games):
    return games[1]._asdict()


@pytest.mark.parametrize("players", [2, 5])
@pytest.mark.parametrize("ratings", [False, True])
def test_its_logits_are_its_moves_shares_and_low_where_illegal(players, ratings):
    edition = Edition.random(players)
    batch, step = some_games(players, edition=edition)
    assert pandaspin_v0.decode(step.observation)["due"].any()  # some are in mid-payment
    net, moves = random_net(edition, ratings=ratings), batch.moves()
    logits, values = net(step)
    assert (logits.shape, values.shape) == ((40, ACTIONS), (40,))
    assert np.array_equal(logits > -1e8, step.action_mask != 0)
    assert logits.isfinite().all()
    shares = torch.cat([own.softmax(0) for own in net.scores(moves).split(moves.counts.tolist())])
    wanted = moves.action_probabilities(shares.detach().numpy())
    assert logits.softmax(1).detach().numpy() == pytest.approx(wanted, abs=1e-5)


def test_as_action_values_an_action_is_worth_its_best_move(games):
    net, moves = random_net(kind="action-values"), games[0].moves()
    best = [own.max() for own in net.scores(moves).split(moves.counts.tolist())]
    torch.testing.assert_close(net(games[1])[0].amax(1), torch.stack(best))


def test_every_form_of_a_batch_gives_the_same(seen):
    net, vectors = random_net(), seen["observation"]
    logits, values = net(seen)
    tensors = {name: torch.tensor(seen[name]).float() for name in ("observation", "action_mask")}
    forms = tensors, {"obs": vectors}, vectors, vectors.tolist(), torch.tensor(vectors).bfloat16()
    for form in forms:
        torch.testing.assert_close(net(form), (logits, values))
    torch.testing.assert_close(net(vectors[3]), (logits[3], values[3]))
    stacked = logits.view(4, 10, -1), values.view(4, 10)
    torch.testing.assert_close(net(vectors.reshape(4, 10, -1)), stacked)
    torch.testing.assert_close(torch.vmap(net)(tensors["observation"].view(4, 10, -1)), stacked)
    assert net(vectors[:0])[0].shape == (0, ACTIONS)


def test_a_step_of_several_editions_is_read_with_each_games_cards():
    editions = [Edition.random(seed) for seed in range(4)]
    (batch, step), net = some_games(editions=editions), random_net(ratings=True)
    together, scores = net(step)[0], []
    for rows, edition in batch.editions:
        net.edition = edition
        torch.testing.assert_close(net(step.observation[rows])[0], together[rows])
        scores.append(net.scores(describe_moves(step.observation[rows], edition)))
    torch.testing.assert_close(net.scores(batch.moves()), torch.cat(scores))


@pytest.mark.parametrize("ratings", [False, True])
def test_a_seat_that_waits_or_has_finished_can_only_skip_and_has_a_value(ratings):
    net, game, greedy = (
        random_net(ratings=ratings),
        Game(3, seed=0, episode="round"),
        make("greedy"),
    )
    game.play(greedy.choose(game))
    live, mover = [game.observe(seat)["observation"] for seat in range(3)], game.to_move
    while game.to_move is not None:
        game.play(greedy.choose(game))
    logits, values = net(np.stack([game.observe(0)["observation"], *live]))
    waiting = [row for row in range(4) if row != 1 + mover]
    assert (logits[waiting].softmax(1)[:, SKIP] == 1).all()
    assert len(set(values.tolist())) == 4
    torch.testing.assert_close(logits[1 + mover], net(live[mover])[0])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows / 127, "unscaled"),
        (lambda rows: (rows - rows.mean(0)) / (rows.std(0) + 1e-8), "unscaled"),
        (lambda rows: (rows / 127).astype(np.int8), "unscaled"),
        (lambda rows: rows * 2, "unchanged"),
        (lambda rows: np.hstack([rows, rows]), "neither flattened nor stacked"),
        (lambda rows: {"state": rows}, "a dict with 'observation'"),
        (lambda _: some_games(edition=Edition.random(1))[1], "in the edition 'house-1'"),
    ],
)
def test_other_numbers_are_refused_with_the_cause(spoil, message, seen):
    with pytest.raises(SettingError, match=message):
        MoveNet()(spoil(seen["observation"]))


@pytest.mark.parametrize(
    "wrong", [{"hidden": ()}, {"hidden": 64}, {"hidden": (0,)}, {"kind": "q"}, {"without": ["x"]}]
)
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(SettingError, match="|".join([*wrong, "field"])):
        MoveNet(**wrong)


@pytest.mark.parametrize("hidden", [(8,), (64, 64), (72, 8, 130)])
def test_the_sparse_layers_have_the_outputs_and_gradients_of_dense_ones(games, hidden):
    net = random_net(hidden=hidden, ratings=True)
    layers, choices = net.move, net.choices(games[0].moves())
    starts = torch.randn(40, hidden[0], requires_grad=True)
    groups = choices.counts, choices.context[:, : Holding.nbytes], starts
    noise, weights, results = torch.randn(len(choices.rows), 1), list(layers.parameters()), []
    # Rounding the weights may turn a unit on or off, so rows with one near zero get no gradient.
    for end in range(2, len(weights), 2):
        noise[layers.densely(choices.rows, groups, weights[:end]).abs().amin(1) < 0.002] = 0
    assert noise.count_nonzero() > 20
    for way in (layers, layers.densely):
        scores = way(choices.rows, groups)
        results.append([scores, *torch.autograd.grad((scores * noise).sum(), [starts, *weights])])
    for sparse, dense in zip(*results, strict=True):
        assert (sparse - dense).abs().max() < 0.001 * dense.abs().max()


def test_it_has_second_derivatives_and_other_dtypes(seen):
    def curvature(net):
        loss = net(seen)[0].log_softmax(1).clamp(min=-50).square().mean()
        (slope,) = torch.autograd.grad(loss, net.move.head.weight, create_graph=True)
        return torch.autograd.grad(slope.sum(), net.move.head.weight)[0].float()

    net = random_net()
    single, double = curvature(net), curvature(net.double())
    assert (single - double).norm() < 0.01 * double.norm()
    assert net.half()(seen)[0].isfinite().all()


def test_it_runs_on_a_device_with_no_kernels(games):
    net = random_net().to("meta")
    choices = net.choices(games[0].moves())
    assert net.critic(choices.context).is_meta


CHANGES = {
    "an optimiser": lambda weight: torch.optim.SGD([weight], 1).step(),
    "a write to data": lambda weight: weight.data.add_(1),
    "a new tensor": lambda weight: setattr(weight, "data", weight.data + 1),
    "numpy": lambda weight: np.add(weight.detach().numpy(), 1, out=weight.detach().numpy()),
}


@pytest.mark.parametrize("change", CHANGES)
def test_it_follows_any_change_of_its_weights(change, seen):
    net = random_net()
    before, net.critic.head.bias.grad = net(seen)[1], -torch.ones(1)
    CHANGES[change](net.critic.head.bias)
    torch.testing.assert_close(net(seen)[1], before + 1)


def test_copies_compute_the_same_and_do_not_learn_with_it(seen):
    net, loaded, file = (
        random_net(ratings=True),
        MoveNet(hidden=(16, 8), ratings=True),
        io.BytesIO(),
    )
    before, averaged = net(seen), AveragedModel(net)
    loaded(seen)
    torch.save(net.state_dict(), file)
    loaded.load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    averaged.update_parameters(net)
    frozen = copy.deepcopy(net).requires_grad_(False)
    copies = frozen, pickle.loads(pickle.dumps(net)), loaded, averaged
    before[1].sum().backward()
    torch.optim.SGD(net.parameters(), 0.1).step()
    assert not torch.allclose(net(seen)[1], before[1])
    for each in copies:
        torch.testing.assert_close(each(seen), before)


@pytest.mark.parametrize("optimiser", [Muon, torch.optim.Adam, torch.optim.RMSprop])
def test_any_optimiser_teaches_it_even_with_a_part_frozen(optimiser, seen):
    torch.manual_seed(0)
    net, wanted = MoveNet(hidden=(32,)), torch.tensor(make("heuristic").act(seen))
    frozen = copy.deepcopy(net.context.requires_grad_(False).state_dict())
    stepper, losses = optimiser(net.parameters(), lr=0.01), []
    for _ in range(30):
        losses.append(torch.nn.functional.cross_entropy(net(seen)[0], wanted))
        stepper.zero_grad()
        losses[-1].backward()
        stepper.step()
    assert losses[-1] < losses[0] / 2
    torch.testing.assert_close(net.context.state_dict(), frozen, rtol=0, atol=0)


@pytest.mark.parametrize("settings", [{}, {"ratings": True}, {"kind": "action-values"}])
@pytest.mark.parametrize("temperature", [0, 0.5])
def test_it_plays_as_its_checkpoint_does(settings, temperature, seen, tmp_path):
    net = random_net(**settings)
    net.save(tmp_path / "mine.safetensors")
    live, saved = (
        make(each, temperature=temperature) for each in (net, tmp_path / "mine.safetensors")
    )
    assert live.kind == saved.kind == net.kind
    assert live.probabilities(seen) == pytest.approx(saved.probabilities(seen), rel=1e-4)
    few = {name: seen[name][:3] for name in ("observation", "action_mask")}
    assert live.assess(few).value == pytest.approx(saved.assess(few).value, abs=1e-5)
    torch.testing.assert_close(MoveNet.load(tmp_path / "mine.safetensors")(seen), net(seen))
    assert [path.name for path in tmp_path.iterdir()] == ["mine.safetensors"]


def test_its_agent_shares_its_weights(seen):
    net = random_net()
    agent = make(net)
    before = agent.act(seen)
    net.move.head.weight.data.neg_()
    assert (agent.act(seen) != before).mean() > 0.5


def test_it_is_masters_network(seen):
    assert np.array_equal(make(MoveNet.load("master")).act(seen), make("master").act(seen))
    with pytest.raises(CheckpointError, match="not from a 'perceptron'"):
        MoveNet.load("ppo")


def test_only_with_ratings_does_it_read_the_heuristic(games, tmp_path):
    rows = [MoveNet(ratings=each).choices(games[0].moves()).rows for each in (False, True)]
    assert [bool(each[:, MOVE_SIZE:].any()) for each in rows] == [False, True]
    MoveNet().save(tmp_path / "plain.safetensors")
    assert Checkpoint.load(tmp_path / "plain.safetensors").policy.prior is None


def test_a_field_that_it_does_without_changes_nothing():
    batch = BatchEnv(4, 2, seed=0)
    batch.reset()
    moves = batch.moves()
    nets = [random_net(without=each) for each in ((), ("spun_values",))]
    before = [net.scores(moves) for net in nets]
    for rows in (moves.features, moves.context):
        rows[:, Holding.place("spun_values")] = 0
    same = [torch.allclose(net.scores(moves), old) for net, old in zip(nets, before, strict=True)]
    assert same == [False, True]
