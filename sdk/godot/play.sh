#!/usr/bin/env bash
# Starts the sample game: a gateway, a headless Godot server, and two players.
set -euo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
# shellcheck source=deploy/setup.sh
source "$here/../../deploy/setup.sh"

if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    cat <<END
Usage: play.sh [GODOT OPTION]... [-- [GAME OPTION]...]

Builds what is missing, and starts the sample game with a window for each of two players. Closing both ends it.
It runs \$GODOT, or else fetches one. The project is put together in \$AMBIT_SAMPLE, or in build/godot-sample.

  --round-trip=SECONDS  play over a slow network
  --screenshot=PREFIX   save a picture of each player's first hit
END
    exit
fi

children=()
project=$(realpath -m "${AMBIT_SAMPLE:-$AMBIT_ROOT/build/godot-sample}")

build() {
    bin=${AMBIT_BIN:-$AMBIT_ROOT/build/bin}
    [[ -z ${AMBIT_BIN:-} ]] || return 0
    ambit_setup demo
    ambit_build "$AMBIT_ROOT/build"
    cmake --build "$AMBIT_ROOT/build" --target ambit_godot
}

assemble() {
    mkdir -p "$project/.godot"
    cp "$here"/sample/* "$project"
    "$here/package.sh" "$project/.godot/ambit.zip" "$bin/../lib/ambit_godot.so"
    (cd "$project" && cmake -E tar xf .godot/ambit.zip)
    "$bin/ambit" generate "$project/moon.yaml" --language gdscript --out "$project"
    # An editor that first meets an extension while it imports aborts as it exits.
    echo res://addons/ambit/ambit.gdextension >"$project/.godot/extension_list.cfg"
    "$GODOT" --headless --path "$project" --import >"$project/.godot/import.log" 2>&1 ||
        { cat "$project/.godot/import.log" >&2 && exit 1; }
}

stop_children() {
    trap '' INT TERM HUP
    local i
    for ((i = ${#children[@]} - 1; i >= 0; i--)); do
        kill "${children[i]}" 2>/dev/null || true
        wait "${children[i]}" 2>/dev/null || true
    done
}

start_gateway() {
    local log=$project/.godot/gateway.log
    : >"$log"
    unset "${!AMBIT_AUTH_@}" "${!AMBIT_LISTEN_@}" "${!AMBIT_WEBSOCKET_@}" "${!AMBIT_WORLD_@}"
    "$bin/ambit-gateway" --dev --set world.rotation=quaternion --set world.tick_rate=60 --set log.level=info \
        --set listen.clients=127.0.0.1:0 --set listen.workers=127.0.0.1:0 --set listen.http=127.0.0.1:0 2>>"$log" &
    children+=($!)
    until [[ $(<"$log") =~ ready:\ clients=([0-9.:]+)\ .*workers=([0-9.:]+)\ http=([0-9.:]+) ]]; do
        kill -0 $! 2>/dev/null || { cat "$log" >&2 && exit 1; }
        sleep 0.05
    done
    clients=${BASH_REMATCH[1]} workers=${BASH_REMATCH[2]}
    echo "Live map: http://${BASH_REMATCH[3]}/"
}

[[ -n ${GODOT:-} ]] || GODOT=$("$AMBIT_ROOT/deploy/toolchain.sh" godot)/bin/godot
export GODOT
build
assemble
trap stop_children EXIT
trap 'exit 0' INT TERM HUP
start_gateway
MOON_GATEWAY=$workers "$GODOT" --headless --no-header --path "$project" server.tscn &
children+=($!)
for player in 1 2; do
    MOON_GATEWAY=$clients MOON_PLAYER=$player "$GODOT" --no-header --path "$project" \
        --position $((player * 660 - 640)),80 "$@" &
    children+=($!)
done
wait "${children[2]}"
wait "${children[3]}"
