import gzip
import pickle
import re

import pytest
from hypothesis import given

from pandaspin_env import Edition, EditionError, Game
from pandaspin_env.formats.edition_check import LIMITS
from pandaspin_env.formats.editions import HOUSE_FILE, MAX_BYTES
from support.fuzzing import damaged_bytes, damaged_data, damaged_text, seeded
from support.saving import each_way_of_saving

HOUSE, TEXT = Edition.house(), HOUSE_FILE.read_text(encoding="utf-8")
BARE = re.sub(r" *#.*", "", TEXT).strip()
TYPED = {
    "upper case": str.upper,
    "title case": str.title,
    "no quotes": lambda text: text.replace('"', ""),
    "single quotes": lambda text: text.replace('"', "'"),
    "curly quotes": lambda text: re.sub(r'"(.*?)"', "\u201c\\1\u201d", text),
    "spaces in quotes": lambda text: re.sub(r'"(.*?)"', r'"  \1 "', text),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "numbers as text": lambda text: re.sub(r"= (\d+|false)", r'= "\1"', text),
    "text as numbers": lambda text: re.sub(r'"(\d+)"', r"\1", text),
    "decimal points": lambda text: re.sub(r"= (\d+)", r"= \1.0", text),
    "hyphens in keys": lambda text: text.replace("_", "-"),
    "symbols first": lambda text: re.sub(r'"(\w+) (fire|bamboo)"', r'"\2, \1"', text),
    "full-width letters": lambda text: text.replace('"K"', '"\uff2b"'),
}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("editions") / "cards.toml"

    def load(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Edition.load(path)

    return load


def problems(load, content):
    with pytest.raises(EditionError, match=r"cards\.toml is not a valid edition") as caught:
        load(content)
    return caught.value.problems


@each_way_of_saving
def test_an_edition_reads_the_same_however_it_is_saved(load, save):
    assert load(save(TEXT)) == HOUSE


@pytest.mark.parametrize("retype", TYPED.values(), ids=list(TYPED))
def test_an_edition_plays_the_same_however_it_is_typed(load, retype):
    assert retype(BARE) != BARE
    assert load(retype(BARE)).fingerprint == HOUSE.fingerprint


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Zo\u00eb's", "cp1252"), ("\u718a\u732b \U0001f468\u200d\U0001f52c", "utf-8")],
)
def test_a_name_may_be_in_any_script(load, name, encoding):
    assert load(TEXT.replace("house-1", name).encode(encoding)).name == name


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("format = 1", "format = 3", "format: the format is 3, but this version of pandaspin"),
        ("house-1", r"\u001b[31m", r"name: '\x1b[31m' is not 1 to 80 printable characters"),
        ("hand_size", "handsize", "rules: unknown key 'handsize'; did you mean 'hand_size'?"),
        ("hand_size = 12", "hand_size = 15", "rules.hand_size: 15 is not a whole number from 1"),
        ("hand_size = 12", "hand_size = 1.5", "rules.hand_size: 1.5 is not a whole number"),
        ("hand_size = 12", "hand_size = true", "rules.hand_size: True is not a whole number"),
        ("start_score = 1", "start_score = 15", "rules.start_score: 15 must be less than"),
        ("= false", '= "perhaps"', "rules.bombs_may_lead: 'perhaps' is neither true nor false"),
        ("scare", "scaer", "animals.tiger.ability: unknown ability 'scaer'; did you mean 'scare'?"),
        ('value = "K"', 'value = "A"', "animals.ox.value: A is already the rat's"),
        ('["single"]', '["bomb"]', "elements.fire.kinds: no element beats a bomb"),
        ('["single"]', "[]", "elements.fire.kinds: name at least one kind"),
        ("[blue.metal]", "[blue.metl]", "blue: unknown suit 'metl'; did you mean 'metal'?"),
        ('3 = "7 fire"\n', "", "blue.fire: the card 3 is missing"),
        ('J = "Q Q"', 'J = "Q Q"\nj = "K"', "blue.metal: the card J is given twice"),
        ('J = "Q Q"', 'J = "Q Q"\nJ = "K"', "column 8): 'J = \"K\"'"),
        ('"7 7 7"', '"7 8"', "blue.metal.3: '7 8' has two different values"),
        ('"7 7 7"', '"7 7 7 water"', "blue.metal.3: '7 7 7 water' holds 4 values"),
        ('"7 7 7"', '"bamboo"', "blue.metal.3: 'bamboo' holds 0 values"),
        ('"7 7 7"', '"7 fire fire fire fire"', "has more than 3 of one symbol"),
    ],
)
def test_a_problem_is_named_with_its_place(load, old, new, problem):
    assert any(problem in found for found in problems(load, BARE.replace(old, new)))


def test_every_problem_is_listed_and_survives_a_pickle(load):
    text = BARE.replace("graze", "grace").replace("= 15", "= 0").replace('"8 8"', '"8 8 8 8"')
    places = [problem.split(":")[0] for problem in problems(load, text)]
    assert places == ["rules.target_score", "animals.goat.ability", "blue.metal.5"]
    error = EditionError("cards.toml", places)
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        ("#\n" * MAX_BYTES, "65,536 bytes"),
        (gzip.compress(b" " * 2**20) * 20, "65,536 bytes"),
        ("a" + ".a" * 1000 + " = 1", "2,000 characters in line 1"),
        ("a = " + "[" * 32 + "]" * 32, "32 levels"),
        ("a = " + "[\n" * 20_000, "32 levels"),
        ("".join(f"key{number} = 1\n" for number in range(101)), "limit of 100"),
    ],
    ids=["size", "gzip", "line", "depth", "recursion", "entries"],
)
def test_a_file_past_a_limit_is_refused_with_the_limit(load, content, limit):
    (problem,) = problems(load, content)
    assert limit in problem


@pytest.mark.parametrize("path", ["no-such-file.toml", ".", "nul\0.toml", None])
def test_a_path_that_cannot_be_read_is_our_own_error(path):
    with pytest.raises(EditionError, match="cannot be read"):
        Edition.load(path)


def test_the_house_file_states_the_limits():
    for key, (low, high) in LIMITS.items():
        assert re.search(rf"^{key} = .*# {low} to {high}\b", TEXT, re.MULTILINE)


def test_an_edition_cannot_be_changed_through_its_data():
    HOUSE.to_dict()["rules"]["hand_size"] = 1
    assert Edition(HOUSE.to_dict()).to_dict()["rules"]["hand_size"] == 12


def plays_or_is_refused(read, content):
    try:
        edition = read(content)
    except EditionError as error:
        problems = error.problems
    else:
        assert Edition(edition.to_dict()) == edition
        assert Game(seed=0, edition=edition).legal_moves()
        return
    assert problems


@seeded(200)
@given(damaged_data(HOUSE.to_dict()))
def test_damaged_data_plays_or_is_refused(data):
    plays_or_is_refused(Edition, data)


@seeded(300)
@given(
    damaged_text(BARE)
    | damaged_bytes(BARE.encode("utf-16"))
    | damaged_bytes(gzip.compress(BARE.encode(), mtime=0))
)
def test_a_damaged_file_plays_or_is_refused(load, content):
    plays_or_is_refused(load, content)
