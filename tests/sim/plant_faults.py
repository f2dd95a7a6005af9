#!/usr/bin/env python3
"""Plants faults in a copy of the source, one at a time, and fails unless the tests catch each."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class Fault(NamedTuple):
    name: str
    file: str
    right: str
    wrong: str
    suite: str = "sim_simulation_test"


FAULTS = [
    Fault("a hidden entity stays in view", "gateway/core/interest/interest.c",
          "return AMBIT_LEAVE_HIDDEN;", "return 0;"),
    Fault("the leash is three times as long", "gateway/core/interest/foci.c",
          "distance_m <= leash_m", "distance_m <= 3 * leash_m"),
    Fault("parents leave before their children", "gateway/core/replication/leaves.c", "rank--;", "rank++;"),
    Fault("a view is complete before the workers answer", "gateway/core/world/instance.c",
          "least = answered < least ? answered : least;", "least = answered > least ? answered : least;"),
    Fault("an event for one group goes to all", "gateway/core/interest/rules.c",
          "!event->group || is_member(policy, event->group)", "event && policy"),
    Fault("patches: a client that is behind gets only the latest change", "gateway/core/replication/fields.c",
          "if (base == field->changes->version - 1)", "if (base)"),
    Fault("patches: a patch passes the transfer of its base", "gateway/core/replication/fields.c",
          "if (patch && is_transferring(transfer, handle, index))", "if (false)"),
    Fault("patches: a slow gateway gets only the latest change", "worker_api/entities/entity_message.c",
          "use_patch(field, &stored->log, after_tick, scratch)",
          "use_patch(field, &stored->log, stored->changed_tick - 1, scratch)", "scenarios_patches_test"),
    Fault("patches: two in one poll report only the second's changes", "client_api/view/view_fields.c",
          "joins ? &joined : &patch.changes", "&patch.changes"),
    Fault("patches: a gateway that has refused a change goes on patching", "gateway/core/world/commit_entity.c",
          "old->is_in_step = false;", "(void)old;", "scenarios_patches_test"),
    Fault("sampled: a client gets only the bytes of the latest tick", "gateway/core/replication/sampled_masks.c",
          "sampled_changed_within(row, tick, age) & existing", "sampled_changed_within(row, tick, 1) & existing"),
    Fault("sampled: a client that leaves a group keeps its fields", "gateway/core/replication/snapshot.c",
          "rules_readable_sampled(snapshot->policy, entity) !=", "handles->details[handle].held_sampled !="),
    Fault("messages: a worker takes a repeated message again", "worker_api/players/router.c",
          "is_input(routed) ? mark->input : mark->message, number", "is_input(routed) ? mark->input : 0, number"),
    Fault("messages: a handover leaves the watermarks behind", "worker_api/handover/take.c",
          "offer->watermarks, offer->n_watermarks)", "offer->watermarks, 0)", "scenarios_messages_test"),
    Fault("messages: a resumed client does not send again", "client_api/session/outbox.c",
          "    outbox->next = 0;\n    drop_settled(outbox);", "    drop_settled(outbox);"),
    Fault("messages: a gateway confirms what a worker has put off", "gateway/core/sessions/forward.c",
          "receipt->outcome == OUTCOME_TAKEN", "receipt->outcome == OUTCOME_TAKEN || *receipt->taker"),
    Fault("inputs: a gateway skips a gap", "gateway/core/sessions/forward.c",
          "input->number, section.has_earlier", "input->number, false", "scenarios_inputs_test"),
    Fault("rewinds: the history misses plain moves", "worker_api/rewind/pose_history.c",
          "size_t i = 0; i < store->moved.count", "size_t i = 1; i < store->moved.count"),
    Fault("rewinds: a handover leaves the history behind", "worker_api/handover/offer.c",
          "> MAX_MOMENTS)", "> 0)", "scenarios_rewind_test"),
    Fault("rewinds: a question keeps the asker's clock", "worker_api/handover/letter_times.c",
          "shift(&letter->question->time_ns, skew_ns)", "shift(&letter->question->time_ns, 0)",
          "scenarios_rewind_accuracy_test"),
    Fault("inputs: a worker takes a repeated input again", "worker_api/players/router.c",
          "is_input(routed) ? mark->input : mark->message, number", "is_input(routed) ? 0 : mark->message, number"),
    Fault("inputs: a handover loses the inputs that it puts off", "gateway/core/sessions/forward.c",
          "answers_first && receipt->outcome == OUTCOME_LOST",
          "answers_first && (receipt->outcome == OUTCOME_LOST || queue->of_inputs)", "scenarios_messages_test"),
    Fault("events: a replay starts one event late", "worker_api/links/history.c",
          "event.number > replay->after &&", "event.number > replay->after + 1 &&"),
    Fault("events: a client is not told that the history was too short", "gateway/core/sessions/catch_up.c",
          "            catch_up_tell_missed(sessions, client);\n", "            (void)sessions;\n"),
    Fault("order: an event passes the fields of its commit", "gateway/core/replication/events.c",
          "    snapshot_flush(snapshot);\n", ""),
    Fault("order: a kick passes the events of its commit", "gateway/core/sessions/seats.c",
          "error == AMBIT_EKICKED && client->seat.session ==", "error == AMBIT_EREFUSED && client->seat.session =="),
    Fault("order: a bullet between two ticks does not appear", "gateway/core/replication/appearances.c",
          "if (!seen.may_appear)", "if (!seen.may_appear || event->ghost)"),
    Fault("seats: a login leaves the earlier seat at another worker", "worker_api/players/sessions.c",
          "return seat->rank != login->rank ? seat->rank < login->rank : seat->sender < login->sender;",
          "return false;", "scenarios_seats_test"),
    Fault("seats: a live seat is reported gone", "worker_api/players/sessions.c",
          "join->session == seat->session || join->seat == seat->number)", "join->session == seat->session)"),
    Fault("a worker ignores subscriptions by owner", "worker_api/links/subscription.c",
          "entity->owner && has(&subscriber->owners, entity->owner)", "false"),
    Fault("a handover keeps the epoch", "worker_api/handover/offer.h",
          "AMB_EPOCH_STEP_TAKEN = 1, AMB_EPOCH_STEP_TAKEN_BACK = 2",
          "AMB_EPOCH_STEP_TAKEN = 0, AMB_EPOCH_STEP_TAKEN_BACK = 1"),
    Fault("clocks: a wrong clock's times reach clients unshifted", "gateway/core/world/timeline.c",
          "host->offset_ns = wanted_ns;", "host->offset_ns = 0;"),
    Fault("clocks: a worker's epochs stay on its machine's calendar", "worker_api/calls/epoch_clock.c",
          "if (behind_ns <= AMB_EPOCH_CLOCK_TOLERANCE_MS * AMB_MS)", "if (behind_ns)"),
    Fault("clocks: a client's drawing never steps back", "client_api/drawing/clock.c",
          "now_ns - run->began_ns >= LATE_RUN_NS", "now_ns - run->began_ns >= 100 * LATE_RUN_NS",
          "drawing_motion_test"),
    Fault("a worker miscounts its long-range entities, which only its validator sees", "worker_api/entities/store.c",
          "store->long_range_count -= amb_is_long_range(entity);", ""),
    Fault("a resumed client is shown stale state", "gateway/core/sessions/client.c",
          "client->hello.is_returning ? VERSION_TO_COME : 0", "0", "scenarios_connections_test"),
    Fault("a client applies a pose from a late packet", "client_api/view/view_poses.c",
          "state->tick - tick >= AMB_PAST_TICKS", "state->tick - tick >= 1"),
    Fault("an entity is checked too late", "gateway/core/interest/recheck_schedule.c",
          "(&entities->speed_bound);", "(&entities->speed_bound) * 3 / 4;", "core_recheck_schedule_test"),
    Fault("a host miscounts its entities, which only the world's validator sees", "gateway/core/world/entities.c",
          "host->entities++;", "host->entities += 2;"),
    Fault("a handle forgets that it is a child, which replication's validator sees",
          "gateway/core/replication/entity_records.c", "? 0 : HANDLE_CHILD", "? 0 : 0"),
    Fault("a finished join stays counted, which the sessions' validator sees", "gateway/core/sessions/client.c",
          "population_of(join->instance)->joins--;", ""),
    Fault("fairness: a client's foci may hop at any rate", "gateway/core/world/accounts.c",
          "account->debt += cost;", "account->debt += 0 * cost;"),
    Fault("fairness: one client's foci may fill limits.entities", "gateway/core/tick/scarcity.c",
          "MIN_ENTITIES_TO_CUT = 64", "MIN_ENTITIES_TO_CUT = 1 << 30"),
    Fault("fairness: reconnecting clears a player's account", "gateway/core/world/accounts.c",
          "accounts->unused -= !account->viewers++;", "accounts->unused -= !account->viewers++, account->debt = 0;",
          "scenarios_fairness_test"),
    Fault("fairness: a payload that left late counts as delayed by the path", "gateway/core/replication/lateness.c",
          "#define LONG_TICK_NS (10 * AMB_MS)", "#define LONG_TICK_NS AMB_NEVER"),
    Fault("fairness: an ack that was read late counts as delayed by the path", "gateway/core/gateway.c",
          "acks, time_ns, client", "acks, set_time(gateway, time_ns), client", "scenarios_fairness_test"),
    Fault("fairness: acks that the gateway's socket dropped count as loss", "gateway/core/gateway.c",
          "gateway->lateness.overflow_ns = now_ns;", "(void)gateway, (void)now_ns;"),
    Fault("fairness: a stalled gateway judges before it reads", "gateway/core/gateway.c",
          "gateway->lateness.read_until_ns = until_ns;", "(void)gateway, (void)until_ns;", "scenarios_fairness_test"),
]


def failures(copy: Path, suite: str) -> list[str]:
    build = subprocess.run(["cmake", "--build", "build", "--target", suite], cwd=copy, capture_output=True, text=True)
    if build.returncode:
        sys.exit(f"{suite} does not build:\n{build.stdout}")
    run = subprocess.run([copy / "build/tests" / suite], capture_output=True, text=True)
    return re.findall(r":[FE]:all:(.*)", run.stdout)


def is_caught(copy: Path, fault: Fault) -> bool:
    path = copy / fault.file
    source = path.read_text()
    if source.count(fault.right) != 1:
        sys.exit(f'{fault.file} must hold "{fault.right}" once; mend the fault "{fault.name}"')
    path.write_text(source.replace(fault.right, fault.wrong))
    found = failures(copy, fault.suite)
    path.write_text(source)
    verdict = f"{len(found)} of {fault.suite} fail, such as {found[0]}" if found else "NOT CAUGHT"
    print(f"{fault.name}: {verdict}", flush=True)
    return bool(found)


def plant(faults: list[Fault]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "ambit"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", "build", "build-*", "node_modules"))
        subprocess.run(["cmake", "-B", "build", "-DAMBIT_TESTS=ON"], cwd=copy, check=True, stdout=subprocess.DEVNULL)
        for suite in sorted({fault.suite for fault in faults}):
            if failures(copy, suite):
                sys.exit(f"{suite} fails with no fault planted")
        return all([is_caught(copy, fault) for fault in faults])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="?", default="", help="only the faults whose name holds these")
    words = parser.parse_args().words
    chosen = [fault for fault in FAULTS if words in fault.name]
    if not chosen:
        parser.error(f'no fault\'s name holds "{words}"')
    sys.exit(0 if plant(chosen) else 1)
