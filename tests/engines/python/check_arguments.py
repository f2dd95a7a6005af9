"""Wrong calls raise Python's errors, with the cause."""

import copy
import inspect
import itertools
import logging
import os
import threading
import unittest

import ambit
import numpy as np
import sample_schema as sample

ODD_VALUES = [None, -1, 2**64, 1, 1.5, float("nan"), "x", b"x", [], [1], [[1]], (0, 0, 0), object(), np.zeros((2, 2)),
              sample.fields.health, sample.ReloadInput()]


def open_worker(**options):
    return ambit.Worker(os.environ["WORKERS"], **{"secret": ambit.DEV_SECRET, **options})


def open_client(**options):
    return ambit.Client(ambit.make_token(ambit.DEV_KEY, os.environ["CLIENTS"], ambit.Claims(99)), **options)


def methods_of(handle):
    return [(method, inspect.signature(method).parameters) for name, method in inspect.getmembers(handle, callable)
            if not name.startswith("_") and name not in ("close", "wait", "flush")]


class Arguments(unittest.TestCase):
    def setUp(self):
        logging.getLogger("ambit").addHandler(logging.NullHandler())

    def test_the_error_names_the_cause(self):
        with open_worker() as worker:
            worker.spawn(1, (0, 0, 0))
            for call, error, cause in (
                (lambda: worker.set_kind(-1, 1), ValueError, "id is -1"),
                (lambda: worker.set_flags(1, 256), ValueError, "flags is 256, but must be from 0 to 255"),
                (lambda: worker.set_kind(2, 1), ambit.NotFoundError, "2"),
                (lambda: worker.spawn(1, (0, 0, 0)), ambit.AmbitError, "EEXISTS"),
                (lambda: worker.spawn(2, (0, 0, 0), np.array([65536])), ValueError, "kinds is 65536"),
                (lambda: worker.move([1, 2], ambit.poses(1)), ValueError, "2 ids but 1 poses"),
                (lambda: worker.move(np.ones(1), ambit.poses(1)), TypeError, "ids must be integers, not float64"),
                (lambda: worker.move(1, np.zeros((1, 2))), ValueError, r"shape \(n, 3\)"),
                (lambda: worker.move(1, (0, np.nan, 0)), ambit.InvalidError, "ENOTFINITE"),
                (lambda: worker.set_field(1, 0, 5), TypeError, "value must be bytes, not int"),
                (lambda: worker.emit(sample.ReloadInput()), TypeError, "a generated event, not ReloadInput"),
                (lambda: worker.emit(b"", player=1, viewers_of=1), ValueError, "only one"),
                (lambda: worker.set(1, sample.fields.health, 1), ambit.AmbitError, "ESCHEMA"),
                (lambda: copy.copy(worker), TypeError, "cannot be copied"),
                (lambda: open_worker(secret="abc"), ambit.InvalidError, "secret"),
                (lambda: open_worker(wrold="x"), TypeError, "wrold"),
                (lambda: open_worker(schema=sample), TypeError, "the `schema` of a generated module"),
                (lambda: ambit.Client("abc"), ambit.InvalidError, "token is malformed"),
                (lambda: ambit.make_token(ambit.DEV_KEY, "nowhere", ambit.Claims(1)), ambit.InvalidError, "nowhere"),
                (lambda: ambit.make_token(ambit.generate_key(), "127.0.0.1:1", ambit.Claims(1, world="w" * 64)),
                 ValueError, "world has 64 bytes"),
            ):
                with self.assertRaisesRegex(error, cause):
                    call()

    def test_any_argument_gives_a_result_or_a_usual_error(self):
        with open_worker(schema=sample.schema, max_rewind_s=1) as worker, open_client(schema=sample.schema) as client:
            for method, parameters in methods_of(worker) + methods_of(client):
                required = {name: 1 for name, each in parameters.items() if each.default is each.empty}
                for name, value in itertools.product(parameters, ODD_VALUES):
                    try:
                        if not worker.holds(1):
                            worker.spawn(1, (0, 0, 0), sample.kinds.PLAYER)
                        method(**{**required, name: value})
                    except (TypeError, ValueError, ambit.AmbitError):
                        pass

    def test_every_call_refuses_a_closed_handle(self):
        for handle in (open_worker(), open_client()):
            handle.close()
            handle.close()
            for method, parameters in methods_of(handle):
                with self.assertRaisesRegex(ValueError, "is closed"):
                    next(method(*[1 for each in parameters.values() if each.default is each.empty]))

    def test_closing_waits_for_a_call_on_another_thread(self):
        worker, started, errors = open_worker(), threading.Event(), []

        def wait_for_ever():
            try:
                while True:
                    started.set()
                    worker.wait(0.01)
                    list(worker.events())
            except ValueError as error:
                errors.append(str(error))

        thread = threading.Thread(target=wait_for_ever)
        thread.start()
        started.wait()
        worker.close()
        thread.join()
        self.assertEqual(errors, ["this Worker is closed"])

    def test_a_log_handler_cannot_close_the_client_that_is_logging(self):
        def close(_record):
            with self.assertRaisesRegex(RuntimeError, "inside one of its own calls"):
                client.close()
            refused.append(True)

        refused, logger = [], logging.getLogger("ambit")
        with open_client(schema=sample.schema) as client:
            logger.addFilter(close)
            self.addCleanup(logger.removeFilter, close)
            with self.assertRaisesRegex(ambit.InvalidError, "volume is 9"):
                client.send_message(sample.ChatMessage("", 9))
        self.assertTrue(refused)

    def test_every_form_of_ids_and_poses_arrives_exactly(self):
        ids, wide = [2**64 - 1, 2**53 + 1], ambit.poses(4)
        wide["position"], wide["rotation"][:, 0] = np.arange(12).reshape(4, 3), 0.5
        unaligned = np.frombuffer(b"x" + wide[::2].tobytes(), ambit.POSE, offset=1)
        with open_worker() as worker:
            for poses, yaw in ((wide[::2], 0.5), (unaligned, 0.5), (wide[::2].astype(ambit.POSEF), 0.5),
                               ([wide[0], ambit.Pose((6, 7, 8), (0.5,))], 0.5), ([(0, 1, 2), (6, 7, 8)], 0),
                               (np.asfortranarray(wide["position"][::2], np.float32), 0)):
                worker.spawn(ids, poses, [1, 65535])
                found = worker.entity(ids[1])
                self.assertEqual((found.pose, found.kind), (((6, 7, 8), (yaw, 0, 0, 0)), 65535))
                worker.destroy(ids)
            worker.spawn([], [])
            self.assertEqual(worker.status().entities, 0)

    def test_poses_compose_and_come_back(self):
        parent = ambit.Pose((10, 0, 0), (np.pi / 2,))
        child = ambit.rotations.compose(ambit.Rotation.YAW, parent, (0, 0, -1))
        np.testing.assert_allclose(child.position, (9, 0, 0), atol=1e-6)
        back = ambit.rotations.relative(ambit.Rotation.YAW, parent, child)
        np.testing.assert_allclose(back.position, (0, 0, -1), atol=1e-6)
        turn = ambit.rotations.to_quaternion(ambit.Rotation.YAW, parent.rotation)
        np.testing.assert_allclose(turn, (0, 0.5**0.5, 0, 0.5**0.5), atol=1e-6)
