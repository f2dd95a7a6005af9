#!/usr/bin/env bash
# package.sh ZIP [LIBRARY]...: writes the addon, to be unpacked in a Godot project.
# Without libraries it builds the one for Linux, and the one for Windows if MinGW can be had.
set -euo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
# shellcheck source=deploy/setup.sh
source "$here/../../deploy/setup.sh"

if [[ ${1:-} != *.zip ]]; then
    echo "Usage: package.sh FILE.zip [ambit_godot.so] [ambit_godot.dll]" >&2
    exit 2
fi
archive=$(realpath -m "$1")
libraries=("${@:2}")

if ((${#libraries[@]} == 0)); then
    ambit_setup build
    ambit_configure "$AMBIT_ROOT/build"
    cmake --build "$AMBIT_ROOT/build" --target ambit_godot
    libraries=("$AMBIT_ROOT/build/lib/ambit_godot.so")
    if "$AMBIT_ROOT/deploy/toolchain.sh" windows >/dev/null; then
        cmake -S "$AMBIT_ROOT" -B "$AMBIT_ROOT/build-windows" -G Ninja --toolchain "$AMBIT_ROOT/deploy/cmake/windows.cmake"
        cmake --build "$AMBIT_ROOT/build-windows" --target ambit_godot
        libraries+=("$AMBIT_ROOT/build-windows/lib/ambit_godot.dll")
    else
        echo "package.sh: the addon has no library for Windows" >&2
    fi
fi

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
cp -r "$here/addons" "$staging"
cp "$AMBIT_ROOT/LICENSE" "$staging/addons/ambit"
for package in libsodium-dev libxxhash-dev libprotobuf-c-dev; do # which the libraries hold
    notice=/usr/share/doc/$package/copyright
    [[ ! -f $notice ]] || install -D -m 644 "$notice" "$staging/addons/ambit/licenses/${package%-dev}.txt"
done
install -D -t "$staging/addons/ambit/bin" "${libraries[@]}"
cd "$staging"
cmake -E tar cf "$archive" --format=zip addons
