# shellcheck shell=bash
# The .NET runtime for Windows, as runtime/dotnet/dotnet.exe.

make_toolchain() {
    conda_packages runtime --platform win-64 dotnet-runtime=8.0.15
}
