from follows import FollowsTest


class NodeFollowsTest(FollowsTest):
    def test_the_addon_names_all_of_the_headers(self):
        self.assert_follows("node", "addon/*.[ch]")
