# shellcheck shell=bash
# A Windows for the tests to run in. bin/wine runs a program there.

make_toolchain() {
    mkdir bin
    cat >bin/wine <<END
#!/bin/sh
export WINEPREFIX='$PWD/prefix' WINEDEBUG=-all
exec /usr/lib/wine/wine64 "\$@"
END
    chmod +x bin/wine
    # So that it does not ask for Mono and Gecko. Later, .NET needs mscoree to load an assembly.
    WINEDLLOVERRIDES='mscoree,mshtml=' bin/wine wineboot --init
}
