#!/usr/bin/env bash
# Shows a generated town, or your own table of movement, through a real gateway, worker and client.
set -euo pipefail

name=${0##*/}
trace=()
watch_options=()
children=()

usage() {
    cat <<EOF
Usage: $name [FILE] [--for SECONDS] [TABLE OPTION]...

Shows a generated town in a live view, through a real gateway and worker on this machine. In a
checkout, it first installs what is missing and builds. Ctrl-C or q stops all of it.

  FILE           play this table of time,id,x,y,z instead, with a grid, radius and speed that suit it
  --for SECONDS  end by itself, with a summary

Table options are those of \`ambit replay\`: --columns, --fps, --scale, --up, --time-unit,
--date-order and --skip-bad-rows; also --speed, --from and --to.
EOF
}

wrong_call() {
    echo "$name: $1; see $name --help" >&2
    exit 2
}

parse_arguments() {
    local file='' options=()
    while (($#)); do
        [[ $1 == --*=* ]] && set -- "${1%%=*}" "${1#*=}" "${@:2}"
        case $1 in
        -h | --help) usage && exit ;;
        --for)
            [[ ${2:-} =~ ^[0-9]*\.?[0-9]+$ ]] || wrong_call "--for takes a number of seconds, not '${2:-}'"
            watch_options=(--for "$2") && shift
            ;;
        --columns | --fps | --scale | --up | --time-unit | --date-order | --speed | --from | --to)
            (($# > 1)) || wrong_call "$1 needs a value"
            options+=("$1" "$2") && shift
            ;;
        --skip-bad-rows) options+=("$1") ;;
        -*) wrong_call "unknown option '$1'" ;;
        *)
            [[ -z $file ]] || wrong_call "give one FILE, not both '$file' and '$1'"
            # It is read twice, so a pipe will not do.
            [[ -f $1 && -r $1 ]] || { echo "$name: $1: no such file, or not one that can be read" >&2 && exit 1; }
            file=$1
            ;;
        esac
        shift
    done
    trace=("${file:---town}" "${options[@]}")
}

find_programs() {
    local here
    here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
    if [[ -n ${AMBIT_BIN:-} ]]; then
        bin=$AMBIT_BIN
    elif [[ -x $here/ambit && -x $here/ambit-gateway ]]; then
        bin=$here
    else
        # shellcheck source=deploy/setup.sh
        source "$here/setup.sh"
        ambit_setup demo
        ambit_build "$AMBIT_ROOT/build"
        bin=$AMBIT_ROOT/build/bin
    fi
}

# The newest first, so that the client leaves before its worker and gateway do.
stop_children() {
    trap '' INT TERM HUP
    local i
    for ((i = ${#children[@]} - 1; i >= 0; i--)); do
        kill "${children[i]}" 2>/dev/null || true
        wait "${children[i]}" 2>/dev/null || true
    done
    rm -rf "$logs"
}

give_up() {
    echo "$name: $1:" >&2
    cat "$logs/$2" >&2
    exit 1
}

# start LOG PATTERN COMMAND...: returns once the command has logged the pattern, leaving it in BASH_REMATCH.
start() {
    local log=$1 pattern=$2
    : >"$logs/$log"
    "${@:3}" >>"$logs/$log" 2>&1 &
    children+=($!)
    until [[ $(<"$logs/$log") =~ $pattern ]]; do
        kill -0 $! 2>/dev/null || give_up "the $log did not start" "$log"
        sleep 0.05
    done
}

run() {
    # Settings that are meant for the user's own gateway would lock the demo's worker and client out of this one.
    unset "${!AMBIT_AUTH_@}" "${!AMBIT_LISTEN_@}" "${!AMBIT_WEBSOCKET_@}" "${!AMBIT_WORLD_@}"
    local staging for_gateway for_replay for_watch
    staging=$("$bin/ambit" replay "${trace[@]}" --suggest)
    { read -ra for_gateway && read -ra for_replay && read -ra for_watch; } <<<"$staging"

    logs=$(mktemp -d)
    trap stop_children EXIT
    trap 'exit 0' INT TERM HUP
    start gateway 'ready: clients=([0-9.:]+) .*workers=([0-9.:]+) http=([0-9.:]+)' \
        "$bin/ambit-gateway" --dev "${for_gateway[@]:1}" --set log.level=info \
        --set listen.clients=127.0.0.1:0 --set listen.workers=127.0.0.1:0 --set listen.http=127.0.0.1:0
    local clients=${BASH_REMATCH[1]} workers=${BASH_REMATCH[2]} map="Live map: http://${BASH_REMATCH[3]}/"
    start worker 'replay: (playing [[:print:]]*)' \
        "$bin/ambit" replay --dev --gateway "$workers" --loop --wait 30 "${for_replay[@]:1}" "${trace[@]}"
    echo "A worker is ${BASH_REMATCH[1]}; a client watches with ${for_watch[*]:1}."
    echo "$map"

    # In the background, so that a signal to this script is acted on at once.
    "$bin/ambit" watch --dev --gateway "$clients" --wait 30 --caption "$map" "${for_watch[@]:1}" \
        "${watch_options[@]}" <&0 &
    children+=($!)
    wait $!
    kill -0 "${children[0]}" 2>/dev/null || give_up "the gateway ended early" gateway
    kill -0 "${children[1]}" 2>/dev/null || give_up "the worker ended early" worker
}

parse_arguments "$@"
find_programs
run
