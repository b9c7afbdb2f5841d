"""The API reference, made from the docstrings.

`PYTHONPATH=tests python -m support.reference` writes it.
"""

import re
from functools import cache
from pathlib import Path

import griffe
import griffe2md

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "api.md"
MODULES = (
    "pandaspin_env",
    "pandaspin_env.pandaspin_v0",
    "pandaspin_env.constants",
    "pandaspin_env.typing",
    "pandaspin_env.envs.single_seat",
    "pandaspin_env.envs.vector",
    "pandaspin_env.envs.sb3",
    "pandaspin_env.envs.openspiel",
    "pandaspin_env.envs.opponents",
    "pandaspin_agents",
    "pandaspin_agents.nn",
    "pandaspin_agents.sb3",
    "pandaspin_agents.neural.checkpoints",
    "pandaspin_agents.neural.architecture",
    "pandaspin_experiments.training",
    "pandaspin_experiments.training.networks.export",
    "pandaspin_experiments.tournaments",
    "pandaspin_experiments.tournaments.matches",
    "pandaspin_experiments.studies",
    "pandaspin_experiments.studies.suite",
    "pandaspin_experiments.studies.exploit",
    "pandaspin_experiments.exact",
)
HEAD = """# API reference

Every public name, by the module to import it from. griffe2md makes this page from the docstrings,
so `help()` shows the same. A name that is not here or elsewhere in the manual may change.

"""
CONFIG = griffe2md.default_config | {
    "show_root_full_path": False,
    "show_root_members_full_path": False,
    "show_object_full_path": False,
    "show_if_no_docstring": False,
    "show_bases": False,
    "inherited_members": False,
    "members_order": "source",
    "summary": False,
    "heading_level": 3,
    "line_length": 100,
}


@cache
def public_objects():
    """By module, the objects that its `__all__` names."""
    paths = [ROOT, ROOT / "agents", ROOT / "experiments"]
    loader = griffe.GriffeLoader(
        search_paths=paths, docstring_parser="google", allow_inspection=False
    )
    for package in dict.fromkeys(name.partition(".")[0] for name in MODULES):
        loader.load(package)
    loader.resolve_aliases(external=False)
    modules = {name: loader.modules_collection[name] for name in MODULES}
    return {
        module: [module[name] for name in module.exports if is_found(module[name])]
        for module in modules.values()
    }


def is_found(public):
    """griffe reads the source without running it, and misses a name made by unpacking."""
    try:
        return not public.is_module
    except griffe.AliasResolutionError:
        return False


def fenced(example):
    words, prompt, code = example.partition(">>>")
    return f"**Example:**\n\n{words}" + (f"```pycon\n{prompt}{code}```" if prompt else "")


def reference():
    parts = [f"- [`{name}`](#{name.replace('.', '')})" for name in MODULES]
    for module, objects in public_objects().items():
        parts.append(f"\n## `{module.path}`\n\n{module.docstring.value}\n")
        parts += [griffe2md.render_object_docs(each, CONFIG) for each in objects if each.docstring]
        shown = {each.name for each in objects if each.docstring}
        if rest := [f"`{name}`" for name in module.exports if name not in shown]:
            parts.append(f"\nAlso: {', '.join(rest)}.")
    text = re.sub(
        r"\[([^\]\n]*)\]\(#[^)\n]*\.[^)\n]*\)|\[(\w+)\]\(#\2\)", r"\1\2", "\n".join(parts)
    )
    text = re.sub(r"</?code>", "`", re.sub(r"[ \t]+$", "", text, flags=re.MULTILINE))
    example = r"<details.*\n<summary>Example</summary>\n\n((?:.*\n)*?)\n</details>"
    text = re.sub(example, lambda found: fenced(found[1]), text.replace("****", r"**\*\*"))
    return HEAD + re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
