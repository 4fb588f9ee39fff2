#!/usr/bin/env bash
# Installs the Python module, unoptimised, in an environment under target/, and runs its tests.
# Any arguments go to pytest. BOOLSIEVE may name another program to compare the module with.
set -euo pipefail
cd "$(dirname "$0")/.."

python3 -m venv target/python
# shellcheck source=/dev/null
source target/python/bin/activate
MATURIN_PEP517_ARGS="--profile quick" pip install --quiet --disable-pip-version-check ".[test]"
pytest --quiet -p no:cacheprovider "$@"
