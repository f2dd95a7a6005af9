"""Real programs with a schema: the manual's example, and the tools that show names."""

import json
import re

from commands import output_of
from harness import BIN, ROOT, ProgramTest

MANUAL = (ROOT / "docs/schema.md").read_text()
DOOR = {"kind": 3, "kind_name": "door", "fields": {"is_open": True, "name": '<b>"Ж"\x1b[2J'}}

# The loops around the manual's functions, in one program. Its arguments are the gateway's two addresses.
MAIN = r"""
#include <stdlib.h>
int main(int argc, char **argv) {
    ambit_worker_t *worker;
    ambit_client_t *client;
    uint8_t token[AMBIT_TOKEN_BYTES];
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = 7;
    ambit_token_options_t terms = ambit_token_defaults();
    terms.key = ambit_dev_key(), terms.gateways = argv[1], terms.claims = &claims;
    ambit_client_options_t options = ambit_client_defaults();
    options.token = token, options.schema = shooter_descriptor(), options.connect_timeout_s = 60;
    address = argv[argc - 1];
    setenv("AMBIT_AUTH_WORKER_SECRET", ambit_dev_secret(), 1);
    if (open_worker(&worker) || ambit_token_make(&terms, token, NULL, 0) || ambit_client_open(&options, &client))
        return 1;
    for (bool done = false; !done && !ambit_client_poll(client); ambit_worker_wait(worker, 20)) {
        for (ambit_worker_event_t event; ambit_worker_next_event(worker, &event);)
            handle(worker, &event);
        ambit_worker_commit(worker, 0);
        for (ambit_client_event_t event; ambit_client_next_event(client, &event); show(client, &event))
            done |= event.type == AMBIT_CLIENT_EVENT;
    }
    ambit_client_close(client);
    ambit_worker_close(worker);
}
"""


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.M | re.S)


class PlayingTest(ProgramTest):
    def test_the_example_of_the_manual_plays(self):
        gateway = self.gateway()
        folder = self.write("shooter.yaml", blocks("yaml")[0]).parent
        self.ambit("generate", folder / "shooter.yaml", "--language", "c", "--out", folder)
        source = "".join(blocks("c")).replace("options.schema =", "options.gateways = address, options.schema =")
        (folder / "game.c").write_text("const char *address;\n" + source + MAIN)
        includes = [f"-I{ROOT / part / 'include'}" for part in ("base", "grid", "proto", "worker_api", "client_api")]
        libraries = [BIN.parent / "lib" / f"libambit_{name}.a" for name in ("worker", "client", "token", "grid")]
        sanitizers = ["-fsanitize=address,undefined"] if gateway.is_sanitized else []
        output_of("cc", "-Wall", "-Wextra", "-Werror", *sanitizers, *includes, folder / "game.c", *libraries,
                  "-lsodium", "-lprotobuf-c", "-lxxhash", "-lm", "-pthread", "-o", folder / "game")
        lines = self.start(folder / "game", gateway.clients, gateway.workers).wait().stdout.splitlines()
        self.assertEqual(lines[-2:], ["slot 0: 2 medkit", "healed by 50 to 100"])

    def test_watch_and_explain_show_names(self):
        gateway = self.gateway()
        self.start("../tests/schema-sample-worker", gateway.workers)
        watch = ("watch", "--dev", "--gateway", gateway.clients, "--wait", 60, "--radius", 50)
        running = self.start("ambit", *watch, "--at", "0,0,0", "--player", 1, "--json", "--details")
        door, rock, avatar = running.wait_until(running.last_json, "a view")["entities"]
        self.assertLessEqual(DOOR.items(), door.items())
        self.assertEqual((rock["kind"], rock["kind_name"], rock["fields"]), (1017, "rock", {}))
        inventory = [{"item": "pistol", "count": 0}] * 40
        self.assertEqual(avatar["fields"], {"health": 73, "inventory": inventory, "phase": 200})

        explained = [json.loads(gateway.request(f"/v1/explain?player=1&entity={id}")[1]) for id in (1, 101)]
        self.assertLessEqual(DOOR.items(), explained[0].items())
        self.assertEqual(explained[1]["fields"], avatar["fields"])

        text = self.ambit("explain", "--dev", "--http", gateway.http, "--player", 1, "--entity", 1).stdout
        self.assertRegex(text, r"kind +door")

        counted = self.ambit(*watch, "--at", "0,0,0", "--player", 2, "--once").stdout
        self.assertRegex(counted, r"(?s)player +2.* door +1")
        followed = self.ambit(*watch, "--follow", 1, "--player", 3, "--once", env={"LC_ALL": "C.UTF-8"}).stdout
        self.assertIn("Ж", followed)
        self.assertRegex(followed, r"(?s)kind +door.*is_open +true.*name")
        self.assertNotIn("\x1b", followed)
