# shellcheck shell=bash
# Mono, as runtime/bin/mono. Debian's 6.8 cannot index a ReadOnlySpan.

make_toolchain() {
    conda_packages runtime mono=6.12.0.199
}
