"""Makes the guest the one node of a cluster whose control plane and DNS run outside it, where they are fast."""

import json
import re
import shutil
from pathlib import Path

from commands import output_of, system_tool
from guest import GUEST_IP
from outside_tools import conda_tool

POD_RANGE = "203.0.113.0/24"
IMAGE, TAGS = "localhost/ambit", ("first", "next")
FILES = {
    "kubelet.yaml": """\
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: systemd
resolvConf: ""
runtimeRequestTimeout: 10m
enableServer: false
localStorageCapacityIsolation: false
""",
    "containerd.toml": f"""\
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{IMAGE}:{TAGS[0]}"
cni = {{bin_dir = "/usr/lib/cni", conf_dir = "/mnt"}}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = {{SystemdCgroup = true}}
""",
    "pods.conflist": json.dumps({"cniVersion": "1.0.0", "name": "pods", "plugins": [{
        "type": "bridge", "bridge": "cni0", "isDefaultGateway": True,
        "ipam": {"type": "host-local", "subnet": POD_RANGE},
    }]}),
}


def make_image(package, archive, folder):
    """Only the package's gateway, what the chart's script calls, and their libraries, since the guest unpacks slowly.
    Left to itself it sleeps, and so it is also the pods' sandbox."""
    files = folder / "image"
    output_of("dpkg-deb", "--extract", package, folder / "package")
    (files / "usr/bin").mkdir(parents=True)
    for program in (folder / "package/usr/bin/ambit-gateway", *map(system_tool, ("sh", "sed", "sleep"))):
        shutil.copy(program, files / "usr/bin")
        for library in re.findall(r"\s/(\S+) \(0x", output_of("ldd", program)):
            (files / library).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(Path("/", library), files / library)
    recipe = folder / "Containerfile"
    recipe.write_text('FROM scratch\nCOPY . /\nENV PATH=/usr/bin\nENTRYPOINT ["sleep", "infinity"]\n')
    buildah = [system_tool("buildah"), "--storage-driver=vfs", f"--root={folder}/storage", f"--runroot={folder}/run"]
    output_of(*buildah, "bud", "--isolation=chroot", "--pull-never", f"--file={recipe}", "--tag=ambit", files)
    output_of(*buildah, "push", "ambit", f"docker-archive:{archive}:{IMAGE}:{TAGS[0]}")


def pack(cluster, package, payload, folder):
    """Puts what a node needs into the guest's payload."""
    make_image(package, payload / "image.tar", folder)
    for name, text in FILES.items():
        (payload / name).write_text(text)
    for name in ("kubelet", "kube-proxy"):
        shutil.copy(conda_tool(name, "kubernetes-node"), payload)
    shutil.copy(cluster.folder / "certs/apiserver.crt", payload)
    cluster.write_kubeconfig(payload / "kubeconfig", "/mnt/apiserver.crt")


def serve_names(cluster):
    """This process and all that it starts then resolve names as a pod does. Call it with mounts of the test's own."""
    server = "127.0.0.53"
    (cluster.folder / "Corefile").write_text(
        f"cluster.local {{\nbind {server}\nkubernetes {{\nkubeconfig {cluster.kubeconfig} test\n}}\n}}\n")
    cluster.run("coredns", environment="kubernetes-node")
    for name, text in (("resolv.conf", f"nameserver {server}\nsearch default.svc.cluster.local\n"),
                       ("nsswitch.conf", "hosts: files dns\n")):
        (cluster.folder / name).write_text(text)
        output_of("mount", "--bind", cluster.folder / name, f"/etc/{name}")


def join(cluster, guest):
    cluster.run_controllers()
    cluster.run("kube-scheduler", "--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0")
    serve_names(cluster)
    for addresses in (POD_RANGE, cluster.SERVICE_RANGE):
        output_of(system_tool("ip"), "route", "add", addresses, "via", GUEST_IP)
    start = "systemd-run --quiet --setenv=GOGC=400"
    guest.run(f"""
        modprobe --all br_netfilter overlay nf_conntrack
        systemctl set-property --runtime system.slice CPUWeight=10  # or the kubelet starves the pods of the one CPU
        echo 1 >/proc/sys/net/ipv4/ip_forward
        {start} --unit=runtime --property=Type=notify --property=Delegate=yes --property=TimeoutStartSec=600 \
            containerd --config /mnt/containerd.toml
        ctr --namespace k8s.io images import /mnt/image.tar
        ctr --namespace k8s.io images tag {IMAGE}:{TAGS[0]} {IMAGE}:{TAGS[1]}
        {start} --unit=kube-proxy /mnt/kube-proxy --kubeconfig=/mnt/kubeconfig --cluster-cidr={POD_RANGE}
        {start} --unit=kubelet /mnt/kubelet --kubeconfig=/mnt/kubeconfig --config=/mnt/kubelet.yaml --node-ip={GUEST_IP}
    """)
