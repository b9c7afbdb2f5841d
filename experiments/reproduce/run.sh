#!/usr/bin/env bash
# Measures parts of results/ again, then rewrites the docs' tables and pictures from them.
#
#   experiments/reproduce/run.sh PART...        with no part, it lists them
#   SCALE=10 experiments/reproduce/run.sh PART  a trial at a tenth of the size
#
# Finished jobs are kept in runs/reproduce, so a part that is interrupted goes on where it stopped.
set -euo pipefail
cd "$(dirname "$0")/../.."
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

resuming() { [[ -f $1/trainer.pt ]] && echo --resume; echo --out "$1"; }

# The plain critic is quicker, and learns enough for the first stage.
weights() {
    local out="runs/reproduce/weights-$SCALE"
    local all="--algo selfplay-ppo --network actions --mixed --games 2048 --minibatch 8192 --epochs 1
        --learning-rate 0.001 --points 0.1 --entropy 0.04 --gae-lambda 0.85 --threads 1
        --evaluate greedy heuristic --eval-deals 500"
    pandaspin train $all $(resuming "$out/first") --samples "$(sized 32900000)" \
        --hidden 384 256 256 --cooling 0
    pandaspin train $all $(resuming "$out/second") --samples "$(sized 75000000)" \
        --start-from "$out/first" --critic seats --seed 1 --evaluations 25 --cooling 0.5
    torchrun --nproc-per-node 2 -m pandaspin_experiments train $all $(resuming "$out/third") \
        --samples "$(sized 64000000)" --start-from "$out/second" --seed 2 --evaluations 15 \
        --cooling 0.8
    cp "$out/third/agent.safetensors" agents/pandaspin_agents/neural/ppo.safetensors
}

master() {
    local out="runs/reproduce/master-$SCALE"
    local all="--algo move-ppo(weight_decay=0.02) --mixed --games 2048 --points 0.1 --threads 1
        --editions house house house house random:0-999 --evaluate ppo --eval-deals 400"
    # The shipped weights differ: their second stage was annealed, to about 0.002, and they had the
    # card-counting inputs, and the critic's last hidden layer, only from the fourth stage on.
    # Before the fifth, they had 16 million more samples at a rate of 0.002, in three short runs
    # whose weights were averaged.
    local later="--minibatch 8192 --learning-rate 0.003 --gae-lambda 0.6"
    local last="--minibatch 8192 --learning-rate 0.002 --gae-lambda 0.75 --cooling 1 --entropy 0.1
        --points 0"
    pandaspin train $all $(resuming "$out/first") --samples "$(sized 17500000)" --seed 1 \
        --hidden 256 64 64 --minibatch 4096 --learning-rate 0.005 --gae-lambda 0.7 --cooling 0 --lookahead 0
    pandaspin train $all $(resuming "$out/second") --samples "$(sized 16700000)" --seed 2 \
        --start-from "$out/first" $later --cooling 0 --lookahead 0
    pandaspin train $all $(resuming "$out/third") --samples "$(sized 69400000)" --seed 3 \
        --start-from "$out/second" $later --cooling 1 --entropy 0.05 --lookahead 0
    python experiments/reproduce/widen.py "$out/third/agent.safetensors" "$out/wide.safetensors" 256 128 64
    pandaspin train $all $(resuming "$out/fourth") --samples "$(sized 37000000)" --seed 4 \
        --start-from "$out/wide.safetensors" $later --cooling 0.8 --entropy 0.1 --points 0
    torchrun --nproc-per-node 2 -m pandaspin_experiments train $all $(resuming "$out/fifth") \
        --samples "$(sized 50500000)" --seed 5 --start-from "$out/fourth" $last
    torchrun --nproc-per-node 2 -m pandaspin_experiments train $all $(resuming "$out/sixth") \
        --samples "$(sized 111500000)" --seed 6 --start-from "$out/fifth" $last
    torchrun --nproc-per-node 2 -m pandaspin_experiments train $all $(resuming "$out/seventh") \
        --samples "$(sized 3800000)" --seed 7 --start-from "$out/sixth" $last --learning-rate 0.0001
    cp "$out/seventh/agent.safetensors" agents/pandaspin_agents/neural/master.safetensors
}

beliefs() {
    for step in train measure; do python experiments/reproduce/beliefs.py "$step" "$SCALE"; done
}

ladder() {
    for agent in heuristic search ppo champion master grandmaster; do
        python experiments/reproduce/ladder.py "$agent" "$SCALE"
    done
}

round-robin() {
    measure round-robin tournament random greedy heuristic ppo search master champion grandmaster \
        --deals "$(sized 20)" --seed 2026
}

matches() {
    for group in master levels; do python experiments/reproduce/matches.py "$group" "$SCALE"; done
}

tuning() {
    for task in pocket-small-v0 pocket-medium-v0 two-player-v1 four-player-v1; do
        python experiments/reproduce/baselines.py tune "$task" --scale "$SCALE"
    done
}

baselines() {
    for task in pocket-{small,medium,three}-v0 {two,four}-player-v1 unseen-cards-v0; do
        python experiments/reproduce/baselines.py train "$task" --scale "$SCALE"
        python experiments/reproduce/baselines.py references "$task"
    done
}

tournament() {
    measure tournament tournament random greedy heuristic ppo --deals "$(sized 1000)" --seed 1
    measure tournament-rounds tournament greedy heuristic ppo --deals "$(sized 2000)" --seed 1 \
        --episode round
}

learned() {
    python experiments/reproduce/training.py learned "$SCALE"
}

ablation() {
    python experiments/reproduce/training.py ablation "$SCALE"
}

exploit() {
    measure exploit exploit ppo master --temperature 0 --samples "$(sized 1000000)" \
        --deals "$(sized 1250)"
    measure exploit-3 exploit master --players 3 --temperature 0 --samples "$(sized 7600000)" \
        --deals "$(sized 2000)"
    measure exploit-4 exploit master --players 4 --temperature 0 --samples "$(sized 5600000)" \
        --deals "$(sized 1500)"
}

mandates() {
    measure mandates study mandates --deals "$(sized 400)"
}

exact() {
    python experiments/reproduce/exact.py tasks
}

exact-speed() {
    python experiments/reproduce/exact.py speed
}

memory() {
    python experiments/reproduce/memory.py "$(sized 300)"
}

notebooks() {
    jupyter execute --inplace notebooks/*.ipynb
    rm -rf notebooks/runs
}

parts="weights master beliefs ladder round-robin matches tuning baselines tournament exploit"
parts+=" mandates notebooks learned ablation exact exact-speed memory"
for part in "${@:-}"; do
    [[ " $parts " == *" $part "* ]] || { echo "name one or more of: $parts" >&2; exit 2; }
done
for part in "$@"; do "$part"; done
python experiments/reproduce/publish.py
