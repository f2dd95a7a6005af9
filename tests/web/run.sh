#!/usr/bin/env bash
# Builds the TypeScript package if need be, and runs one file of tests: run.sh [FILE.test.mjs]
set -euo pipefail
package=$(dirname "${BASH_SOURCE[0]}")/../../client_api/typescript

if ! command -v npm >/dev/null; then
    echo "SKIPPED: the TypeScript client's tests need Node and npm"
    exit 77
fi
# tests/lint/check.sh installs and builds in the same folder, from another run of CTest.
exec 9<"$package/package.json" && flock 9
(
    cd "$package"
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
    npm run --silent check
)
(($# == 0)) || exec node "$1"
