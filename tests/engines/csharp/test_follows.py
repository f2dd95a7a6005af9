"""The C# SDK follows the public headers."""

import follows
import write_csharp


class FollowsTest(follows.FollowsTest):
    def test_the_generated_files_are_current(self):
        for name, text in write_csharp.files().items():
            self.assertTrue((write_csharp.FOLDER / name).read_text() == text,
                            "run python3 sdk/bindings/write_csharp.py")

    def test_every_declaration_is_bound_or_excused(self):
        self.assert_follows("csharp", "Ambit/*.cs", generated=["Ambit/Native.g.cs"])
