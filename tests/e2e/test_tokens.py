"""`ambit keygen` and `ambit token`, read back with the offsets of the netcode standard."""

import base64
import struct

from harness import ProgramTest


class KeysAndTokens(ProgramTest):
    def test_every_key_is_new(self):
        first, second = (self.ambit("keygen").stdout for _ in range(2))
        self.assertRegex(first, r"\A[0-9a-f]{64}\n\Z")
        self.assertNotEqual(first, second)

    def test_a_key_file_is_private_and_never_overwritten(self):
        path = self.write("other", "").with_name("token.key")
        self.ambit("keygen", "--out", path)
        key = path.read_text()
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)
        self.assertIn("exists", self.ambit("keygen", "--out", path, status=1).stderr)
        self.assertEqual(path.read_text(), key)
        self.ambit("token", "--key-file", path, "--player", 1, "--gateway", "127.0.0.1:9")

    def test_a_token_has_the_addresses_and_times_asked_for(self):
        arguments = "--player 7 --gateway 127.0.0.3:258 --gateway [::1]:9 --lifetime 45 --timeout 3".split()
        output = self.ambit("token", *arguments, env={"AMBIT_AUTH_KEY": "aB" * 32}).stdout
        token = base64.b64decode(output.strip(), validate=True)
        self.assertEqual((len(token), token[:21]), (2048, b"NETCODE 1.02\0AMBIT\0\0\0"))
        created, expires = struct.unpack_from("<QQ", token, 21)
        self.assertEqual(expires - created, 45)
        self.assertEqual(struct.unpack_from("<iIB4BHB", token, 1085), (3, 2, 1, 127, 0, 0, 3, 258, 2))

    def test_without_a_key_it_says_how_to_make_one(self):
        self.assertIn("ambit keygen", self.ambit("token", status=1).stderr)

    def test_a_wrong_call_names_its_cause(self):
        cases = {
            "--gateway 203.0.113.5:7400": "loopback",
            "--gateway 127.0.0.1": "with a port",
            "--player 0": "the player is 0",
            "--player me": "'me'",
            "--group red": "'red'",
            "--group 1 " * 17: "at most 16 groups",
            "--world a:b": '"a:b"',
            "--world " + "w" * 64: "the limit is 63",
            "--data " + "d" * 201: "the limit is 200",
            "--group 1,2 --data " + "d" * 200: "2 bytes over",
            "--lifetime 0": "--lifetime is 0",
        }
        for arguments, cause in cases.items():
            with self.subTest(arguments):
                result = self.ambit("token", "--dev", *arguments.split(), status=2)
                self.assertIn(cause, result.stderr)
                self.assertEqual(result.stdout, "")
