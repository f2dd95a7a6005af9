#!/usr/bin/env bash
# One static check over the whole repository: check.sh NAME BUILD_FOLDER
set -euo pipefail
build=$2
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

sources() {
    git ls-files -z --cached --others --exclude-standard -- "$@"
}

# Debian's checkers are modules of Debian's Python.
debian_python() {
    PATH=/usr/bin:$PATH python3 "$@"
}

c_format() {
    sources '*.c' '*.h' '*.cpp' | xargs -0 clang-format --dry-run --Werror
}

# By default the analyzer follows 225,000 nodes of each function, which takes a quarter of an hour.
# Set MAX_NODES for a deeper look than this.
c_analysis() {
    local godot=() node=()
    if ! sdk/node/build.sh --types; then
        echo "SKIPPED: sdk/node needs the headers that npm fetches"
        node=(':!sdk/node')
    fi
    if ! flock "$build/lock" cmake --build "$build" --target ambit_godot_interface >/dev/null; then
        echo "SKIPPED: sdk/godot needs the header of the toolchain godot"
        godot=(':!sdk/godot')
    fi
    sources '*.c' ':!tests/package' ':!deploy' "${godot[@]}" "${node[@]}" |
        xargs -0 -n 4 -P "$(nproc)" clang-tidy -p "$build" --quiet \
        --extra-arg={-Xclang,-analyzer-config,-Xclang,"max-nodes=${MAX_NODES:-11000}"} \
        --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-ignored-optimization-argument 2>&1 |
        sed '/ warnings* generated\.$/d'
}

shell() {
    sources '*.sh' .ci/run | xargs -0 shellcheck --external-sources
}

python_style() {
    mapfile -d '' files < <(sources '*.py')
    debian_python -m flake8 --max-line-length 120 "${files[@]}"
}

# One file a run, since scripts in different folders may share a name.
python_types() {
    local file status=0
    while IFS= read -rd '' file; do
        debian_python -m mypy --strict --ignore-missing-imports --cache-dir "$build/mypy" "$file" || status=1
    done < <(sources '*.py' ':!tests/*/*' ':!sdk/python' && sources tests/lint/includes.py)
    debian_python -m mypy --strict --ignore-missing-imports --cache-dir "$build/mypy" sdk/python/{ambit,examples,setup.py} ||
        status=1
    return $status
}

typescript() {
    if ! command -v npm >/dev/null; then
        echo "SKIPPED: ESLint and tsc need npm"
        exit 77
    fi
    cd client_api/typescript
    exec 9<package.json && flock 9 # as in tests/web/run.sh
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
    npm run lint
    npm run check
}

case $1 in
c_format | c_analysis | shell | python_style | python_types | typescript) "$1" ;;
*) echo "check.sh: there is no check '$1'" >&2 && exit 2 ;;
esac
