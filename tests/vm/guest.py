"""Debian 12 under systemd, in an emulated machine whose only network is a cable to the test's own namespace."""

import contextlib
import re
import shlex
import socket
import subprocess

from commands import output_of, system_tool
from harness import PATIENCE_S, wait_for
from outside_tools import debian_mirror, fetched

HOST_IP, GUEST_IP = "192.0.2.1", "192.0.2.10"
PACKAGES = ["systemd", "systemd-sysv", "dbus", "udev", "kmod", "linux-image-cloud-amd64", "containerd", "runc",
            "containernetworking-plugins", "iptables", "conntrack", "iproute2"]
SHELL_UNIT = """\
[Service]
ExecStart=bash -c 'exec <>/dev/ttyS1 >&0 2>&0; stty raw -echo clocal; echo "@@ 0 @@"; exec bash <(cat)'
"""


def root_with(dependencies):
    """The guest's files, from the cache. It has no way to fetch a package, so what it will need is added here."""

    def bootstrap(folder):
        output_of(system_tool("debootstrap"), "--variant=minbase", f"--include={','.join(PACKAGES)}", "bookworm",
                  folder, debian_mirror())

    root = fetched("guest", bootstrap)
    apt = [system_tool("chroot"), root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--yes"]
    satisfy = ["satisfy", "--no-install-recommends", dependencies]
    if subprocess.run([*apt, "--no-download", *satisfy], capture_output=True).returncode:
        output_of(*apt, "update")
        output_of(*apt, *satisfy)
    output_of(*apt, "clean")
    (root / "etc/systemd/system/test-shell.service").write_text(SHELL_UNIT)
    (root / "etc/hostname").write_text("guest\n")
    return root


def lay_cable():
    """Call it in a network namespace of the test's own."""
    commands = f"tuntap add tap0 mode tap\naddress add {HOST_IP}/24 dev tap0\nlink set tap0 up\n"
    output_of(system_tool("ip"), "-batch", "-", input=commands)


class Guest(contextlib.ExitStack):
    def boot(self, root, payload, folder):
        """The folder `payload` appears as /mnt. The disks and the console's log go into `folder`."""
        self.console, port = folder / "console.log", folder / "shell"
        drives = []
        for name, files in (("root", root), ("payload", payload)):
            output_of(system_tool("mke2fs"), "-q", "-t", "ext4", "-O", "^has_journal", "-d", files, folder / name, "4G")
            drives += ["-drive", f"file={folder / name},format=raw,if=virtio,cache=unsafe"]
        masked = " ".join(f"systemd.mask={unit}" for unit in (
            "getty.target", "systemd-udev-trigger.service", "systemd-logind.service", "containerd.service",
            "timers.target"))
        listener = self.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(str(port))
        listener.listen()
        listener.settimeout(60)
        qemu = subprocess.Popen([
            "nice", "-n", "5", system_tool("qemu-system-x86_64"), "-accel", "tcg", "-cpu", "Nehalem",
            "-m", "3072", "-display", "none", "-monitor", "none", "-no-reboot", *drives,
            "-nic", "tap,ifname=tap0,script=no,downscript=no,model=virtio-net-pci",
            "-serial", f"file:{self.console}", "-serial", f"unix:{port}",
            "-kernel", max(root.glob("boot/vmlinuz-*")), "-initrd", max(root.glob("boot/initrd.img-*")),
            "-append", "root=/dev/vda rw console=ttyS0 quiet panic=1 mitigations=off net.ifnames=0 "
                       f"systemd.wants=test-shell.service {masked}",
        ], stdin=subprocess.DEVNULL)
        self.callback(qemu.wait)
        self.callback(qemu.kill)
        self.shell = self.enter_context(listener.accept()[0])
        self.shell.settimeout(PATIENCE_S)
        self.answer()
        self.run(f"mount -r /dev/vdb /mnt; modprobe virtio_net; ip address add {GUEST_IP}/24 dev eth0; "
                 f"ip link set eth0 up; ip route add default via {HOST_IP}")
        return self

    def answer(self):
        received = b""
        while not (end := re.search(rb"@@ (\d+) @@\n", received)):
            more = b""
            with contextlib.suppress(TimeoutError):
                more = self.shell.recv(65536)
            assert more, f"the guest ended or fell silent after {received}:\n{self.console.read_text()[-4000:]}"
            received += more
        return int(end[1]), received[:end.start()].decode(errors="replace")

    def run(self, script):
        """As root. Fails with the script's output unless each of its commands succeeds."""
        self.shell.sendall(f'bash -ec {shlex.quote(script)} </dev/null; echo "@@ $? @@"\n'.encode())
        status, output = self.answer()
        assert status == 0, f"in the guest, `{script}` gave {status}:\n{output}"
        return output

    def wait_for_output(self, script, pattern):
        return wait_for(lambda: re.search(pattern, self.run(script)), lambda: f"{pattern} in:\n{self.run(script)}",
                        period_s=2)
