# shellcheck shell=bash
# A Windows for the tests to run in. bin/wine runs a program there.

make_toolchain() {
    mkdir bin
    cat >bin/wine <<END
#!/bin/sh
export WINEPREFIX='$PWD/prefix' WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
exec /usr/lib/wine/wine64 "\$@"
END
    chmod +x bin/wine
    bin/wine wineboot --init
}
