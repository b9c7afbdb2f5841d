"""How a release's fixtures are played. This runs on the release's code as well as on today's."""

import dataclasses
import hashlib
import inspect
import json
import zlib
from pathlib import Path

import numpy as np

import pandaspin_agents
from pandaspin_env import Game, Move, RecordError

DATA = Path(__file__).parents[1] / "release" / "data"
FIRST, LAST = "2d5e201", "f68d010"
STEPS = 150


def stored(*path):
    return json.loads(DATA.joinpath(*path).read_text(encoding="utf-8"))


def digest(value):
    def plain(part):
        return dataclasses.asdict(part) if dataclasses.is_dataclass(part) else part.tolist()

    text = json.dumps(value, default=plain, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def digests(**parts):
    return {name: digest(part) for name, part in parts.items()}


def pick(seen):
    """A legal action that looks random, but follows from the observation alone."""
    if np.ndim(seen["action_mask"]) == 2:
        rows = zip(seen["observation"], seen["action_mask"], strict=True)
        return np.array([pick({"observation": row, "action_mask": mask}) for row, mask in rows])
    legal = np.flatnonzero(seen["action_mask"])
    return int(legal[zlib.crc32(seen["observation"].tobytes()) % len(legal)])


def next_move(game):
    moves = sorted(map(str, game.legal_moves()))
    return moves[zlib.crc32(game.observe(game.to_move)["observation"].tobytes()) % len(moves)]


def record_of(game):
    try:
        return game.record()
    except RecordError:  # a determinized game has none
        return None


def play_game(game):
    observations, moves = [], []
    while game.to_move is not None and len(moves) < STEPS:
        observations.append(digest(game.observe(len(moves) % game.players)))
        moves.append(next_move(game))
        game.play(moves[-1])
    ending = {"round": game.round, "scores": game.scores, "winner": game.winner}
    return ending | digests(observations=observations, moves=moves, record=record_of(game))


def play_aec(env):
    observations, rewards = [], []
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        observations.append(digest([agent, seen]))
        rewards.append([reward, terminated, truncated])
        env.step(None if terminated or truncated else pick(seen))
    record = env.unwrapped.game.record()
    env.reset()  # the next game of the seeded series
    return digests(observations=observations, rewards=rewards, record=record, next=env.state())


def play_parallel(env):
    observations, rewards = [], []
    while env.agents:
        action = pick(env.game.observe(env.game.to_move))
        seen, *outcome = env.step({env.possible_agents[env.game.to_move]: action})
        observations.append(digest(seen))
        rewards.append(outcome)
    record = env.game.record()
    return digests(observations=observations, rewards=rewards, record=record, next=env.reset())


def play_batch(batch):
    observations, rewards = [], []
    for _ in range(STEPS):
        step = batch.step(batch.sample())
        observations.append(digest([step.observation, step.action_mask, step.seat]))
        ends = [step.terminated, step.truncated, step.round_over, step.winner]
        rewards.append(digest([step.rewards, step.scores, ends]))
    return digests(observations=observations, rewards=rewards, seeds=batch.seeds, end=batch.state())


def as_released(last):
    """An episode's last mask now allows `skip`. In the first release it was empty."""
    assert set(np.flatnonzero(last["action_mask"])) <= {71}
    return {**last, "action_mask": 0 * last["action_mask"]}


def play_single_seat(env):
    observations, rewards, records = [], [], []
    seen = env.unwrapped.game.observe(0)
    for _ in range(STEPS):
        seen, reward, terminated, truncated, info = env.step(pick(seen))
        observations.append(digest(as_released(seen) if terminated or truncated else seen))
        rewards.append([reward, terminated, truncated, info if terminated or truncated else {}])
        if terminated or truncated:
            records.append(env.unwrapped.game.record())
            seen, _ = env.reset()
    return digests(observations=observations, rewards=rewards, records=records)


def play_vector(envs):
    """Gymnasium's or Stable-Baselines3's."""
    observations, rewards = [], []
    masks = envs.action_masks()
    seen = {"observation": masks, "action_mask": masks}
    for _ in range(STEPS):
        seen, *outcome = envs.step(pick(seen))
        for info in outcome[-1] if isinstance(outcome[-1], list) else ():
            if "terminal_observation" in info:
                info["terminal_observation"] = as_released(info["terminal_observation"])
            else:  # the releases left these out
                assert not info.pop("TimeLimit.truncated", False)
                assert not info.pop("is_success", False)
        if isinstance(outcome[-1], dict):  # the releases gave it only for a finished game
            ended = outcome[1] | outcome[2]
            outcome[-1] = outcome[-1] | {"_is_success": ended} if ended.any() else {}
        observations.append(digest(seen))
        rewards.append(digest(outcome))
    return digests(observations=observations, rewards=rewards)


def play_openspiel(state):
    observations = []
    while not state.is_terminal():
        observations.append(state.information_state_string(state.current_player()))
        legal = state.legal_actions()
        state.apply_action(legal[len(observations) % len(legal)])
    return digests(observations=observations, rewards=state.returns())


def play_edition(edition):
    game = play_game(Game(players=2, seed=1, edition=edition, episode="round"))
    return {"fingerprint": edition.fingerprint, "data": digest(edition.to_dict()), "game": game}


def play_move(move):
    return {"text": str(move), "equals its text": move == Move.parse(str(move))}


def released_fields(view):
    """Without those added since, which an old view has only as defaults."""
    fields = {name: value for name, value in dataclasses.asdict(view).items() if name in vars(view)}
    seats = zip(fields["seats"], view.seats, strict=True)
    return fields | {"seats": [{name: each[name] for name in vars(seat)} for each, seat in seats]}


def play_view(view):
    hands = [[seat.status, *(card.words for card in seat.hand)] for seat in view.seats]
    return {"bet": view.bet_to_beat} | digests(fields=released_fields(view), hands=hands)


def play_agent(agent):
    game, moves = Game(players=3, seed=2), []
    for _ in range(20):
        moves.append(str(agent.choose(game)))
        game.play(moves[-1])
    return moves


def play_result(result):
    return digests(about=result.about["agents"], standings=result.standings)


def play_on(name, thing):
    """A fixture's name is its kind, and then perhaps a dash and more."""
    return json.loads(json.dumps(PLAYERS[name.partition("-")[0]](thing)))


PLAYERS = {
    "game": play_game,
    "aec": play_aec,
    "parallel": play_parallel,
    "batch": play_batch,
    "gymnasium": play_single_seat,
    "vector": play_vector,
    "sb3": play_vector,
    "openspiel": play_openspiel,
    "edition": play_edition,
    "move": play_move,
    "view": play_view,
    "agent": play_agent,
    "result": play_result,
}


def load_positions():
    with np.load(DATA / "positions.npz") as file:
        return dict(file)


def actions_of(agent, positions, rows):
    """Seeded afresh for each row, so that one changed choice changes no other."""
    actions = {}
    for row in rows:
        agent.reseed(int(row))
        actions[str(row)] = agent.act({key: table[int(row)] for key, table in positions.items()})
    return actions


def batch_of(name, positions):
    batch = {key: table[:64] for key, table in positions.items()}
    return pandaspin_agents.make(name, seed=0).act(batch).tolist()


def parameters(function):
    """Each one's name and kind, and whether it may be left out."""
    return [
        [each.name, each.kind.name, each.default is not each.empty]
        for each in inspect.signature(function).parameters.values()
    ]
