#!/usr/bin/env bash
# Measures parts of results/ again, then rewrites the docs' tables and pictures from them.
#
#   results/reproduce.sh PART...        tournament algorithms exploit mandates cluster notebooks
#   SCALE=10 results/reproduce.sh PART  a trial at a tenth of the size
#
# Finished jobs are kept in runs/reproduce, so a part that is interrupted goes on where it stopped.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PWD/.venv/bin:$PATH"
SCALE=${SCALE:-1}

sized() { echo $(($1 / SCALE > 2 ? $1 / SCALE : 2)); }

# measure NAME ARGUMENT...: run a pandaspin command, and keep its results as results/NAME.json.
measure() {
    local name=$1 out="runs/reproduce/$1-$SCALE"
    shift
    pandaspin "$@" --out "$out"
    cp "$out/results.json" "results/$name.json"
}

tournament() {
    measure tournament tournament random greedy heuristic ppo --deals "$(sized 1000)" --seed 1
}

algorithms() {
    measure algorithms study algorithms --samples "$(sized 500000)" --seeds 3 \
        --agents greedy heuristic
}

exploit() {
    measure exploit-scratch exploit greedy --start-from None --samples "$(sized 1000000)" \
        --deals "$(sized 1000)"
    measure exploit exploit random greedy heuristic ppo --samples "$(sized 1000000)" \
        --deals "$(sized 1000)"
    measure exploit-search exploit search --stand-in heuristic --samples "$(sized 1000000)" \
        --deals "$(sized 100)"
    measure exploit-champion exploit champion --stand-in ppo --samples "$(sized 1000000)" \
        --deals "$(sized 30)"
}

mandates() {
    measure mandates study mandates --agent ppo --deals "$(sized 750)"
}

cluster() {
    python results/time_cluster.py "$(sized 40)"
}

notebooks() {
    jupyter execute --inplace notebooks/*.ipynb
    rm -rf notebooks/runs
}

parts="tournament algorithms exploit mandates cluster notebooks"
for part in "${@:-}"; do
    [[ " $parts " == *" $part "* ]] || { echo "name one or more of: $parts" >&2; exit 2; }
done
for part in "$@"; do "$part"; done
python results/publish.py
