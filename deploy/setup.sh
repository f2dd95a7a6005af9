# shellcheck shell=bash
# Sourced by deploy/demo.sh and tests/run.sh: installs what is missing from deploy/packages.txt, and builds.
#
#   ambit_setup demo | test | GROUP...    ambit_build [FOLDER [CMAKE_OPTION...]]

AMBIT_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
AMBIT_CACHE=${AMBIT_CACHE:-${XDG_CACHE_HOME:-${HOME:-$AMBIT_ROOT/build}/.cache}/ambit}
export AMBIT_CACHE

# shellcheck source=deploy/prefix.sh
source "$AMBIT_ROOT/deploy/prefix.sh"

ambit_has() {
    command -v "$1" >/dev/null
}

ambit_is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# Prints the packages of these groups that this machine lacks.
ambit_missing() {
    local group package command
    while read -r group package command; do
        [[ -n $package && " $* " == *" $group "* ]] || continue
        [[ $package != *:* || ${package#*:} == "$(dpkg --print-architecture 2>/dev/null)" ]] || continue
        package=${package%:*}
        [[ -n $command ]] && ambit_has "$command" && continue
        ambit_is_installed "$package" || ambit_prefix_holds "$package" || echo "$package"
    done <"$AMBIT_ROOT/deploy/packages.txt"
}

# sudo may ask for a password only where somebody can type one. AMBIT_SUDO=no never tries it.
ambit_can_be_root() {
    ((EUID == 0)) && return
    [[ ${AMBIT_SUDO:-} != no ]] && ambit_has sudo || return
    sudo -n true 2>/dev/null && return
    [[ -t 0 ]] || return
    echo "sudo can install them for the whole system; without it they go to $AMBIT_CACHE." >&2
    sudo -v
}

# Shows the end of a command's output, and only if it fails.
ambit_quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" | tail -n 60 >&2
    return 1
}

# For a command that takes minutes: somebody at a terminal sees it go on.
ambit_with_progress() {
    if [[ -t 2 ]]; then "$@" >&2; else ambit_quietly "$@"; fi
}

ambit_install_as_root() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    echo "Installing them with apt-get." >&2
    # One unreachable source need not matter: the installation says so if it does.
    "${apt[@]}" update >/dev/null 2>&1 || echo "apt-get update failed; trying the lists at hand." >&2
    ambit_with_progress "${apt[@]}" install --yes --no-install-recommends "$@"
}

ambit_install() {
    local missing
    mapfile -t missing < <(ambit_missing "$@")
    ((${#missing[@]})) || return 0

    if ! ambit_has apt-get; then
        echo "This system has no apt-get. If a step fails, install its equivalents of: ${missing[*]}" >&2
        return 0
    fi
    echo "Missing Debian packages: ${missing[*]}" >&2
    if ambit_can_be_root; then
        ambit_install_as_root "${missing[@]}"
        return
    fi
    # These groups' programs look for their own files under /usr, so their tests skip instead.
    local group portable=() rooted=()
    for group; do
        if [[ $group =~ ^(package|web|deploy|vm)$ || -f $AMBIT_ROOT/deploy/toolchains/$group.sh ]]; then
            rooted+=("$group")
        else
            portable+=("$group")
        fi
    done
    mapfile -t missing < <(ambit_missing "${rooted[@]}")
    ((${#missing[@]} == 0)) || echo "Going on without those that only root can install: ${missing[*]}" >&2
    mapfile -t missing < <(ambit_missing "${portable[@]}")
    ((${#missing[@]})) || return 0
    ambit_prefix_add "${missing[@]}" && ambit_prefix_enter
}

ambit_setup() {
    local name groups=()
    for name; do
        case $name in
        demo) groups+=(build) ;;
        test) groups+=(build package test python web) ;;
        *) groups+=("$name") ;;
        esac
    done
    ambit_prefix_enter
    if ! ambit_install "${groups[@]}"; then
        echo "Could not install the packages. Install them yourself, then run this again." >&2
        return 1
    fi
    # Debian's Python modules belong to Debian's interpreter, which need not be the first on PATH.
    AMBIT_PYTHON=$(PATH=/usr/bin:$PATH command -v python3 || true)
    export AMBIT_PYTHON
}

ambit_configure() {
    local folder=$1 options=("${@:2}")
    [[ ! -f $folder/CMakeCache.txt ]] && ambit_has ninja && options+=(-G Ninja)
    ambit_quietly cmake -S "$AMBIT_ROOT" -B "$folder" "${options[@]}"
}

# Builds into build/, or FOLDER. The programs are in its bin/.
ambit_build() {
    local folder=${1:-$AMBIT_ROOT/build}
    echo "Building in $folder" >&2
    ambit_configure "$folder" "${@:2}" || return
    ambit_with_progress cmake --build "$folder" --parallel "$(nproc)"
}
