"""Rewrites the docs' figures from the files in results/.

A page marks a place with `<!-- results/NAME.json -->` and `<!-- end -->`, or with
`baselines/TASK.json` or `trials/TASK.json` for those in the package. A word after the file's name
picks one of the `VIEWS`; with none, the place gets the report as its command prints it.
"""

import json
import re
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from pandaspin_experiments.exact import ExactExploits
from pandaspin_experiments.reporting.estimates import Estimate
from pandaspin_experiments.reporting.markup import markdown_table
from pandaspin_experiments.studies import AlgorithmStudy, Comparison, MandateStudy, Tuning
from pandaspin_experiments.studies.comparison import BASELINES
from pandaspin_experiments.studies.exploit import Exploits
from pandaspin_experiments.tournaments import Tournament
from pandaspin_experiments.tournaments.report import milliseconds
from pandaspin_experiments.training.tuned import TRIALS

ROOT = Path(__file__).parents[2]
PLACE = re.compile(
    r"(<!-- ((?:results|baselines|trials)/[\w-]+\.json) ?(\w*) -->\n).*?(<!-- end -->)", re.DOTALL
)
REPORTS = Tournament, Exploits, ExactExploits, AlgorithmStudy, MandateStudy, Comparison, Tuning
KINDS = {report.kind: report for report in REPORTS}
FOLDERS = {"results": ROOT, "baselines": BASELINES.parent, "trials": TRIALS.parent}
HEADLINE_TASKS = ("pocket-small-v0", "pocket-medium-v0", "pocket-three-v0")
HEADLINE_TASKS += ("two-player-v1", "four-player-v1")
NOT_MEASURED = "Not measured.\n"
PICTURES = {
    "baselines": BASELINES / "pocket-small-v0.json",
    "mandates": ROOT / "results/mandates.json",
}


def report(file):
    return KINDS[json.loads(file.read_text(encoding="utf-8"))["kind"]].load(file)


def table(*rows):
    return markdown_table(rows)


def saving(file):
    saved = {tuple(row["table"]): row["duplicate_saving"] for row in report(file).tables["tables"]}
    rows = [
        [" and ".join(agents), f"{share:z.0%}"]
        for agents, share in saved.items()
        if share is not None
    ]
    return table(["table", "games saved"], *rows)


def by_players(file, shown):
    rungs = json.loads(file.read_text(encoding="utf-8"))["rungs"]
    rows = []
    for agent, rung in rungs.items():
        cells = {cell["players"]: shown(cell) for cell in rung["cells"]}
        rows.append(
            [f"`{agent}` over `{rung['opponent']}`", *(cells.get(n, "") for n in range(2, 6))]
        )
    return table(["", *(f"{n} players (even: {1 / n:.0%})" for n in range(2, 6))], *rows)


def scores(file):
    """A comparison's first table alone."""
    return "\n\n".join(report(file).markdown().split("\n\n")[:2]).rstrip() + "\n"


def headline(file):
    """Each baseline's headline score on this file's task, and on the others where it has one."""
    reports = [report(file.with_stem(task)) for task in HEADLINE_TASKS]

    def cell(name, each):
        found = each.scores.get((name, each.about["headline"]))
        return (
            ""
            if found is None
            else format(found, "z.4f" if "pocket" in each.about["task"] else ".1%")
        )

    first = report(file)
    names = {row["method"] for row in first.tables["runs"] if row["kind"] == "baseline"}
    ranked = sorted(
        names, key=lambda name: (name == "move-ppo", first.scores[name, "exploitability"])
    )
    rows = ([f"`{name}`", *(cell(name, each) for each in reports)] for name in ranked)
    return table(["`--algo`", *(f"`{task}`" for task in HEADLINE_TASKS)], *rows)


def responses(file):
    """This file's responses, and those at the larger tables."""
    rows = []
    for each in map(report, [file, *sorted(file.parent.glob(f"{file.stem}-*.json"))]):
        players, samples = each.about["settings"]["players"], each.about["samples"]
        sizes, even = (str(players), f"{samples:,}"), f"{1 / players:.1%}"
        rows += [
            [f"`{row['agent']}`", *sizes, f"{row['deals']:,}", even, f"{row['win_rate']:.1%}"]
            for row in each.tables["responses"]
        ]
    return table(
        ["Against", "Players", "Samples", "Deals", "Even share", "The response wins"], *rows
    )


def ladder(file):
    return by_players(file, lambda cell: f"{Estimate(**cell['win_rate']):.1%}")


def effort(file):
    rows = [
        [
            f"`{agent}` over `{rung['opponent']}`",
            ", ".join(f"{cell['deals'] * cell['players']:,}" for cell in rung["cells"]),
            milliseconds(rung["cells"][0]["ms_per_move"]),
        ]
        for agent, rung in json.loads(file.read_text(encoding="utf-8"))["rungs"].items()
    ]
    return table(["", "Games in each cell", "Milliseconds a move, 2 players"], *rows)


