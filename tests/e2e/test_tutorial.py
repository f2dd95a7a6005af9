"""docs/tutorial.md shows the code that is built, and the game does what the page says."""

import re
import signal

from harness import PATIENCE_S, ROOT, ProgramTest

PAGE = (ROOT / "docs/tutorial.md").read_text()
SOURCES = ROOT / "worker_api/examples/tutorial/worker.c", ROOT / "client_api/examples/tutorial/client.c"


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)


class Tutorial(ProgramTest):
    def test_the_pages_code_is_the_two_programs_less_their_first_lines(self):
        self.maxDiff = None
        self.assertEqual("\n".join(blocks("c")), "\n".join(path.read_text().split("\n", 1)[1] for path in SOURCES))

    def test_the_pages_schema_is_the_programs_less_its_first_line(self):
        self.assertEqual(blocks("yaml"), [SOURCES[0].with_name("coins.yaml").read_text().split("\n", 1)[1]])

    def test_the_game_prints_what_the_page_shows(self):
        (session,) = blocks("console")
        command, output = session.split("\n", 1)
        token_arguments = re.fullmatch(r"\$ ambit (.*) \| \./client", command)[1].split()

        gateway = self.gateway()
        worker = self.start("ambit-tutorial-worker", gateway.workers)
        self.addCleanup(worker.stop, status=-signal.SIGTERM)
        gateway.wait_for_stats(workers=1)
        token = self.ambit(*token_arguments, "--gateway", gateway.clients).stdout
        self.assertEqual(self.start("ambit-tutorial-client", stdin=token).wait().stdout, output)

    def test_a_trusted_watch_looks_on_without_getting_an_avatar(self):
        gateway = self.gateway()
        worker = self.start("ambit-tutorial-worker", gateway.workers)
        self.addCleanup(worker.stop, status=-signal.SIGTERM)
        watch = ("watch", "--dev", "--gateway", gateway.clients, "--wait", PATIENCE_S, "--json", "--once")
        here = ("--at", "0,0,0", "--radius", 10)
        self.assertEqual(len(self.ambit(*watch, *here, "--trusted").last_json()["entities"]), 1)
        self.assertEqual(len(self.ambit(*watch, *here).last_json()["entities"]), 2)

    def test_a_client_without_a_token_says_so(self):
        self.assertIn("token", self.start("ambit-tutorial-client").wait(1).stderr)
