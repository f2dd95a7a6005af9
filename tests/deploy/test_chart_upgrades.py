"""Steps that an operator takes with a running release, under Helm 3 and 4, against real controllers."""

import subprocess
import tempfile
import unittest

from cluster import Cluster
from commands import output_of, skip
from harness import ROOT, wait_for
from outside_tools import helm_tool
from release import NAME, Release

RELEASE_0_1 = "e69c38b"
TLS = {"tlsSecret": "tls", "origins": ["https://play.example.com"], "url": "wss://g{n}.example.com:{port}"}
IPS = [f"203.0.113.{n}" for n in range(1, 6)]
FEW_SERVICES = {"clients": {"services": 4}}  # Helm's time goes by the object

cluster = Cluster()


def setUpModule():
    unittest.addModuleCleanup(cluster.close)
    cluster.start().run_controllers()
    cluster.call("POST", "/api/v1/nodes", {"metadata": {"name": "node"}})


class Steps:
    def install(self, values, **options):
        self.release = Release(cluster, helm_tool(self.major))
        self.release.upgrade(values, **options)
        self.release.start_pods(range(3))
        return self.release

    def assert_refused(self, changes, cause):
        before = self.release.everything()
        with self.assertRaisesRegex(AssertionError, cause):
            self.release.upgrade(changes)
        self.assertEqual(self.release.everything(), before)

    def assert_no_pod_notices(self, changes):
        before = self.release.identities()
        self.release.upgrade(changes)
        status = self.release.stateful_set()["status"]
        self.assertEqual(status["updateRevision"], status["currentRevision"])
        self.assertLessEqual(before.items(), self.release.identities().items())

    def assert_reachable(self, *numbers):
        wait_for(lambda: all(map(self.release.leads_to_pod, numbers)), f"ways to the pods {numbers}", period_s=0.05)

    def assert_ports(self, *protocols):
        for number, service in self.release.services().items():
            ports = sorted((port["protocol"], port["nodePort"]) for port in service["ports"])
            self.assertEqual(ports, [(each, self.release.first_ports[each] + number) for each in protocols])

    def test_autoscaling_goes_on_and_off_under_the_pods_that_run(self):
        release = self.install(FEW_SERVICES)
        self.assert_no_pod_notices({"autoscaling": {"enabled": True, "maxReplicas": 5}})
        self.assertEqual(release.stateful_set()["spec"]["replicas"], 3)

        cluster.call("PATCH", f"{release.set_path}/scale?fieldManager=autoscaler", {"spec": {"replicas": 5}})
        release.start_pods([3, 4])
        self.assert_reachable(3, 4)
        self.assert_no_pod_notices({"autoscaling": {"targetCPUPercent": 50}})
        self.assert_no_pod_notices({"autoscaling": {"enabled": False}, "replicas": 5})

    def test_an_upgrade_drains_a_pod_only_once_the_last_new_one_is_ready(self):
        release = self.install(FEW_SERVICES)
        old = release.identities()
        release.upgrade({"image": {"tag": "next"}})
        for number in (2, 1, 0):
            wait_for(lambda: release.draining() == [number], f"pod {number} to drain", period_s=0.05)
            self.assert_reachable(0, 1, 2)
            release.end_pod(number)
            release.start_pod(number, is_ready=False)
            release.wait_for_controller(updatedReplicas=3 - number, readyReplicas=2)
            self.assertEqual(release.draining(), [])
            self.assertEqual([n for n, uid in release.identities().items() if uid == old[n]], list(range(number)))
            release.start_pod(number)
        release.wait_for_controller(updatedReplicas=3, readyReplicas=3)

    def test_websocket_goes_on_and_off_with_tls_or_behind_a_proxy(self):
        release = self.install(FEW_SERVICES)
        for changes, protocols in [
            ({"websocket": TLS}, ["TCP", "UDP"]),
            ({"websocket": {"tlsSecret": ""}}, ["UDP"]),
            ({"settings": {"websocket": {"behind_proxy": True}}}, ["TCP", "UDP"]),
        ]:
            release.upgrade(changes)
            self.assert_ports(*protocols)
            (container,) = release.stateful_set()["spec"]["template"]["spec"]["containers"]
            named = {port["name"]: port["protocol"] for port in container["ports"]}
            self.assertEqual([named[port["targetPort"]] for port in release.services()[0]["ports"]],
                             [port["protocol"] for port in release.services()[0]["ports"]])

    def test_pods_that_kubectl_adds_are_reachable_and_outlive_an_upgrade(self):
        release = self.install(FEW_SERVICES)
        release.kubectl("scale", "statefulset", NAME, "--replicas=4")
        release.start_pods([3])
        self.assert_reachable(3)
        self.assert_no_pod_notices({"clients": {"annotations": {"team": "blue"}}})

        if self.major == 4:
            self.assert_refused({"replicas": 2}, f"first run `kubectl scale statefulset {NAME} --replicas=2`")
            release.kubectl("scale", "statefulset", NAME, "--replicas=2")
        release.upgrade({"replicas": 2, "clients": {"services": 2}})
        self.assertEqual(release.draining(), [2, 3])
        self.assert_reachable(2, 3)

    def test_load_balancers_come_with_their_pods_and_go_after_them(self):
        release = self.install({"clients": {"serviceType": "LoadBalancer", "addresses": IPS[:3]}, "websocket": TLS})
        self.assert_no_pod_notices({"replicas": 4, "clients": {"addresses": IPS[:4]}})
        release.start_pods([3])
        self.assertEqual(release.files()["addresses"].split(), IPS[:4])
        self.assert_refused({"clients": {"addresses": IPS[1:]}}, f"reach {NAME}-0 at the load balancer {IPS[0]}")

        release.upgrade({"replicas": 2, "clients": {"addresses": IPS[:2]}})
        self.assertEqual(release.draining(), [2, 3])
        self.assert_reachable(2, 3)
        self.assertEqual([service["loadBalancerIP"] for service in release.services().values()], IPS[:4])

        release.end_pod(2)
        release.end_pod(3)
        release.upgrade({"websocket": {"tlsSecret": ""}})
        self.assertEqual([[port["protocol"] for port in service["ports"]] for service in release.services().values()],
                         [["UDP"], ["UDP"]])

    def test_a_new_address_starts_one_pod_and_a_changed_one_restarts_them(self):
        release = self.install({"clients": {"addresses": IPS[:3]}})
        self.assert_no_pod_notices({"replicas": 4, "clients": {"addresses": IPS[:4]}})
        release.start_pods([3])
        self.assert_reachable(3)
        self.assert_refused({"clients": {"addresses": []}}, "emptying clients.addresses would cut them off")
        release.upgrade({"clients": {"addresses": IPS[1:]}})
        self.assertEqual(release.draining(), [3])

    def test_node_ports_change_only_when_no_pod_uses_them(self):
        release = self.install({**FEW_SERVICES, "websocket": TLS})
        udp, tcp = release.first_ports["UDP"], release.first_ports["TCP"]
        overlapping, apart = ({"clients": {"firstNodePort": udp + step}} for step in (1, 20))
        self.assert_refused(apart, f"reach {NAME}-0 at node port {udp}")
        self.assert_refused({"websocket": {"firstNodePort": tcp + 5}}, f"browsers reach {NAME}-0 at port {tcp}")

        release.kubectl("scale", "statefulset", NAME, "--replicas=0")
        for number in range(3):
            release.end_pod(number)
        self.assert_refused(overlapping, f"which the Service {NAME}-1 holds")
        release.upgrade(apart)
        release.first_ports["UDP"] += 20
        self.assert_ports("TCP", "UDP")

    def test_a_misspelt_setting_changes_nothing(self):
        self.install(FEW_SERVICES)
        self.assert_refused({"settings": {"world": {"raduis": 90}}}, "there is no setting settings.world.raduis")

    def test_the_changelogs_steps_lead_from_release_0_1(self):
        folder = self.enterContext(tempfile.TemporaryDirectory(prefix="ambit-chart-"))
        archive = ["git", "archive", f"--output={folder}/chart.tar", f"{RELEASE_0_1}:deploy/helm/ambit"]
        if subprocess.run(archive, cwd=ROOT, capture_output=True).returncode:
            skip("the chart of release 0.1 comes from the repository's history, which is not here")
        output_of("tar", "--extract", "--file=chart.tar", cwd=folder)
        output_of("rm", "chart.tar", cwd=folder)

        for websocket in ({}, TLS):
            release = self.install({"websocket": websocket}, chart=folder)
            if websocket:
                self.assert_refused(FEW_SERVICES, f"the Service {NAME}-0 is from release 0.1")
                step = "kubectl delete service -l app.kubernetes.io/name=ambit-gateway,app.kubernetes.io/instance=game"
                self.assertIn(step, (ROOT / "CHANGELOG.md").read_text())
                release.kubectl(*step.split()[1:])
            release.upgrade(FEW_SERVICES)
            self.assertEqual((release.stateful_set()["spec"]["replicas"], release.draining()), (3, [2]))
            self.assert_ports(*(["TCP", "UDP"] if websocket else ["UDP"]))
            self.assert_reachable(0, 1, 2)


class Helm3Test(Steps, unittest.TestCase):
    major = 3


class Helm4Test(Steps, unittest.TestCase):
    major = 4
