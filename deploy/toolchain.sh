#!/usr/bin/env bash
# toolchain.sh NAME: prints the folder of a toolchain of deploy/toolchains, and first makes it if it is missing.
# Exits with 77 if the toolchain cannot be had on this machine.
#
# A recipe defines `make_toolchain`, which fills the current folder. The packages of its group in
# deploy/packages.txt are installed before that.
set -euo pipefail
# shellcheck source=deploy/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

name=${1:-}
recipe=$AMBIT_ROOT/deploy/toolchains/$name.sh
if [[ ! $name =~ ^[a-z0-9_]+$ || ! -f $recipe ]]; then
    echo "toolchain.sh: there is no toolchain '$name'; see deploy/toolchains" >&2
    exit 2
fi

unavailable() {
    echo "the toolchain $name $*" >&2
    exit 77
}

# private_apt SUITE [ARCHITECTURE]: makes $APT an apt-get for that suite of Debian, with its state in ./apt. It
# leaves the system's packages alone, and knows of none as installed.
private_apt() {
    local state=$PWD/apt architecture=${2:-$(dpkg --print-architecture)} mirror
    mirror=$(apt-get --print-uris update | sed -nE "s#^'(.*)/dists/bookworm/InRelease'.*#\1#p" | head -n 1)
    [[ -n $mirror ]] || unavailable "needs a mirror of Debian 12 in apt's sources"
    mkdir -p "$state"/{lists/partial,cache/archives/partial,empty} && touch "$state/status"
    printf '%s [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n' \
        deb "$mirror" "$1" deb-src "$mirror" "$1" >"$state/sources.list"
    cat >"$state/apt.conf" <<END
Dir::Etc::SourceList "$state/sources.list";
Dir::Etc::SourceParts "$state/empty";
Dir::State::Lists "$state/lists";
Dir::State::status "$state/status";
Dir::Cache "$state/cache";
APT::Architecture "$architecture";
#clear APT::Architectures;
APT::Architectures { "$architecture"; };
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
END
    APT=(apt-get -c "$state/apt.conf" -o Debug::NoLocking=true -o APT::Sandbox::User=root)
    "${APT[@]}" update --error-on=any || unavailable "needs Debian's suite $1, which the mirror did not give"
}

# unpack_packages FOLDER PACKAGE...: with all that they depend on. Call private_apt first.
unpack_packages() {
    local archive
    "${APT[@]}" install --yes --download-only --no-install-recommends "${@:2}"
    for archive in apt/cache/archives/*.deb; do dpkg-deb -x "$archive" "$1"; done
}

# conda_packages FOLDER OPTION_OR_PACKAGE...
conda_packages() {
    ambit_has micromamba || unavailable "needs micromamba, which fetches it from conda-forge"
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$PWD/$1" "${@:2}" ||
        unavailable "could not be fetched from conda-forge"
}

folder=$AMBIT_CACHE/toolchains/$name
mkdir -p "$AMBIT_CACHE/toolchains"
exec 9>"$folder.lock" && flock 9

ambit_has apt-get || unavailable "needs Debian"
ambit_setup "$name" >&2 || unavailable "needs packages that could not be installed"
mapfile -t missing < <(ambit_missing "$name")
((${#missing[@]} == 0)) || unavailable "needs packages that only root can install: ${missing[*]}"

# The copy of the recipe is written last, so that an interrupted or outdated folder is made again.
if ! cmp -s "$recipe" "$folder/recipe.sh"; then
    echo "Making the toolchain $name in $folder" >&2
    rm -rf "$folder" && mkdir "$folder"
    set +e
    (
        set -e
        cd "$folder"
        # shellcheck source=/dev/null
        source "$recipe"
        make_toolchain
    ) >"$folder.log" 2>&1 9>&-
    status=$?
    set -e
    ((status == 0)) || { tail -n 30 "$folder.log" >&2 && exit $status; }
    rm -rf "$folder/apt"
    cp "$recipe" "$folder/recipe.sh"
fi
echo "$folder"
