"""The .deb's contents and dependencies. tests/deploy/test_image.py installs one on a minimal system."""

import os
import re
import shutil

from commands import output_of, skip
from installation import BUILD, LIBRARIES, OutsideTest


class DebTest(OutsideTest):
    def test_the_package_holds_everything_and_names_what_it_needs(self):
        if not shutil.which("dpkg-shlibdeps") or "AMBIT_PREFIX" in os.environ:
            skip("a .deb needs Debian, with the dependencies installed for the whole system")
        output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder, cwd=self.folder)
        package = next(self.folder.glob("ambit_*.deb"))

        depends = output_of("dpkg-deb", "--field", package, "Depends")
        for name in ("csv", "curl", "http-parser", "icu", "inih", "jansson", "protobuf-c", "sodium", "uriparser", "uv",
                     "wslay", "xxhash"):
            self.assertRegex(depends, rf"\blib{name}\d")
        self.assertNotRegex(depends, "bullet|-dev")

        contents = output_of("dpkg-deb", "--contents", package)
        files = ["bin/ambit", "bin/ambit-gateway", "bin/ambit-demo", "lib/systemd/system/ambit-gateway.service"]
        files += [f"lib/libambit_{name}.{ending}" for name in LIBRARIES for ending in ("a", "so")]
        for name in files:
            self.assertRegex(contents, rf"root/root .* \./usr/{re.escape(name)}\s")
