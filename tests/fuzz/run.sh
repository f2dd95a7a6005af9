#!/bin/bash
# Fuzzes the parsers with libFuzzer under ASan and UBSan. Needs Debian's clang and libclang-rt-dev.
#
#   tests/fuzz/run.sh [SECONDS [NAME]...]     600 seconds for each, by default
#
# An input that fails is written to tests/fuzz/corpus/NAME. Commit it with the fix: CTest replays it.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
build=$here/../../build-fuzz
seconds=${1:-600}
names=("${@:2}")
if ((${#names[@]} == 0)); then
    for source in "$here"/*_fuzz.c; do
        names+=("$(basename "$source" _fuzz.c)")
    done
fi

cmake -S "$here/../.." -B "$build" -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link \
    -DAMBIT_SANITIZE=address,undefined -DAMBIT_TESTS=ON -DAMBIT_EXAMPLES=OFF -DAMBIT_FUZZ=ON >/dev/null

status=0
for name in "${names[@]}"; do
    cmake --build "$build" --target "fuzz_$name" "fuzz_${name}_replay" >"$build/$name.log" ||
        { grep -v '^\[' "$build/$name.log"; exit 1; }
    mkdir -p "$build/corpus/$name" "$here/corpus/$name"
    "$build/tests/fuzz_${name}_replay" --write-seeds "$build/corpus/$name"
    if "$build/bin/fuzz_$name" -max_total_time="$seconds" -timeout=10 -rss_limit_mb=1024 -max_len=16384 -entropic=0 \
        -artifact_prefix="$here/corpus/$name/" "$build/corpus/$name" "$here/corpus/$name" 2>"$build/$name.log"; then
        echo "$name: $(grep -w DONE "$build/$name.log")"
    else
        grep -v '^#[0-9]' "$build/$name.log" | tail -n 60
        status=1
    fi
done
exit $status
