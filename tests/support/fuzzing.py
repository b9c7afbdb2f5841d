"""Strategies that damage a valid input, for the readers' property tests."""

import copy

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

SCRAPS = st.sampled_from(
    [
        *"\"'[]{}=,.:#-\\ \n\t\0",
        "x",
        "0",
        "-1",
        "1e999",
        "9" * 30,
        "nan",
        "true",
        "\ufeff",
        "\u0663",
    ]
)
LEAVES = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.sampled_from([0, 1, 5, 10**400, "K", "fire", "water water", "fire-3", "pass", "rat"])
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def damaged_text(draw, text):
    """The text with a few stretches replaced by scraps of syntax, or by anything."""
    for _ in range(draw(st.integers(1, 3))):
        start, length = draw(st.integers(0, len(text))), draw(st.integers(0, 6))
        text = text[:start] + draw(SCRAPS | st.text(max_size=3)) + text[start + length :]
    return text


@st.composite
def damaged_bytes(draw, data):
    start = draw(st.integers(0, len(data)))
    rest = draw(st.sampled_from([b"", data[start:], data[start + 1 :]]))
    return data[:start] + draw(st.binary(max_size=4)) + rest


@st.composite
def damaged_data(draw, data):
    """The data with one entry, at any depth, removed or replaced."""
    parent = data = copy.deepcopy(data)
    while True:
        key = draw(
            st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent)))
        )
        if not (isinstance(parent[key], dict | list) and parent[key] and draw(st.integers(0, 3))):
            break
        parent = parent[key]
    if draw(st.integers(0, 4)):
        parent[key] = draw(VALUES)
    else:
        del parent[key]
    return data