def standings(file):
    rows = [
        [f"`{row['agent']}`", f"{row['rating']:.0f}", f"{row['win_rate']:.0%}"]
        for row in report(file).tables["standings"]
    ]
    return table(["Agent", "Rating", "Games won"], *rows)


def matches(group, file):
    rows = [
        [row["match"], f"{row['games']:,}", f"{Estimate(*row['win_rate']):.1%}"]
        for row in json.loads(file.read_text(encoding="utf-8"))["groups"][group]
    ]
    return table(["Two players", "Games", "Won"], *rows)


def beliefs(file):
    columns = {"uniform": "Uniform redeals", "weighed": "Weighed", "difference": "Difference"}
    rows = [
        [f"{row['players']}", f"{row['decisions']:,}"]
        + [f"{Estimate(*(1000 * value for value in row[name])):.1f}" for name in columns]
        for row in json.loads(file.read_text(encoding="utf-8"))["rows"]
    ]
    return table(["Players", "Decisions", *columns.values()], *rows)


def training_runs(file, group):
    runs = json.loads(file.read_text(encoding="utf-8"))["runs"]
    return [run for run in runs if run["group"] == group]


def learned(file):
    runs = training_runs(file, "learned")
    rows = [
        [run["name"], f"{run['samples'] / 1e6:.1f}", f"{run['seconds']:.0f}"]
        + [f"{run['peak_bytes'] / 1e9:.1f}"]
        + [f"{Estimate(*rate):.1%}" for rate in run["win_rates"].values()]
        for run in runs
    ]
    rivals = [f"Against `{name}`" for name in runs[0]["win_rates"]]
    return table(["", "Million samples", "CPU seconds", "Peak GB", *rivals], *rows)


def ablation(file):
    rows = []
    for name, same in groupby(training_runs(file, "ablation"), itemgetter("name")):
        own = list(same)
        samples = sum(run["samples"] for run in own) / len(own)
        rates = ", ".join(f"{run['win_rates']['ppo'][0]:.1%}" for run in own)
        rows.append([name, f"{samples / 1e6:.2f}", rates])
    return table(["`--algo`", "Million samples", "Wins against `ppo`, for each seed"], *rows)


def by_task(file, rows):
    """A column for each pocket task. `rows` has a function of a task's figures, by label."""
    tasks = json.loads(file.read_text(encoding="utf-8"))["tasks"]
    cells = ([label, *map(shown, tasks.values())] for label, shown in rows.items())
    return table(["", *(f"`{name}`" for name in tasks)], *cells)


def pockets(file):
    rows = {
        "Information states": "{information_states:,}",
        "Nodes": "{nodes:,}",
        "Starter's value": "{value:.3f}",
        "Purified exploitability": "{purified:.3f}",
        "Rounds in which a spun card is bet": "{spun:.0%}",
        "Rounds in which the mandate is activated": "{activated:.0%}",
    }
    return by_task(file, {label: cell.format_map for label, cell in rows.items()})


def exploited(file):
    def shown(name, task):
        if (found := task["agents"].get(name)) is None:
            return ""
        draws = f" ({found['draws']} draws)" if "draws" in found else ""
        return f"{found['exploitability']:.3f}{draws}"

    names = next(iter(json.loads(file.read_text(encoding="utf-8"))["tasks"].values()))["agents"]
    rows = {f"`{name}`": partial(shown, name) for name in names}
    return by_task(file, rows | {"Best found without history": without_history})


def without_history(task):
    return "" if task["without_history"] is None else f"{task['without_history']:z.4f}"


def steps(file):
    taken = json.loads(file.read_text(encoding="utf-8"))["steps"].items()
    rows = [
        [name, f"{each['cpu_seconds']:.1f}", f"{each['peak_bytes'] / 1e9:.1f}"]
        for name, each in taken
    ]
    return table(["Step", "CPU seconds", "Peak memory so far, GB"], *rows)


VIEWS = {view.__name__: view for view in (saving, ladder, effort, learned, ablation)}
VIEWS |= {view.__name__: view for view in (pockets, exploited, steps)}
VIEWS |= {view.__name__: view for view in (standings, beliefs, scores, headline, responses)}
VIEWS |= {group: partial(matches, group) for group in ("master", "levels")}
VIEWS[""] = lambda file: report(file).markdown()


def refreshed(text):
    def filled(place):
        file = FOLDERS[place[2].partition("/")[0]] / place[2]
        return place[1] + (VIEWS[place[3]](file) if file.exists() else NOT_MEASURED) + place[4]

    return PLACE.sub(filled, text)


if __name__ == "__main__":
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        if (new := refreshed(old := page.read_text(encoding="utf-8"))) != old:
            page.write_text(new, encoding="utf-8")
    for name, file in PICTURES.items():
        if file.exists():
            report(file).plot().savefig(ROOT / f"docs/images/{name}.png")
