# shellcheck shell=bash
# Debian's Python, with NumPy and the tools that build and install a wheel.
make_toolchain() {
    mkdir bin && ln -s /usr/bin/python3 bin/python
}
