"""Calling ambit-gateway: its options, settings, ports and logs."""

import json
import os
import re
import signal
import socket

from harness import ROOT, Gateway, ProgramTest, free_port

REAL_KEYS = {"auth.key": "a" * 64, "auth.worker_secret": "b" * 64}


class Calls(ProgramTest):
    def call(self, *arguments, status=0, **options):
        return self.start("ambit-gateway", *arguments, **options).wait(status)

    def test_a_wrong_call_exits_with_2(self):
        for arguments in (["--frobnicate"], ["--config"], ["--set", "radius"], ["gateway.ini"]):
            with self.subTest(arguments):
                self.assertIn("Usage:", self.call(*arguments, status=2).stderr)

    def test_help_and_version_need_no_settings(self):
        self.assertIn("world.radius = 120", self.call("--help").stdout)
        self.assertRegex(self.call("--version").stdout, r"^ambit-gateway \d+\.\d+\.\d+\n$")

    def test_without_a_key_it_says_how_to_make_one(self):
        self.assertIn("ambit keygen", self.call(status=1).stderr)

    def test_a_bad_setting_is_named_with_its_file_and_line(self):
        path = self.write("gateway.ini", "[world]\n\nradius = 2000\n")
        self.assertIn(f"{path}:3: world.radius is 2000", self.call("--dev", "--config", path, status=1).stderr)
        self.assertIn("No such file", self.call("--dev", "--config", f"{path}x", status=1).stderr)
        self.assertIn("Is a directory", self.call("--dev", "--config", path.parent, status=1).stderr)

    def test_check_shows_what_was_understood(self):
        checked = self.call("--dev", "--check", "--set", "world.moon.planar=no", env={"AMBIT_WORLD_EDGE": "0.5e2"})
        self.assertIn("world moon: volumetric edge=50,50,50", checked.stdout)

    def test_one_value_as_key_and_worker_secret_is_refused_and_not_shown(self):
        same, one, other = "c0ffee" * 10 + "abcd", "1" * 64, "2" * 64
        for keys, secrets, entries in ((same, same, "1 and 1"), (same, f"\ufeff {same.upper()}\r\n", "1 and 1"),
                                       (f"{one},{same}", same, "2 and 1"), (same, f"{other}\n{same}\n", "1 and 2"),
                                       (f"{one},{same}", f"{other},{same}", "2 and 2")):
            sets = ("--set", f"auth.worker_secret_file={self.write('secret', secrets)}")
            env = {"AMBIT_AUTH_KEY": keys}
            with self.subTest(keys=keys, secrets=secrets):
                for refused in (self.call("--check", *sets, env=env, status=1),
                                self.adopt(Gateway({}, *sets, dev=False, env=env)).wait(1)):
                    self.assertIn(f"auth.key and auth.worker_secret hold the same value (entries {entries}",
                                  refused.stderr)
                    self.assertNotIn("c0ffee", (refused.stdout + refused.stderr).lower())

    def test_a_key_or_worker_secret_as_the_http_token_is_refused_and_not_shown(self):
        same, one, other = "c0ffee" * 10 + "abcd", "1" * 64, "2" * 64
        for name, keys, secrets in (("key", f"{one},{same}", other), ("worker_secret", one, f"{other},{same}")):
            env = {"AMBIT_AUTH_KEY": keys, "AMBIT_AUTH_WORKER_SECRET": secrets}
            self.call("--check", "--set", f"auth.http_token={'3' * 64}", env=env)
            for token in f"http_token={same}", f"http_token_file={self.write('token', same.upper() + chr(10))}":
                with self.subTest(name=name, token=token):
                    refused = self.call("--check", "--set", f"auth.{token}", env=env, status=1)
                    self.assertIn(f"auth.http_token and auth.{name} hold the same value", refused.stderr)
                    self.assertNotIn("c0ffee", (refused.stdout + refused.stderr).lower())

    def test_check_reads_the_certificate(self):
        path = self.write("cert.pem", "not a certificate")
        sets = ["--set", f"websocket.cert_file={path}", "--set", f"websocket.key_file={path}"]
        self.assertIn("gives no PEM certificate", self.call("--dev", "--check", *sets, status=1).stderr)

    def test_the_manual_ends_with_the_current_tables(self):
        for page, tables in (("settings", "settings"), ("monitoring", "metrics")):
            path = ROOT / "docs" / f"{page}.md"
            prose, heading, written = path.read_text().partition("\n## Reference\n")
            current = self.call("--reference", tables).stdout
            if os.environ.get("AMBIT_UPDATE_DOCS"):
                path.write_text(prose + heading + current)
            else:
                self.assertEqual(written, current, f"run this test with AMBIT_UPDATE_DOCS=1 to update {path}")

    def test_the_chart_has_the_current_table_of_settings(self):
        path, current = ROOT / "deploy/helm/ambit/settings.json", self.call("--reference", "json").stdout
        if os.environ.get("AMBIT_UPDATE_DOCS"):
            path.write_text(current)
        self.assertEqual(path.read_text(), current, f"run this test with AMBIT_UPDATE_DOCS=1 to update {path}")

    def test_the_manuals_example_is_valid(self):
        example = re.search(r"```ini\n(.*?)```", (ROOT / "docs" / "settings.md").read_text(), re.S)[1]
        sets = [word for name, value in REAL_KEYS.items() for word in ("--set", f"{name}={value}")]
        checked = self.call("--check", "--config", self.write("gateway.ini", example), *sets)
        self.assertIn("world dungeon:", checked.stdout)


