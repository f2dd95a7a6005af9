"""A network of the test's own: namespaces with only loopback in them, a DNS server, and a firewall."""

import contextlib
import ctypes
import os
import signal
import socket
from pathlib import Path

from commands import output_of, skip, system_tool
from harness import Process, wait_for

NAME = "gateways.test"
DNS_SERVER = "127.0.0.53"
CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWNET = 0x20000, 0x10000000, 0x40000000


def leave_the_machines_network():
    """For good, in this process and all that it starts."""
    user, group = os.geteuid(), os.getegid()
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS | CLONE_NEWNET | (CLONE_NEWUSER if user else 0)):
        skip(f"the fleet test needs namespaces of its own: {os.strerror(ctypes.get_errno())}")
    if user:
        for name, text in (("setgroups", "deny"), ("uid_map", f"0 {user} 1"), ("gid_map", f"0 {group} 1")):
            Path("/proc/self", name).write_text(text)
    try:
        output_of("mount", "--make-rprivate", "/")
    except AssertionError:
        skip("the fleet test needs mounts of its own, which it cannot have here")
    output_of(system_tool("ip"), "link", "set", "lo", "up")


class Dns(Process):
    """dnsmasq, as the only source of names."""

    def __init__(self, folder):
        self.hosts = folder / "hosts"
        self.hosts.touch()
        for name, text in (("resolv.conf", f"nameserver {DNS_SERVER}\n"), ("nsswitch.conf", "hosts: dns\n")):
            (folder / name).write_text(text)
            output_of("mount", "--bind", folder / name, f"/etc/{name}")
        super().__init__(
            system_tool("dnsmasq"), "--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts",
            f"--addn-hosts={self.hosts}", "--local=/test/", "--bind-interfaces", f"--listen-address={DNS_SERVER}",
        )
        self.wait_for_log("started")

    def publish(self, addresses):
        def answer():
            with contextlib.suppress(OSError):
                return set(socket.gethostbyname_ex(NAME)[2])

        self.hosts.write_text("".join(f"{address} {NAME}\n" for address in addresses))
        self.popen.send_signal(signal.SIGHUP)
        wait_for(lambda: answer() == set(addresses), f"{NAME} to be {addresses}")


@contextlib.contextmanager
def cut_off(*addresses):
    """Silently drops every packet to or from these addresses."""
    listed = ", ".join(addresses)
    rules = f"type filter hook input priority 0; ip saddr {{ {listed} }} drop; ip daddr {{ {listed} }} drop;"
    output_of(system_tool("nft"), "--file", "-", input=f"table ip partition {{\nchain input {{\n{rules}\n}}\n}}\n")
    try:
        yield
    finally:
        output_of(system_tool("nft"), "delete", "table", "ip", "partition")
