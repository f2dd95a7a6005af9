# shellcheck shell=bash
# Debian's libraries for arm64, unpacked into root/.

make_toolchain() {
    local packages link
    mapfile -t packages < <(awk '$1 == "build" && $2 ~ /-dev$/ { print $2 }' "$AMBIT_ROOT/deploy/packages.txt")
    private_apt bookworm arm64
    unpack_packages root check "${packages[@]}"
    while IFS= read -r link; do
        ln -sfnr "root$(readlink "$link")" "$link"
    done < <(find root -type l -lname '/*')
}
