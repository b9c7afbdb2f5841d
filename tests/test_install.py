"""A wheel, a source archive and a git URL each install into a fresh environment, and work there."""

import json
import re
import sys
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from pandaspin_agents import make
from pandaspin_env import Game
from support.installing import PROJECT, ROOT, Install, link_requirements, run

ALGORITHMS = {"wheel": "maskable-ppo", "archive": "selfplay-ppo", "git": "dmc"}
each_source = pytest.mark.parametrize("source", ALGORITHMS)


@pytest.fixture(scope="module")
def installs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT, cwd=folder)
    # A repository of the files as they are now, which the checkout's last commit may not be.
    git = ["git", f"--git-dir={folder}/pandaspin.git", f"--work-tree={ROOT}"]
    author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "--all"], [*author, "commit", "--message=Test"]):
        run(*git, *command, cwd=ROOT)
    sources = {
        "wheel": next(folder.glob("*.whl")),
        "archive": next(folder.glob("*.tar.gz")),
        "git": f"git+{(folder / 'pandaspin.git').as_uri()}",
    }
    base = link_requirements(PROJECT["project"]["dependencies"], folder / "base")
    builder = link_requirements(PROJECT["build-system"]["requires"], folder / "builder")
    made = {
        name: Install(tmp_path_factory.mktemp(name), source, base, builder)
        for name, source in sources.items()
    }
    before = [install.files() for install in made.values()]
    yield made
    assert [install.files() for install in made.values()] == before, "an install was written to"


@pytest.fixture(scope="module")
def train_extra(tmp_path_factory):
    extra = PROJECT["project"]["optional-dependencies"]["train"]
    return link_requirements(extra, tmp_path_factory.mktemp("train"))


@each_source
def test_a_tournament_rates_the_shipped_weights(installs, source):
    install = installs[source]
    workers = 2 if source == "wheel" else 1
    options = f"--deals 8 --deals-per-job 4 --workers {workers} --out rated".split()
    install.run("pandaspin", "tournament", "ppo", "random", *options)
    results = json.loads((install.home / "rated/results.json").read_text())
    best = results["tables"]["standings"][0]
    assert (best["agent"], best["games"]) == ("ppo", 16)
    assert best["win_rate"]["mean"] > 0.8


@each_source
def test_the_server_gives_its_page_and_a_hint_that_plays(installs, source):
    server = installs[source].start("pandaspin", "serve", "--port", "0", "--opponents", "ppo")
    try:
        address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())
        assert address, server.stderr.read()

        def ask(path, data=None):
            body = None if data is None else json.dumps(data).encode()
            request = Request(address[0] + path, body, {"content-type": "application/json"})
            with build_opener(ProxyHandler({})).open(request, timeout=300) as response:
                text = response.read().decode()
            return json.loads(text) if path.startswith("/api") else text

        assets = re.findall(r'(?:src|href)="/?(pages/[^"]+)"', ask("/"))
        assert len([asset for asset in assets if ask(f"/{asset}")]) >= 3
        game = "/api/games/" + ask("/api/games", {})["key"]
        while (state := ask(game))["to_move"] != state["seat"]:
            ask(f"{game}/advance", {})
        assert ask(f"{game}/move", ask(f"{game}/hint"))["made"] > state["made"]
    finally:
        server.terminate()
        server.communicate()


@each_source
def test_with_its_extra_training_writes_an_agent_that_plays(installs, train_extra, source):
    install = installs[source]
    options = "--samples 256 --games 16 --steps 16 --minibatch 128 --hidden 16 --threads 1"
    options += f" --algo {ALGORITHMS[source]} --evaluations 1 --eval-deals 2 --out trained"
    install.run("pandaspin", "train", *options.split(), PYTHONPATH=train_extra)
    game = Game(2, seed=0)
    assert make(install.home / "trained/agent.safetensors").choose(game) in game.legal_moves()


def test_without_its_extra_training_names_the_install_line(installs):
    error = installs["wheel"].run("pandaspin", "train", status=2).stderr
    assert 'pip install ".[train]"' in error
    assert "Traceback" not in error


def test_the_base_install_has_types_and_no_torch_and_plays_and_renders(installs):
    script = """if True:
        import sys
        from importlib.resources import files
        from importlib.util import find_spec
        import pandaspin_agents, pandaspin_env

        assert pandaspin_env.__file__.startswith(sys.prefix)
        assert not any(map(find_spec, ["torch", "agents", "experiments", "tests"]))
        for package in ("pandaspin_env", "pandaspin_agents", "pandaspin_experiments"):
            assert files(package).joinpath("py.typed").is_file()
        env = pandaspin_env.pandaspin_v0.env(render_mode="rgb_array")
        agent = pandaspin_agents.make("ppo")
        env.reset(seed=0)
        while env.game.winner is None:
            env.step(agent.act(env.last()[0]))
        print(max(env.game.scores) >= 15, env.render().std() > 10)
    """
    assert installs["wheel"].run("python", "-c", script).stdout.split() == ["True", "True"]


def test_help_imports_no_library(installs):
    result = installs["wheel"].run("pandaspin", "--help", PYTHONPROFILEIMPORTTIME=1)
    imported = set(re.findall(r"\| +(\w+)", result.stderr))
    assert "tournament" in result.stdout
    assert "pandaspin_experiments" in imported
    assert not imported & {"pandaspin_env", "numpy", "numba", "tyro"}


def test_processes_that_start_at_once_on_a_cold_cache_leave_it_warm(installs, tmp_path):
    # One entry only: the cache treats all alike, and the whole engine would take a minute.
    script = """if True:
        from pandaspin_env.engine import single_game
        from pandaspin_env.engine.rules.state import State
        from pandaspin_env.game.settings import check_game

        game, setup = State.zeros(), check_game()
        single_game.begin_game(game, setup.edition.packed, setup.data, 7)
        print(game.tobytes().hex())
    """
    install, cold = installs["wheel"], {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(tmp_path)}
    racers = [install.start("python", "-c", script, **cold) for _ in range(3)]
    outputs, notices = zip(*(racer.communicate() for racer in racers), strict=True)
    assert [racer.returncode for racer in racers] == [0, 0, 0], notices
    assert any("compiling" in notice for notice in notices)
    later = install.run("python", "-c", script, **cold)
    assert set(outputs) == {later.stdout}
    assert "compiling" not in later.stderr
