#!/usr/bin/env bash
# Installs the last commit outside the checkout in every way that docs/installing.md gives, and runs
# the main job with each. It needs Linux, git, and Python with venv.
#
#   scripts/check-install.sh [--quick] [package] [git] [wheel] [static]
#
# With no name, all four are checked. --quick builds the first three without optimisation.
set -euo pipefail

readonly MAX_BYTES=15000000
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
host=$(rustc --print host-tuple)
# The builds share their dependencies.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}
# It would replace the flag for a static program that .cargo/config.toml gives.
unset RUSTFLAGS

profile=release
if [[ ${1:-} == --quick ]]; then
    profile=quick
    shift
fi

fail() {
    echo "check-install: $*" >&2
    exit 1
}

# Runs the main job with the command "$@", whose working folder is $job.
main_job() {
    (
        cd "$job"
        "$@" --quiet example
        "$@" --quiet run out/signalling/prior.sif out/signalling/plate.csv
        grep -q '"verdict": "predictive"' out/run.json || fail "the model does not predict"
        grep -q '"optimal": true' out/design.json || fail "no design was proved optimal"
        grep -q '<svg' out/report.html || fail "the report has no figure"
        [[ -s out/next-experiments.csv ]] || fail "no experiment was proposed"
    )
    # Every way of installing must give the same answer.
    [[ -f $work/plan.csv ]] || cp "$job/out/plan.csv" "$work"
    cmp "$job/out/plan.csv" "$work/plan.csv"
}

check_static() {
    cargo build --quiet --release --locked
    cp "$CARGO_TARGET_DIR/$host/release/boolsieve" "$job"
    local bytes as_root=()
    bytes=$(wc -c < "$job/boolsieve")
    echo "static: $bytes bytes"
    ((EUID == 0)) || as_root=(unshare --map-root-user)
    main_job "${as_root[@]}" chroot "$job" /boolsieve
    ((bytes <= MAX_BYTES)) || fail "the program has more than $MAX_BYTES bytes"
}

check_package() {
    cargo package --quiet --locked --no-verify --target-dir "$work/packed"
    tar -xzf "$work"/packed/package/boolsieve-*.crate -C "$work/packed"
    # The archive's files all have one old date, so an earlier build could pass for theirs.
    find "$work"/packed/boolsieve-* -type f -exec touch {} +
    cd "$job"
    cargo install --quiet --locked --profile "$profile" --root "$job" --path "$work"/packed/boolsieve-*
    main_job "$job/bin/boolsieve"
}

check_git() {
    cd "$job"
    RUSTFLAGS="-C target-feature=+crt-static" cargo install --quiet --locked --profile "$profile" \
        --root "$job" --target host-tuple --git "file://$work/source" boolsieve
    main_job "$job/bin/boolsieve"
}

check_wheel() {
    python3 -m venv "$work/venv"
    "$work/venv/bin/pip" install --quiet "maturin>=1.9.4,<2"
    "$work/venv/bin/maturin" build --quiet --profile "$profile" --target "$host" --out "$work/wheels"
    "$work/venv/bin/pip" install --quiet --no-index "$work"/wheels/*.whl
    main_job "$work/venv/bin/boolsieve"
    cd "$job"
    "$work/venv/bin/python" -c 'import boolsieve
boolsieve.run("out/signalling/prior.sif", "out/signalling/plate.csv", quiet=True).save("python")'
    cmp python/plan.csv "$work/plan.csv"
}

(($# > 0)) || set -- package git wheel static
for way in "$@"; do
    declare -F "check_$way" > /dev/null || fail "\`$way\` is none of package, git, wheel and static"
done
git clone --quiet "$checkout" "$work/source"
for way in "$@"; do
    job=$work/job-$way
    mkdir "$job"
    cd "$work/source"
    "check_$way"
    echo "$way: ok"
done
