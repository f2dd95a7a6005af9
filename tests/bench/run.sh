#!/usr/bin/env bash
# Runs the benchmark, and rewrites the tables and the plot of docs/performance.md. See --help.
set -euo pipefail
# shellcheck source=deploy/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../deploy/setup.sh"

if [[ -z ${AMBIT_BIN:-} ]]; then
    ambit_setup test bench
    ambit_build "$AMBIT_ROOT/build" -DAMBIT_TESTS=ON "-DPython3_EXECUTABLE=$AMBIT_PYTHON"
fi
export PYTHONPATH=$AMBIT_ROOT/tests/e2e PYTHONDONTWRITEBYTECODE=1
exec "${AMBIT_PYTHON:-python3}" "$AMBIT_ROOT/tests/bench/run.py" "$@"
