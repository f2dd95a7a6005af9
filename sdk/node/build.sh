#!/usr/bin/env bash
# Builds the package into dist/, with the addon for this machine. AMBIT_BUILD names CMake's folder, if that is
# not build/. With --types it stops before the addon. The compiler and linters are the TypeScript client's.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
exec >&2 # `npm pack` prints only its archive's name
client=../../client_api/typescript build=${AMBIT_BUILD:-../../build}

exec 9<"$client/package.json" && flock 9 # as in tests/web/run.sh
for package in "$client" .; do
    [[ $package/node_modules/.package-lock.json -nt $package/package-lock.json ]] ||
        (cd "$package" && npm ci --no-audit --no-fund)
done
"$client/node_modules/.bin/tsc" --build
[[ ${1:-} != --types ]] || exit 0

mkdir -p "$build"
exec 9>"$build/lock" && flock 9
[[ -f $build/CMakeCache.txt ]] || cmake -S ../.. -B "$build" -G Ninja
cmake --build "$build" --target ambit_node
strip --strip-debug -o "dist/ambit-$(node --print 'process.platform + "-" + process.arch').node" "$build/lib/ambit.node"
