# A simulated campaign on the example prior. Paths are relative to where Snakemake is started.

# [campaign, insilico], [campaign, replay], [cohorts] or [infer]
command: [campaign, insilico]
# The command's files, in its order.
inputs: [datasets/signalling/prior.sif, datasets/signalling/setup.json]
# Its other arguments, one word to an item. Leave out --shard, --threads and --out.
options: [--runs, 8, --truth-size, 15-20, --truth-ands, 1-3, --budget, 35, --random, 10]
# Files that the options name, so that a change to one runs the shards again.
other_inputs: []

shards: 4
# For each shard.
threads: 1
out: out
# The program, by name or by path.
boolsieve: boolsieve
