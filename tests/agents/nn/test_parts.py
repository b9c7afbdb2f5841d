"""The distribution over choices, ragged rows and the optimiser."""

import pytest
import torch

from pandaspin_agents.nn import Categorical, Choices, Muon
from pandaspin_agents.nn.action_net import ActionNet
from pandaspin_agents.nn.muon import orthogonal
from support.networks import some_games


def test_the_distribution_is_torchs_over_the_legal_actions():
    generator, seen = torch.Generator().manual_seed(0), some_games()[1]._asdict()
    choices, masks = ActionNet((4,)).choices(seen), torch.tensor(seen["action_mask"] != 0)
    tables = torch.randn(2, *masks.shape, generator=generator).masked_fill(~masks, -1e4)
    ours, other = (Categorical(table[masks], choices.counts) for table in tables)
    theirs = [torch.distributions.Categorical(logits=table) for table in tables]
    draws = torch.stack([ours.sample(generator) for _ in range(1000)])
    actions = choices.rows[choices.starts + draws]
    torch.testing.assert_close(ours.log_prob(draws[0]), theirs[0].log_prob(actions[0]))
    torch.testing.assert_close(ours.entropy(), theirs[0].entropy())
    torch.testing.assert_close(
        ours.kl(other), (theirs[0].probs * (theirs[0].logits - theirs[1].logits)).sum(1)
    )
    assert torch.equal(choices.only(ours.best()).rows, theirs[0].mode)
    shares = torch.nn.functional.one_hot(actions, masks.shape[1]).float().mean(0)
    assert torch.allclose(shares, theirs[0].probs, atol=0.07)


def test_several_draws_are_distinct_and_favour_the_likely():
    scores, counts = (
        torch.tensor([9.0, 0, 0, 0, 3, 3]).repeat(500),
        torch.tensor([2, 4]).repeat(500),
    )
    drawn = Categorical(scores, counts).several(2, torch.Generator()).view(500, 6).float()
    assert (drawn[:, :2] == 1).all()
    assert (drawn[:, 2:].sum(1) == 2).all()
    assert 0.85 < drawn[:, 4:].mean() < 0.99


def test_choices_are_picked_by_decision():
    choices = Choices(torch.arange(6), torch.tensor([1, 3, 2]), torch.tensor([7, 8, 9]))
    picked = Choices.joined([choices, choices])[torch.tensor([2, 3, 2])]
    assert [each.tolist() for each in vars(picked).values()] == [
        [4, 5, 0, 4, 5],
        [2, 1, 2],
        [9, 7, 9],
    ]


@pytest.mark.parametrize("rank", [1, 20])
def test_muon_evens_out_the_singular_values_that_are_there(rank):
    matrix = torch.randn(40, 20, generator=torch.Generator().manual_seed(0)) * torch.arange(1, 21)
    matrix[:, rank:] = matrix[:, :1]
    singular = torch.linalg.svdvals(orthogonal(matrix))
    assert 0.5 < singular[rank - 1] <= singular[0] < 1.3
    assert (singular[rank:] < 0.01).all()


def test_muon_steps_a_vector_as_adam_does():
    weights = [torch.ones(5, requires_grad=True) for _ in range(2)]
    adam = torch.optim.Adam(weights[1:], 0.1, betas=(0.9, 0.99), eps=1e-6)
    for optimiser, weight in zip([Muon(weights[:1], 0.1), adam], weights, strict=True):
        for _ in range(5):
            optimiser.zero_grad()
            (weight * torch.arange(5)).square().sum().backward()
            optimiser.step()
    torch.testing.assert_close(*weights)


def test_muon_leaves_no_slow_subnormal_numbers_where_the_gradient_has_died():
    weights = [torch.ones(shape, requires_grad=True) for shape in ((2, 3), (3,))]
    optimiser = Muon(weights, lr=0.1, weight_decay=1)
    for step in range(900):
        for weight in weights:
            weight.grad = torch.full_like(weight, 1e-3 * (step == 0))
        optimiser.step()
    for weight in weights:
        for each in filter(torch.is_tensor, [weight, *optimiser.state[weight].values()]):
            assert ((each == 0) | (each.abs() >= torch.finfo().tiny)).all()
