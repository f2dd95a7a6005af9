"""Builds the Containerfile on a minimal Debian root, and runs what it made, without a container engine."""

import json
import os

from commands import output_of, skip, system_tool
from harness import ROOT
from machine import MachineTest
from outside_tools import debian_mirror, fetched


def bootstrap(folder):
    folder.mkdir()
    output_of(system_tool("debootstrap"), "--variant=minbase", "bookworm", folder / "root", debian_mirror())
    output_of("tar", "-C", folder / "root", "--exclude=./dev/*", "--exclude=*.deb", "-cf", folder / "root.tar", ".")
    output_of("rm", "-r", "--one-file-system", folder / "root")
    (folder / "Containerfile").write_text("FROM scratch\nADD root.tar /\n")


class ImageTest(MachineTest):
    def buildah(self, *arguments):
        storage = ["--storage-driver=vfs", f"--root={self.root}/storage", f"--runroot={self.root}/run"]
        return output_of("nice", system_tool("buildah"), *storage, *arguments, env={"BUILDAH_ISOLATION": "chroot"})

    def test_the_image_runs_the_demo_as_a_user_who_is_not_root(self):
        if os.geteuid() != 0:
            skip("building the container image needs root")
        self.buildah("bud", "--pull-never", "--tag=localhost/base", fetched("base-image", bootstrap))
        # Unoptimised, which compiles several times faster.
        self.buildah(
            "bud", "--pull-never", "--build-arg=BASE=localhost/base", "--build-arg=BUILD_TYPE=None",
            "--tag=localhost/ambit", f"--file={ROOT}/deploy/container/Containerfile", ROOT,
        )
        config = json.loads(self.buildah("inspect", "localhost/ambit"))["OCIv1"]["config"]
        container = self.buildah("from", "--pull-never", "localhost/ambit").strip()

        self.assertEqual(self.buildah("run", container, "id", "-u"), "10001\n")
        self.assertIn("valid", self.buildah("run", container, "--", *config["Entrypoint"], "--dev", "--check"))
        demo = self.buildah("run", container, "--", "ambit-demo", "--for", "3")
        self.assertRegex(demo, r"[1-9][\d,]* (updates|entities)")
