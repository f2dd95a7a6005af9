"""Ambit as part of another project's build."""

import shutil

from commands import output_of
from installation import ROOT, OutsideTest


class FetchContentTest(OutsideTest):
    def test_a_project_fetches_the_libraries_from_git_and_plays(self):
        # A repository of the files as they are now, committed or not.
        ignored = shutil.ignore_patterns(".git", "build", "build-*", "node_modules")
        source = shutil.copytree(ROOT, self.folder / "ambit", ignore=ignored)
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        output_of(*git, "init", "--initial-branch=main")
        output_of(*git, "add", "--all")
        output_of(*git, "commit", "--no-gpg-sign", "--message=Snapshot")

        build = self.build_game("fetched", f"-DAMBIT_GIT={source.as_uri()}")
        self.assert_plays(build / "game", shared=True)
        self.assert_plays(build / "game_static", shared=False)
        self.assertEqual(list(build.rglob("ambit-gateway")), [], "a game should not have to build the gateway")

    def test_the_client_builds_without_protobuf(self):
        build = self.folder / "client-alone"
        output_of("cmake", "-S", ROOT, "-B", build, "-G", "Ninja", "-DAMBIT_WORKER=OFF", "-DCMAKE_BUILD_TYPE=None")
        output_of("cmake", "--build", build, "--target", "ambit_client_shared", "ambit_token_shared")
        self.assertNotIn("protobuf", (build / "build.ninja").read_text().lower())
