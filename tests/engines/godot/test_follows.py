import write_godot
from follows import FollowsTest


class GodotFollowsTest(FollowsTest):
    def test_the_extension_names_all_of_the_headers(self):
        self.assert_follows("godot", "extension/*.c", generates_values=True)

    def test_the_constants_are_current(self):
        self.assertEqual(write_godot.PATH.read_text(), write_godot.render(), "run sdk/bindings/write_godot.py")
