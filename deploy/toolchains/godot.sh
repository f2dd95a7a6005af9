# shellcheck shell=bash
# Godot 4 from Debian's testing suite, with that suite's C library and software OpenGL. bin/godot runs it.

make_toolchain() {
    local libraries=$PWD/root/usr/lib/x86_64-linux-gnu
    [[ $(uname -m) == x86_64 ]] || unavailable "needs x86-64"
    private_apt forky
    unpack_packages root godot libgl1 libglx-mesa0 libgl1-mesa-dri
    mkdir bin
    cat >bin/godot <<END
#!/bin/sh
export LIBGL_DRIVERS_PATH='$libraries/dri'
exec '$libraries/ld-linux-x86-64.so.2' --library-path '$libraries:$libraries/pulseaudio' '$PWD/root/usr/bin/godot' "\$@"
END
    chmod +x bin/godot
    bin/godot --headless --version
}
