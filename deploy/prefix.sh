# shellcheck shell=bash
# Debian packages for a user who cannot be root: apt downloads them with a state folder of its own, and they
# are unpacked into a prefix in the user's cache. Nothing outside that cache changes. Part of setup.sh.

AMBIT_PREFIX=$AMBIT_CACHE/prefix

ambit_prefix_holds() {
    grep -qxF -- "$1" "$AMBIT_PREFIX/packages" 2>/dev/null
}

ambit_prefix_libraries() {
    local folders=("$AMBIT_PREFIX"/usr/lib/*-linux-gnu* "$AMBIT_PREFIX/usr/lib") IFS=:
    echo "${folders[*]}"
}

# Downloads packages, and the dependencies that the system lacks, into $AMBIT_CACHE/apt/archives.
ambit_prefix_download() {
    local state=$AMBIT_CACHE/apt
    mkdir -p "$state"/{lists,archives}/partial || return
    # The system's hooks would tidy or record things that only root may write.
    printf '#clear %s;\n' APT::Update::{Pre-Invoke,Post-Invoke,Post-Invoke-Success} >"$state/apt.conf"
    local apt=(apt-get -c "$state/apt.conf" -o Debug::NoLocking=true
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state")
    "${apt[@]}" update >/dev/null 2>&1 || echo "apt-get update failed; trying the lists at hand." >&2
    ambit_with_progress "${apt[@]}" install --yes --download-only --no-install-recommends "$@"
}

# Prints the names of the packages that it unpacks. An upgrade of an installed one is left out, so that
# the system's programs never meet a second C library.
ambit_prefix_unpack() {
    local archive package
    for archive in "$AMBIT_CACHE"/apt/archives/*.deb; do
        package=${archive##*/} package=${package%%_*}
        ambit_is_installed "$package" || ambit_prefix_holds "$package" && continue
        dpkg-deb --fsys-tarfile "$archive" | tar -x --keep-directory-symlink -C "$AMBIT_PREFIX" || return
        echo "$package"
    done
}

# A package's link may point at a file of the prefix or of the system.
ambit_prefix_mend_links() {
    local link target
    while IFS= read -r link; do
        target=$(readlink "$link")
        if [[ $target == /* && $target != "$AMBIT_PREFIX"/* && -e $AMBIT_PREFIX$target ]]; then
            ln -sfn "$AMBIT_PREFIX$target" "$link"
        elif [[ $target != /* && ! -e $link ]]; then
            target=$(dirname "${link#"$AMBIT_PREFIX"}")/$target
            target=$(realpath --canonicalize-missing --no-symlinks "$target")
            [[ ! -e $target ]] || ln -sfn "$target" "$link"
        fi
    done < <(find "$AMBIT_PREFIX"/usr/{bin,lib} -type l)
}

# pkg-config files and linker scripts, such as libc.so, name their folders in full.
ambit_prefix_mend_paths() {
    find "$AMBIT_PREFIX/usr" -type f -name '*.pc' -exec sed -i -E "s#(=\"?|-[IL])/usr#\1$AMBIT_PREFIX/usr#g" {} +
    find "$AMBIT_PREFIX/usr/lib" -type f -name 'lib[cm].so' \
        -exec sed -i -E "s# (/usr/lib/[^ ]*\.a) # $AMBIT_PREFIX\1 #g" {} +
}

# cc and c++ that find the prefix's headers and libraries. An RPATH, unlike a RUNPATH, also serves the
# libraries' own dependencies, so the programs that they link run without this environment.
ambit_prefix_wrap_compiler() {
    local name=$1 compiler libraries folder flags=()
    compiler=$(PATH=$PATH:$AMBIT_PREFIX/usr/bin command -v "$2") || return 0
    libraries=$(ambit_prefix_libraries)
    for folder in "$AMBIT_PREFIX"/usr/include{/*-linux-gnu*,}; do flags+=(-idirafter "$folder"); done
    # g++ may be here while the rest of the compiler is the system's.
    for folder in /usr/lib/gcc/*-linux-gnu*/*/; do
        [[ -d $folder && $compiler == "$AMBIT_PREFIX"/* ]] && flags+=(-B "$folder")
    done
    cat >"$AMBIT_PREFIX/wrappers/$name" <<END
#!/bin/sh
export PATH="\$PATH:$AMBIT_PREFIX/usr/bin" LIBRARY_PATH="$libraries" LD_LIBRARY_PATH="$libraries"
exec $compiler ${flags[*]} -Wl,--disable-new-dtags,-rpath,$libraries "\$@"
END
    chmod +x "$AMBIT_PREFIX/wrappers/$name"
}

ambit_prefix_add() {
    if [[ ! $AMBIT_PREFIX =~ ^/[[:alnum:]/._@+-]*$ ]]; then
        echo "Compilers cannot take the path '$AMBIT_PREFIX'; set AMBIT_CACHE to a plain, absolute one." >&2
        return 1
    fi
    echo "Not root: unpacking them into $AMBIT_PREFIX" >&2
    mkdir -p "$AMBIT_PREFIX"/{wrappers,usr/{bin,lib}} || return
    ln -sfn usr/bin "$AMBIT_PREFIX/bin"
    ln -sfn usr/lib "$AMBIT_PREFIX/lib"

    local unpacked
    ambit_prefix_download "$@" && unpacked=$(ambit_prefix_unpack) || return
    ambit_prefix_mend_links
    ambit_prefix_mend_paths
    ambit_prefix_wrap_compiler cc gcc
    ambit_prefix_wrap_compiler c++ g++
    # Written last, so that an interrupted run starts over.
    echo "$unpacked" >>"$AMBIT_PREFIX/packages"
}

# Puts the prefix, if there is one, within reach of this shell and its children.
ambit_prefix_enter() {
    [[ -f $AMBIT_PREFIX/packages ]] || return 0
    local usr=$AMBIT_PREFIX/usr libraries
    libraries=$(ambit_prefix_libraries)
    [[ :$PATH: == *:$usr/bin:* ]] || PATH=$AMBIT_PREFIX/wrappers:$PATH:$usr/bin:$usr/sbin:$AMBIT_PREFIX/sbin
    export AMBIT_PREFIX PATH
    export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export PKG_CONFIG_PATH=${libraries//:/\/pkgconfig:}/pkgconfig:$usr/share/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    export CMAKE_PREFIX_PATH=$usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
    export PYTHONPATH=$usr/lib/python3/dist-packages${PYTHONPATH:+:$PYTHONPATH}
    [[ ! -d $usr/lib/git-core ]] || export GIT_EXEC_PATH=$usr/lib/git-core GIT_TEMPLATE_DIR=$usr/share/git-core/templates
}
