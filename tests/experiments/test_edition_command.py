import pytest

from pandaspin_env import Edition
from pandaspin_experiments.cli import COMMANDS, main


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "my cards.toml"
    assert main(["edition", "new", str(path)]) == 0
    return path


def test_new_writes_a_commented_copy_named_after_its_file(path):
    edition = Edition.load(path)
    assert (edition.name, edition.fingerprint) == ("my cards", Edition.house().fingerprint)
    assert "# 1 to 14: the cards dealt" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(("stem", "name"), [("house-1", "my-cards"), ("Zoë's", "Zoë's")])
def test_the_copy_never_takes_the_house_name(tmp_path, stem, name):
    main(["edition", "new", str(tmp_path / f"{stem}.toml")])
    assert Edition.load(tmp_path / f"{stem}.toml").name == name


def test_new_overwrites_nothing(path, capsys):
    path.write_text("an hour of typing")
    assert main(["edition", "new", str(path)]) == 2
    assert "already exists" in capsys.readouterr().err
    assert path.read_text() == "an hour of typing"


def test_check_shows_the_cards(path, capsys):
    path.write_text(path.read_text().replace('"7 7 7"', '"Water, a, A"'))
    assert main(["edition", "check", str(path)]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "3 pig invert 7 fire 8 panda 9 bamboo 10 water A A water" in lines
    assert "wood-element beats any run or formation" in lines


def test_check_lists_every_problem(path, capsys):
    path.write_text(path.read_text().replace('"graze"', '"grase"').replace('3 = "7 fire"', ""))
    assert main(["edition", "check", str(path)]) == 2
    assert capsys.readouterr().err.splitlines()[1:] == [
        "  animals.goat.ability: unknown ability 'grase'; did you mean 'graze'?",
        "  blue.fire: the card 3 is missing",
    ]


# The compiled code is the same for every edition.
@pytest.mark.parametrize("command", sorted(set(COMMANDS) - {"edition", "compile"}))
def test_every_command_takes_an_edition(command, capsys):
    with pytest.raises(SystemExit):
        main([command, *(["mandates"] if command == "study" else []), "--help"])
    assert "--edition" in capsys.readouterr().out
