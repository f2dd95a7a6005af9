"""The Python SDK follows the public C headers."""

import follows
import write_python as bindings


class Follows(follows.FollowsTest):
    def test_the_generated_files_are_current(self):
        for name, content in bindings.files().items():
            self.assertTrue((bindings.PACKAGE / name).read_text() == content,
                            f"{name} is out of date; run sdk/bindings/write_python.py")

    def test_everything_is_bound_or_left_out_for_a_reason(self):
        self.assert_follows("python", "ambit/*.py", generated=("ambit/_c.py", "ambit/enums.py"), generates_values=True)
