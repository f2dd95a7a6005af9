# shellcheck shell=bash
# The .NET SDK. bin/dotnet runs it, and leaves no server behind.

make_toolchain() {
    conda_packages sdk dotnet-sdk=8
    mkdir bin
    cat >bin/dotnet <<END
#!/bin/sh
export DOTNET_ROOT='$PWD/sdk/lib/dotnet' DOTNET_CLI_HOME='$PWD/home' DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
exec "\$DOTNET_ROOT/dotnet" "\$@"
END
    chmod +x bin/dotnet
}
