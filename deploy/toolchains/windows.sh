# shellcheck shell=bash
# What the libraries and their tests need on Windows, as static libraries from Debian's sources.

HOST=x86_64-w64-mingw32

# build_one_file NAME SOURCE HEADER_FOLDER HEADER: a library of one C file, with its file for pkg-config.
build_one_file() {
    $HOST-gcc -O2 -ffunction-sections -c "$2" -o "sources/$1.o"
    $HOST-ar rcs "lib/lib$1.a" "sources/$1.o"
    install -D -m 644 -t "include/$3" "$4"
    printf 'Name: %s\nDescription: %s\nVersion: 0\nCflags: -I%s\nLibs: -L%s -l%s\n' \
        "$1" "$1" "$PWD/include" "$PWD/lib" "$1" >"lib/pkgconfig/lib$1.pc"
}

build_libsodium() (
    prefix=$PWD
    cd sources/libsodium-*/ || exit
    autoreconf -fi
    ./configure --host=$HOST --prefix="$prefix" --disable-shared --disable-ssp --disable-dependency-tracking \
        --enable-minimal CFLAGS=-O2
    make -j "$(nproc)" -C src install
    make install-pkgconfigDATA
    sed -i 's/^Cflags:/& -DSODIUM_STATIC/' "$prefix/lib/pkgconfig/libsodium.pc"
)

build_check() {
    cmake -S sources/check-*/ -B sources/build -G Ninja -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=$HOST-gcc \
        "-DCMAKE_INSTALL_PREFIX=$PWD" -DBUILD_TESTING=OFF -DCHECK_ENABLE_TIMEOUT_TESTS=OFF
    cmake --build sources/build --target install
    rm -f lib/libcheck.dll.a bin/libcheck.dll
    sed -i "s/-lcheck_pic/-lcheck/" lib/pkgconfig/check.pc
}

make_toolchain() {
    private_apt bookworm
    mkdir -p sources lib/pkgconfig
    (cd sources && "${APT[@]}" source libsodium xxhash protobuf-c check)
    build_libsodium
    build_one_file xxhash sources/xxhash-*/xxhash.c . sources/xxhash-*/xxhash.h
    build_one_file protobuf-c sources/protobuf-c-*/protobuf-c/protobuf-c.c protobuf-c \
        sources/protobuf-c-*/protobuf-c/protobuf-c.h
    build_check
    for library in libsodium xxhash protobuf-c; do
        install -D -m 644 sources/"$library"-*/LICENSE "licenses/$library.txt"
    done
    rm -rf sources
}
