import copy
import io

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from moviepy import VideoFileClip
from pettingzoo.utils.wrappers import RecordVideo
from PIL import Image
from resvg_py import svg_to_bytes

from pandaspin_env import pandaspin_v0
from pandaspin_env.render import modes
from support.stacking import edition_with


def play_out(env, illegal=False):
    for _ in env.agent_iter():
        observation, _, terminated, truncated, _ = env.last()
        action = (observation["action_mask"] == (not illegal)).argmax()
        env.step(None if terminated or truncated else action)


@pytest.mark.parametrize(
    ("settings", "ending"),
    [
        ({"edition": edition_with(hand_size=3, target_score=2)}, "has won."),
        ({"episode": "round"}, "has won."),
        ({"max_cycles": 3}, "Cut short after 3 decisions."),
        ({"on_illegal": "lose"}, "lost by an illegal action."),
    ],
)
def test_every_ending_is_told_and_drawn(settings, ending, monkeypatch):
    monkeypatch.setattr(modes, "pixels", lambda svg: svg)
    for mode in ("ansi", "rgb_array"):
        env = pandaspin_v0.env(2, render_mode=mode, **settings)
        env.reset(seed=0)
        assert "turn" in env.render()
        play_out(env, illegal="on_illegal" in settings)
        assert env.render().count(ending) == 1
        assert "turn" not in env.render()


def test_a_frame_has_its_words_without_any_system_font():
    env = pandaspin_v0.env(2, render_mode="rgb_array")
    env.reset(seed=0)
    frame = env.render()
    assert (frame.dtype, frame.shape[1:]) == (np.uint8, (1024, 3))
    wordless = svg_to_bytes(env.unwrapped.game.svg(), skip_system_fonts=True)
    assert (frame != Image.open(io.BytesIO(wordless)).convert("RGB")).any(axis=2).sum() > 10_000


def test_the_video_wrapper_records_an_episode(tmp_path):
    env = pandaspin_v0.env(2, render_mode="rgb_array", max_cycles=2)
    env = RecordVideo(env, tmp_path / "videos", gc_trigger=None)
    env.reset(seed=0)
    first = env.render()
    play_out(env)
    env.close()
    with VideoFileClip(tmp_path / "videos" / "rl-video-episode-0.mp4") as video:
        assert video.n_frames == 5  # the deal, two decisions, and each agent's last step
        assert np.abs(video.get_frame(0).astype(int) - first).mean() < 5


def test_human_shows_the_same_picture_in_a_window(monkeypatch):
    pyplot.switch_backend("agg")
    monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", "a screen")
    monkeypatch.setattr(pyplot.Figure, "show", lambda figure: None)
    monkeypatch.setattr(modes, "RENDER_FPS", 1000)
    figures = pyplot.get_fignums()
    env = pandaspin_v0.env(2, render_mode="human")
    env.reset(seed=0)
    shown = pyplot.gcf().axes[0].images[0].get_array()
    assert (shown == modes.pixels(env.unwrapped.game.svg())).all()
    assert copy.deepcopy(env).render_mode == "human"
    env.close()
    assert pyplot.get_fignums() == figures


def test_human_prints_the_table_where_there_is_no_screen(capsys):
    pyplot.switch_backend("agg")
    env = pandaspin_v0.env(2, render_mode="human")
    with pytest.warns(UserWarning, match="no window"):
        env.reset(seed=0)
    assert capsys.readouterr().out.strip() == str(env.unwrapped.game)
