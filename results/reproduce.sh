#!/usr/bin/env bash
# Measures parts of results/ again, then rewrites the docs' tables and pictures from them.
#
#   results/reproduce.sh PART...        with no part, it lists them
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

# The plain critic is quicker, and learns enough for the first stage.
weights() {
    local out="runs/reproduce/weights-$SCALE"
    local all="--algo selfplay-ppo --mixed --games 2048 --minibatch 8192 --epochs 1 --entropy 0.04
        --gae-lambda 0.85 --threads 1 --evaluate greedy heuristic --eval-deals 500"
    resuming() { [[ -f $1/trainer.pt ]] && echo --resume; echo --out "$1"; }
    pandaspin train $all $(resuming "$out/first") --samples "$(sized 32900000)" \
        --hidden 384 256 256 --cooling 0
    pandaspin train $all $(resuming "$out/second") --samples "$(sized 75000000)" \
        --start-from "$out/first" --critic seats --seed 1 --evaluations 25
    torchrun --nproc-per-node 2 -m pandaspin_experiments train $all $(resuming "$out/third") \
        --samples "$(sized 64000000)" --start-from "$out/second" --seed 2 --evaluations 15 \
        --cooling 0.8
    cp "$out/third/agent.safetensors" agents/pandaspin_agents/neural/ppo.safetensors
    for stage in second third; do cp "$out/$stage/progress.csv" "results/training-$stage.csv"; done
    python results/draw_training.py
}

ladder() {
    for agent in heuristic search ppo champion; do python results/ladder.py "$agent" "$SCALE"; done
}

tournament() {
    measure tournament tournament random greedy heuristic ppo --deals "$(sized 1000)" --seed 1
    measure tournament-rounds tournament greedy heuristic ppo --deals "$(sized 2000)" --seed 1 \
        --episode round
}

ablation() {
    rm -f results/ablation.json
    python results/ablation.py "$(python -c "print(1 / $SCALE)")" 2
}

algorithms() {
    measure algorithms study algorithms --samples "$(sized 500000)" --seeds 3 \
        --agents greedy heuristic
}

exploit() {
    measure exploit exploit random greedy heuristic ppo --samples "$(sized 1000000)" \
        --deals "$(sized 1000)"
    measure exploit-search exploit search champion --stand-in ppo --samples "$(sized 1000000)" \
        --deals "$(sized 50)"
}

exploit-scratch() {
    measure exploit-scratch exploit greedy --start-from None --samples "$(sized 1000000)" \
        --deals "$(sized 1000)"
}

mandates() {
    measure mandates study mandates --agent ppo --deals "$(sized 1000)"
}

cluster() {
    python results/time_cluster.py "$(sized 10000)"
}

exact() {
    python results/exact.py tasks
}

exact-speed() {
    python results/exact.py speed
}

notebooks() {
    jupyter execute --inplace notebooks/*.ipynb
    rm -rf notebooks/runs
}

parts="weights ladder tournament algorithms exploit exploit-scratch mandates cluster notebooks"
parts+=" ablation exact exact-speed"
for part in "${@:-}"; do
    [[ " $parts " == *" $part "* ]] || { echo "name one or more of: $parts" >&2; exit 2; }
done
for part in "$@"; do "$part"; done
python results/publish.py
