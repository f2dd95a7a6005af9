# A toolchain file for Windows x86-64, with MinGW. AMBIT_TOOLCHAIN is what `deploy/toolchain.sh windows` prints.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)

include(${CMAKE_CURRENT_LIST_DIR}/find-toolchain.cmake)
ambit_find_toolchain(windows)
set(ENV{PKG_CONFIG_LIBDIR} ${AMBIT_TOOLCHAIN}/lib/pkgconfig)
set(ENV{PKG_CONFIG_PATH} "")

# So that a DLL needs nothing but Windows.
set(CMAKE_SHARED_LINKER_FLAGS_INIT -static)
set(CMAKE_MODULE_LINKER_FLAGS_INIT -static)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
