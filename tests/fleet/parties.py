"""The programs that play a party of players: players.c, and web_players.mjs over WebSocket."""

import shutil

from harness import BIN, ROOT

PROGRAMS = BIN.parent / "tests"


def has_web_client():
    if shutil.which("node") and (ROOT / "client_api/typescript/dist/index.js").exists():
        return True
    print("SKIPPED: WebSocket players need Node and the built TypeScript client; C clients play instead", flush=True)
    return False


def players_program(over_websocket, gateway):
    """The start of the command. WebSocket players get their tokens from `gateway`."""
    if over_websocket:
        return [shutil.which("node"), ROOT / "tests/fleet/web_players.mjs", gateway.http]
    return [PROGRAMS / "fleet-players"]


def ask(party, request):
    """Sends the signal, and returns the report that answers it."""
    before = party.stdout.count("\n")
    party.popen.send_signal(request)
    party.wait_until(lambda: party.stdout.count("\n") > before, "a report")
    return party.last_json()
