#!/usr/bin/env bash
# Times each command once on a small input, and once on a large one. Needs GNU time.
#
#   benches/commands.sh BOOLSIEVE DATA    (DATA is the folder of published data)
set -euo pipefail

program=$(realpath "$1")
data=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$program" --quiet --out . example
cp signalling/data.csv copy.csv
for folder in caspo-extliver melas-2012 aml-dream9 omnipath-export models-booleannet prihu-mcp2010; do
    ln -s "$data/$folder" .
done

# Prints the cells for one command, whose results go to the folder $1.
cells() {
    local out=$1 start
    shift
    start=$(date +%s%N)
    env time -f %M -o memory "$program" --quiet --out "$out" "$@" 2>errors || { cat errors >&2 && exit 1; }
    awk -v ns=$(($(date +%s%N) - start)) '{ printf " %.3f | %.0f |", ns / 1e9, $1 / 1024 }' memory
}

# A row of the table: the command, its small and large arguments, and what the large input is.
row() {
    local command small large
    read -ra command <<<"$1"
    read -ra small <<<"$2"
    read -ra large <<<"$3"
    printf "| \`%s\` |" "$1"
    cells small "${command[@]}" "${small[@]}"
    cells large "${command[@]}" "${large[@]}"
    echo " $4 |"
}

example="signalling/prior.sif signalling/data.csv"
liver="caspo-extliver/pkn.sif caspo-extliver/dataset.csv"
melas="melas-2012/subset.sif melas-2012/data_norm_midas_followup.csv"
wynn="wynn-2018"

echo "| Command | Small, s | MB | Large, s | MB | The large input |"
echo "|---|--:|--:|--:|--:|---|"
row run "$example" "$melas --length 2 --fit 0.002 --stimuli 3 --inhibitors 2" "Melas at 0.2%: 35,208 networks"
row "learn --count" "$example" "$liver --fit 0.2 --size 5" "ExtLiver at \`--fit 0.2 --size 5\`: 24 million networks"
row learn "$example --size 1" "$liver --fit 0.1 --size 3" "ExtLiver at \`--fit 0.1 --size 3\`, listed"
row classify "small/networks.csv small/setup.json" "large/networks.csv large/setup.json" "that list"
row design "small/behaviors.csv small/setup.json" "large/behaviors.csv large/setup.json" "its behaviours"
row predict "small/behaviors.csv small/setup.json" "large/behaviors.csv large/setup.json" "its behaviours"
row control "small/networks.csv signalling/scenarios.csv" "large/networks.csv caspo-extliver/scenarios.csv" "that list"
row score "small/networks.csv signalling/data.csv" "large/networks.csv caspo-extliver/dataset.csv" "that list"
row visualize "--networks small/networks.csv --setup small/setup.json" "--networks large/networks.csv --setup large/setup.json" "that list"
row check "$example" "melas-2012/subset.sif melas-2012/data_norm_midas_screening.csv" "the Melas screen: 79 cues"
row normalize "signalling/raw.csv --inert DMSO" "prihu-mcp2010/MD-ExtLiverPriHuMCP2010-mod5.csv" "raw hepatocyte data"
row convert "signalling/prior.sif --to sbml" "omnipath-export/Ex2_network_SBV_Omnipath.sif --to sbml" "an OmniPath export"
row cohorts "$example copy.csv" "aml-dream9/kegg.sif aml-dream9/k20_CR.csv aml-dream9/k20_PR.csv --length 2" "two AML cohorts"
row simulate "$wynn/nine-hypothesis.booleannet" "models-booleannet/LGL.txt --replicates 1000000" "T-LGL, a million replicates"
row sensitivity "$wynn/nine-hypothesis.booleannet $wynn/three-readouts.csv" "$wynn/fifteen-final.booleannet $wynn/five-readouts.csv" "15 species"
row infer "$wynn/nine-prior.sif $wynn/three-readouts.csv" "$wynn/fifteen-prior.sif $wynn/five-readouts.csv" "15 species: all 2.4 × 10¹² networks"
