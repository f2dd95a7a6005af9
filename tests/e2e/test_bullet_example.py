"""The Bullet example as a worker: its physics frames never show at a client."""

from commands import skip
from harness import BIN, ProgramTest

FAR_SITE = (4_800_000, 6_000_000, 6_400_000)
TOP_BOX, LOOSE_BOX = 604, 605


class BulletExample(ProgramTest):
    def setUp(self):
        if not (BIN / "ambit-bullet").exists():
            skip("the Bullet example was not built")

    def test_a_client_sees_the_far_stack_at_absolute_positions(self):
        gateway = self.gateway({"world.rotation": "quaternion"})
        worker = self.start("ambit-bullet", "--publish", "--dev", "--gateway", gateway.workers, "--for", 600)
        self.addCleanup(worker.kill)
        focus = ("--at", ",".join(map(str, FAR_SITE)), "--radius", 20)
        watch = self.start("ambit", "watch", "--dev", "--gateway", gateway.clients, "--json", *focus)

        def has_settled():
            view = {entity["id"]: entity["position"] for entity in (watch.last_json() or {}).get("entities", [])}
            if TOP_BOX not in view or LOOSE_BOX not in view:
                return False
            # Four and a half boxes up; and v^2 / (2 * friction * g) along.
            height, slide = view[TOP_BOX][1] - FAR_SITE[1], view[LOOSE_BOX][0] - FAR_SITE[0]
            return abs(height - 2.25) < 0.005 and abs(slide - 3**2 / (2 * 0.25 * 9.81)) < 0.05

        watch.wait_until(has_settled, lambda: f"a settled stack in {watch.last_json()}")

    def test_a_world_without_quaternions_is_refused_by_name(self):
        worker = self.start("ambit-bullet", "--publish", "--dev", "--gateway", self.gateway().workers)
        self.assertIn("quaternion", worker.wait(1).stderr)