class Starting(ProgramTest):
    def test_a_port_in_use_is_named_with_its_setting(self):
        for setting, kind in (("clients", socket.SOCK_DGRAM), ("websocket", socket.SOCK_STREAM),
                              ("workers", socket.SOCK_STREAM), ("http", socket.SOCK_STREAM)):
            with self.subTest(setting), socket.socket(type=kind) as holder:
                port = free_port()
                holder.bind(("127.0.0.1", port))
                gateway = self.adopt(Gateway({f"listen.{setting}": f"127.0.0.1:{port}"})).wait(1)
                self.assertRegex(gateway.stderr, rf"127.0.0.1:{port}: Address already in use.*listen.{setting}")

    def test_port_0_is_chosen_by_the_system_and_logged(self):
        gateway = self.adopt(Gateway({f"listen.{name}": 0 for name in ("clients", "workers", "http")}))
        ready = gateway.wait_for_log(r"ready: clients=(127.0.0.1:\d+) websocket=\1 workers=\S+ http=(\S+)\n")
        gateway.http = ready[2]
        self.assertEqual(gateway.request("/healthz"), (200, "ok\n"))

    def test_websocket_is_off_without_tls_and_the_log_says_why(self):
        gateway = self.gateway(REAL_KEYS, dev=False)
        self.assertRegex(gateway.stderr, r"WebSocket is off: set websocket.cert_file(?s:.*)websocket=off")

    def test_a_reload_refuses_the_key_as_a_worker_secret(self):
        key, secret = REAL_KEYS.values()
        path = self.write("secret", secret)
        gateway = self.gateway({"auth.key": key, "auth.worker_secret_file": path}, dev=False)
        path.write_text(f"{secret},{key}")
        gateway.popen.send_signal(signal.SIGHUP)
        gateway.wait_for_log("nothing was reloaded: .*hold the same value")
        self.assertNotIn(key, gateway.stderr)
        self.assertEqual(gateway.request("/readyz")[0], 200)

    def test_json_logs_are_json_whatever_they_quote(self):
        gateway = self.gateway({"log.format": "json"}, env={b'AMBIT_WORLD_"\xff\n': b"1"}).stop()
        lines = [json.loads(line) for line in gateway.stderr.splitlines()]
        self.assertEqual({tuple(line) for line in lines}, {("time", "level", "message")})
        self.assertIn('AMBIT_WORLD_"?? is not a setting', lines[0]["message"])

    def test_the_log_level_holds_back_lesser_lines(self):
        self.assertEqual(self.gateway({"log.level": "warning"}).stop().stderr, "")
