#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. `tests/run.sh --help` lists the parts.
set -euo pipefail
# shellcheck source=deploy/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../deploy/setup.sh"

usage() {
    cat <<'END'
Usage: tests/run.sh [--only PART,...] [--sanitize] [--deploy] [--lint] [--engines] [--match REGEX] [--werror] [--quick]

Parts, of which the first two run by default:
  plain    every test, in build/
  package  the installed libraries, programs and .deb, used from outside the checkout
  asan     the C and end-to-end tests again, under AddressSanitizer and UBSan, in build-asan/
  tsan     the tests of threads, under ThreadSanitizer, in build-tsan/
  deploy   the Helm chart, container image, Compose file, systemd unit, alerts and dashboard
  lint     formatting, static analysis and type checks
  engines  the SDKs, Windows and arm64, whose toolchains it installs
  vm       the .deb under systemd and the chart's pods, in an emulated machine, while clients play; as root

  --only PART,...    run these parts alone
  --sanitize         run asan and tsan too
  --deploy, --lint, --engines
                     run that part too
  --match REGEX      run only the tests whose names match, such as 'grid|netcode'
  --werror           treat compiler warnings as errors
  --quick            in the asan part, leave out the longest tests and play fewer seeds
END
}

wrong_call() {
    echo "tests/run.sh: $1; see --help" >&2
    exit 2
}

parts=(plain package) added=() match=. werror=OFF quick=
while (($#)); do
    case $1 in
    --only | --match)
        (($# > 1)) || wrong_call "$1 needs a value"
        if [[ $1 == --only ]]; then IFS=, read -ra parts <<<"$2"; else match=$2; fi
        shift
        ;;
    --sanitize) added+=(asan tsan) ;;
    --deploy | --lint | --engines) added+=("${1#--}") ;;
    --werror) werror=ON ;;
    --quick) quick=yes ;;
    -h | --help) usage && exit ;;
    *) wrong_call "there is no option '$1'" ;;
    esac
    shift
done
parts+=("${added[@]}")
for part in "${parts[@]}"; do
    [[ $part =~ ^(plain|asan|tsan|package|deploy|lint|engines|vm)$ ]] || wrong_call "there is no part '$part'"
done

wants() {
    local part
    for part; do [[ " ${parts[*]} " == *" $part "* ]] && return; done
    return 1
}

cd "$AMBIT_ROOT"
results=$AMBIT_ROOT/build/results
groups=(test)
wants deploy && groups+=(deploy)
wants lint && groups+=(lint)
wants vm && groups+=(deploy vm)
ambit_setup "${groups[@]}"
rm -rf "$results" && mkdir -p "$results"

options=(-DAMBIT_TESTS=ON "-DAMBIT_WERROR=$werror" "-DPython3_EXECUTABLE=$AMBIT_PYTHON")
export ASAN_OPTIONS=${ASAN_OPTIONS:-detect_stack_use_after_return=1}
export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}
export TSAN_OPTIONS=${TSAN_OPTIONS:-halt_on_error=1}
export PYTHONDONTWRITEBYTECODE=1

# run_tests PART FOLDER JOBS CTEST_OPTION...: failures are counted from the report, by the summary.
run_tests() {
    wants "$1" || return 0
    ctest --test-dir "$2" --parallel "$3" "${@:4}" --tests-regex "$match" --timeout 900 --no-label-summary \
        --output-junit "$results/$1.xml" --test-output-size-passed 1000000 --test-output-size-failed 1000000 2>&1 |
        sed -unE "s/^ *([0-9]+\/[0-9]+) +Test +#[0-9]+:/$1 \1/p" || true
}

# A suite's test and its program share a name; the end-to-end tests need the programs.
thread_targets() {
    echo ambit_programs
    ctest --test-dir build-tsan --show-only --label-regex threads | awk '$2 ~ /^#/ && $3 !~ /^e2e_/ { print $3 }'
}

# build_sanitized PART SANITIZERS. -O1 -g1 compiles much faster and still gives line numbers. Warnings
# are the plain build's business, since instrumented code makes GCC raise false ones.
build_sanitized() {
    local targets=(all)
    echo "Building in $AMBIT_ROOT/build-$1"
    ambit_configure "build-$1" "${options[@]}" -DAMBIT_WERROR=OFF "-DAMBIT_SANITIZE=$2" \
        "-DCMAKE_C_FLAGS_RELWITHDEBINFO=-O1 -g1" || return
    [[ $1 != tsan ]] || mapfile -t targets < <(thread_targets)
    ambit_quietly nice cmake --build "build-$1" --parallel "$(nproc)" --target "${targets[@]}"
}

# Together these take over half of the asan part's time.
LONGEST='^(scenarios_(fairness|order|growth|counts|limits|[a-z]+_accuracy)_test|core_(recheck_schedule|pose_packer)_test'
LONGEST+='|e2e_(views|load|floods|python_worker)|fleet_(failures|soak))$'

sanitized_parts() {
    if wants asan && build_sanitized asan address,undefined; then
        (
            [[ -z $quick ]] || export AMBIT_SEEDS=12 AMBIT_FAIRNESS_SEEDS=1
            run_tests asan build-asan "$jobs" --label-exclude 'package|deploy|lint|web|engines' \
                ${quick:+--exclude-regex "$LONGEST"}
        )
    fi
    if wants tsan && build_sanitized tsan thread; then
        run_tests tsan build-tsan "$(nproc)" --label-regex threads
    fi
}

# The end-to-end tests mostly wait, so there are more jobs than cores, and three lanes run side by side.
# A lane in the background would ignore Ctrl-C, and go on to its next part.
jobs=$(($(nproc) + 1))
if wants plain package deploy lint engines vm; then
    ambit_build build "${options[@]}"
fi
{
    trap - INT
    run_tests plain build "$jobs" --label-exclude 'package|deploy|lint|engines'
    run_tests package build 2 --label-regex package
    run_tests engines build 2 --label-regex engines
} &
{
    trap - INT
    run_tests deploy build 3 --label-regex deploy
    run_tests lint build 2 --label-regex lint
} &
sanitized_parts
wait
run_tests vm build 1 --build-config vm --label-regex vm

"$AMBIT_PYTHON" tests/summary.py "$results" "${parts[@]}"
