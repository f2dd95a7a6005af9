#!/usr/bin/env bash
# Runs the benchmark, and rewrites the tables and the plot of the docs.
set -euo pipefail
# shellcheck source=deploy/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../deploy/setup.sh"

usage() {
    cat <<EOF
Usage: tests/bench/run.sh [--only PART]... [--rounds N] [--seconds N] [--minutes N]

Measures the gateway, the send-only baseline, Redis and NATS in one run, and rewrites the figures of
docs/performance.md and docs/sizing.md. It first installs what is missing, Debian's redis-server and
nats-server too, and builds. It takes about 25 minutes, and needs an idle machine.
To compare two builds' gateways, use tests/bench/compare.sh.

  --only PART  measure and rewrite only this part:
                 cliffs   each feature against a world without it, and city; under 4 minutes
                 fleet    four gateways with and without placement, and 64 simulated; under 3 minutes
                 gateway  one gateway against the baseline and the brokers, and the libraries
                 sdks     publishing and drawing in each SDK, against C; about a minute
  --rounds N   of city, crowd and latency (default 9), and of the cliffs and the SDKs (at most 3)
  --seconds N  that each measurement lasts, but for the cliffs and the SDKs (default 6)
  --minutes N  run fewer rounds of city, crowd and latency if all would take longer than this
EOF
}

fail() {
    echo "tests/bench/run.sh: $1" >&2
    exit 2
}

declare -A counts=([--rounds]=9 [--seconds]=6 [--minutes]=999)
parts=()
while (($#)); do
    case $1 in
    -h | --help) usage && exit ;;
    --only)
        [[ ${2:-} =~ ^(cliffs|fleet|gateway|sdks)$ ]] || fail "--only needs the name of a part; see --help"
        parts+=("$2")
        shift 2
        ;;
    --rounds | --seconds | --minutes)
        [[ ${2:-} =~ ^[1-9][0-9]{0,2}$ ]] || fail "$1 needs a number from 1 to 999"
        counts[$1]=$2
        shift 2
        ;;
    *) fail "unknown option $1; see --help" ;;
    esac
done

if [[ -z ${AMBIT_BIN:-} ]]; then
    ambit_setup test bench
    ambit_build "$AMBIT_ROOT/build" -DAMBIT_TESTS=ON "-DPython3_EXECUTABLE=$AMBIT_PYTHON"
fi
export PYTHONPATH=$AMBIT_ROOT/tests/e2e:$AMBIT_ROOT/tests/engines:$AMBIT_ROOT/sdk/bindings PYTHONDONTWRITEBYTECODE=1
exec "${AMBIT_PYTHON:-python3}" "$AMBIT_ROOT/tests/bench/run.py" \
    "${counts[--rounds]}" "${counts[--seconds]}" "${counts[--minutes]}" "${parts[@]}"
