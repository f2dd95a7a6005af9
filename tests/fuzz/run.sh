#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer under ASan and UBSan. Installs what it needs, like tests/run.sh.
#
#   tests/fuzz/run.sh [--keep] [SECONDS [NAME]...]     600 seconds of CPU for each, by default
#
# An input that fails is written to tests/fuzz/findings. Name it for the fault and commit it with the fix.
# --keep replaces tests/fuzz/corpus with the smallest inputs that reach new code. CTest replays both folders.
set -euo pipefail
shopt -s nullglob
# shellcheck source=deploy/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../deploy/setup.sh"

here=$AMBIT_ROOT/tests/fuzz
build=$AMBIT_ROOT/build-fuzz
kept_bytes=24000
# The timeout is on the wall clock, so it must outlast any pause of a busy machine.
limits=(-timeout=400 -report_slow_units=400 -rss_limit_mb=1500 -max_len=4096)
# Half of a fleet's time would go to bookkeeping. A finding's replay shows the allocations' stacks.
speed=(-entropic=0 -purge_allocator_interval=-1)
export ASAN_OPTIONS=quarantine_size_mb=32:malloc_context_size=0:allocator_release_to_os_interval_ms=-1
export UBSAN_OPTIONS=print_stacktrace=1

wrong_call() {
    echo "tests/fuzz/run.sh: $1; the usage is [--keep] [SECONDS [NAME]...]" >&2
    exit 2
}

# Fails once the process has ended.
cpu_seconds() {
    local stat
    read -ra stat 2>/dev/null <"/proc/$1/stat" && echo $(((stat[13] + stat[14]) / $(getconf CLK_TCK)))
}

# libFuzzer counts only wall time, but ends in good order on SIGUSR1.
fuzz() {
    local name=$1 log=$build/$1.log spent
    "$build/bin/fuzz_$name" "${limits[@]}" "${speed[@]}" -print_final_stats=1 \
        -artifact_prefix="$here/findings/$name-" "$build/corpus/$name" 2>"$log" &
    fuzzer=$!
    while spent=$(cpu_seconds "$fuzzer") && ((spent < seconds)); do sleep 1; done
    kill -USR1 "$fuzzer" 2>/dev/null || true
    if ! wait "$fuzzer"; then
        grep -av '^#[0-9]' "$log" | tail -n 60 >&2
        return 1
    fi
    awk -v lead="$name: $spent s of CPU," '$3 == "cov:" { edges = $4 } /number_of_executed_units/ { runs = $2 }
        END { print lead, runs, "runs,", edges, "edges" }' "$log"
}

keep_corpus() {
    local name=$1 merged=$build/merged total=0 size path
    rm -rf "$merged" && mkdir "$merged"
    ambit_quietly "$build/bin/fuzz_$name" "${limits[@]}" -merge=1 -use_counters=0 "$merged" "$build/corpus/$name"
    find "$merged" -type f -printf '%s %p\n' | sort -n | while read -r size path; do
        (((total += size) > kept_bytes)) || { base64 --wrap=0 "$path" && echo; }
    done >"$here/corpus/$name.base64"
}

keep=false
[[ ${1:-} == --keep ]] && keep=true && shift
seconds=${1:-600}
names=("${@:2}")
[[ $seconds =~ ^[1-9][0-9]*$ ]] || wrong_call "'$seconds' is not a number of seconds"
((${#names[@]})) || mapfile -t names < <(basename --suffix=_fuzz.c "$here"/*_fuzz.c)
for name in "${names[@]}"; do
    [[ -f $here/${name}_fuzz.c ]] || wrong_call "there is no tests/fuzz/${name}_fuzz.c"
done

ambit_setup demo fuzz
ambit_configure "$build" -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link \
    -DAMBIT_SANITIZE=address,undefined -DAMBIT_TESTS=ON -DAMBIT_EXAMPLES=OFF -DAMBIT_FUZZ=ON

fuzzer='' status=0
trap 'kill "$fuzzer" 2>/dev/null; exit 130' INT TERM
for name in "${names[@]}"; do
    ambit_quietly cmake --build "$build" --parallel "$(nproc)" --target "fuzz_$name" "fuzz_${name}_replay"
    mkdir -p "$build/corpus/$name" "$here"/{corpus,findings}
    ambit_quietly "$build/tests/fuzz_${name}_replay" --write-to "$build/corpus/$name" \
        "$here/corpus/$name".* "$here/findings/$name"-*
    if ! fuzz "$name"; then
        status=1
    elif $keep; then
        keep_corpus "$name"
    fi
done
exit $status
