"""Times one tournament in one process, in two, and on a Dask cluster of two on this machine."""

import sys
from pathlib import Path
from time import perf_counter

from distributed import LocalCluster

from pandaspin_experiments import storage
from pandaspin_experiments.tournaments import tournament

AGENTS = ["heuristic", "greedy"]


def timed(deals, **where):
    started = perf_counter()
    results = tournament(AGENTS, deals, **where)
    return perf_counter() - started, results


if __name__ == "__main__":
    deals = int(sys.argv[1])
    timed(2, workers=1)  # compiles, if need be
    runs = {"one process": timed(deals, workers=1), "two processes": timed(deals, workers=2)}
    private = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **private) as cluster:
        runs["two Dask workers"] = timed(deals, scheduler=cluster.scheduler_address)

    _, first = runs["one process"]
    data = {
        "format": 1,
        "agents": AGENTS,
        "deals": deals,
        "jobs": -(-deals // first.about["deals_per_job"][0]),
        "versions": first.about["versions"],
        "runs": [
            {
                "where": where,
                "seconds": seconds,
                "same": results.tables["tables"] == first.tables["tables"],
            }
            for where, (seconds, results) in runs.items()
        ],
    }
    storage.write_json(Path(__file__).with_name("cluster.json"), data)
