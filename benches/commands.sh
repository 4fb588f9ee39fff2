#!/usr/bin/env bash
# Times each command once on a planted input of the usual size, and on one ten times as large.
# Needs GNU time.
#
#   benches/commands.sh BOOLSIEVE DIR    (after `cargo bench --bench inputs -- DIR [SEED]`)
set -euo pipefail

readonly LIMIT=60
program=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$2/small" "$2/large" "$work"

# Prints the seconds and megabytes of a command in the current folder.
cells() {
    local start status=0 mark=""
    start=$(date +%s%N)
    env time -q -f %M -o memory "$program" --quiet --time-limit $LIMIT "$@" 2>errors || status=$?
    case $status in
    0) ;;
    3) mark=" (partial)" ;;
    *) cat errors >&2 && exit 1 ;;
    esac
    awk -v ns=$(($(date +%s%N) - start)) -v mark="$mark" '{ printf " %.3f%s | %.0f |", ns / 1e9, mark, $1 / 1024 }' memory
}

# A row of the table: its label, which starts the command, and the other arguments.
row() {
    local arguments size
    read -ra arguments <<<"$1 $2"
    printf "| \`%s\` |" "$1"
    for size in small large; do
        (cd "$work/$size" && cells "${arguments[@]}")
    done
    echo
}

echo "| Command | Usual size, s | MB | Ten times, s | MB |"
echo "|---|--:|--:|--:|--:|"
row check "prior.sif data.csv --length 2"
row normalize "data.csv --input log2"
row convert "database.sif --to sbml"
row "learn --count" "prior.sif data.csv --length 2"
row run "prior.sif data.csv --length 2 --out run --ladder 0 --stimuli 3 --inhibitors 2"
row learn "prior.sif data.csv --length 2"
row classify "out/networks.csv setup.json"
row design "run/behaviors.csv setup.json --stimuli 3 --inhibitors 2"
row "design --suggest" "out/behaviors.csv setup.json --stimuli 3 --inhibitors 2 --networks out/networks.csv"
row predict "run/behaviors.csv setup.json --list data.csv"
row control "out/networks.csv scenarios.csv --setup setup.json --size 3"
row score "out/networks.csv data.csv"
row visualize "--networks out/networks.csv --setup setup.json"
row cohorts "prior.sif even.csv odd.csv --length 2 --stimuli 2 --inhibitors 1 --shard 1/1"
row merge "out"
row "campaign insilico" "prior.sif setup.json --runs 4 --truth-size 1-1000 --truth-ands 0-1000 --budget 70 --draws 0 --stimuli 2 --inhibitors 1"
row "simulate --replicates 100000" "model.txt conditions.csv"
row "score --dynamics async" "model.txt conditions.csv"
row sensitivity "model.txt conditions.csv"
row "infer --search genetic" "loops.sif conditions.csv --signs --population 100 --generations 10 --runs 1"
