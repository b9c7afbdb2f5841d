"""PPO (Schulman et al., arXiv 1707.06347) in which every seat learns.

One policy plays all the seats. The critic values a position for each seat, so a seat's return
runs through the others' turns, and no seat is credited with another's value.

With the critic "observation" it is IPPO (de Witt et al., arXiv 2011.09533). With any other, which
sees hidden cards, it is MAPPO (Yu et al., arXiv 2103.01955). Both share their weights among seats.
"""

from .. import Arena, Learner, Run, Share, collect, defaults, ppo_loss, value_loss


@defaults(
    network="moves",
    hidden=(128, 64),
    ratings=False,
    critic="holdings",
    games=1024,
    steps=16,
    epochs=1,
    learning_rate=6e-3,
    entropy=0.03,
    gae_lambda=0.7,
    large_table={"gae_lambda": 0.9},  # with less, the seats learn to stall
)
def train(run: Run, clip: Share = 0.2) -> None:
    """PPO in every seat: IPPO or MAPPO, by its critic.

    Args:
        clip: How far an update may change a choice's probability, as a share of itself.
    """
    learner = Learner(run)
    run.attach(learner, [learner.optimiser()])
    arena = Arena(run.options, run.opponents, run.draw_seed())

    while run.going():
        samples = collect(learner, arena, run)
        for rows in run.minibatches(len(samples)):
            batch = samples[rows]
            policy = learner.policy(batch.choices)
            run.descend(ppo_loss(policy, batch, run, clip) + value_loss(learner, batch, run))
        run.count(len(samples))
