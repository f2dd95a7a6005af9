#!/usr/bin/env bash
# Runs a small fleet under churn, and checks views, memory and descriptors: soak.sh SECONDS [BUILD_FOLDER]
# It needs a build with tests. AMBIT_SEED picks another order of events.
set -euo pipefail
tests=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
if [[ ! ${1:-} =~ ^[0-9]+$ ]]; then
    echo "Usage: soak.sh SECONDS [BUILD_FOLDER]" >&2
    exit 2
fi

"$tests/web/run.sh" || (($? == 77))
AMBIT_SOAK_S=$1 AMBIT_BIN=${2:-$tests/../build}/bin PYTHONPATH=$tests/fleet:$tests/e2e exec python3 -B -m unittest test_soak
