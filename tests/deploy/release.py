"""The chart, installed in a namespace of its own. The controllers are real, and the test does the kubelet's part."""

import itertools
import json

from commands import output_of
from harness import ROOT, wait_for

CHART = ROOT / "deploy/helm/ambit"
NAME = "game-gateway"
_numbers = itertools.count(1)


def merged(values, changes):
    def merge(key):
        both = isinstance(values.get(key), dict) and isinstance(changes[key], dict)
        return merged(values[key], changes[key]) if both else changes[key]

    return {**values, **{key: merge(key) for key in changes}}


def is_draining(pod):
    return "deletionTimestamp" in pod["metadata"]


class Release:
    def __init__(self, cluster, helm):
        number = next(_numbers)
        self.cluster, self.helm, self.namespace = cluster, helm, f"test-{number}"
        self.first_ports = {"UDP": 30000 + 50 * number, "TCP": 30040 + 50 * number}
        self.values = {"clients": {"firstNodePort": self.first_ports["UDP"]}}
        self.core = f"/api/v1/namespaces/{self.namespace}"
        self.set_path = f"/apis/apps/v1/namespaces/{self.namespace}/statefulsets/{NAME}"
        cluster.call("POST", "/api/v1/namespaces", {"metadata": {"name": self.namespace}})
        wait_for(lambda: cluster.named(f"{self.core}/serviceaccounts"), "the controllers", 300, period_s=0.1)

    def call_helm(self, *arguments, **options):
        return output_of(self.helm, "--namespace", self.namespace, *arguments, env=self.cluster.env, **options)

    def upgrade(self, changes, chart=CHART):
        """Installs, the first time. Returns once the StatefulSet's controller has acted on it."""
        values = merged(self.values, changes)
        if chart == CHART:
            values = merged({"websocket": {"firstNodePort": self.first_ports["TCP"]}}, values)
        # The API server checks the objects anyway, and Helm's own check costs more than all the rest.
        self.call_helm("upgrade", "--install", "game", chart, "--values=-", "--disable-openapi-validation",
                       input=json.dumps(values))
        self.values = values
        self.wait_for_controller()

    def kubectl(self, *arguments):
        self.cluster.kubectl("--namespace", self.namespace, *arguments)
        self.wait_for_controller()

    def stateful_set(self):
        return self.cluster.call("GET", self.set_path)

    def wait_for_controller(self, **status):
        def has_acted():
            live = self.stateful_set()
            return {"observedGeneration": live["metadata"]["generation"], **status}.items() <= live["status"].items()

        wait_for(has_acted, lambda: f"{status} in {self.stateful_set()['status']}", period_s=0.05)

    def numbered(self, kind):
        objects = self.cluster.named(f"{self.core}/{kind}").items()
        return {int(number): item for name, item in objects if (number := name.rpartition("-")[2]).isdigit()}

    def pods(self):
        return self.numbered("pods")

    def services(self):
        return {number: service["spec"] for number, service in self.numbered("services").items()}

    def files(self):
        return self.cluster.call("GET", f"{self.core}/configmaps/{NAME}")["data"]

    def identities(self):
        """Of the pods that are not draining."""
        return {number: pod["metadata"]["uid"] for number, pod in self.pods().items() if not is_draining(pod)}

    def draining(self):
        return sorted(number for number, pod in self.pods().items() if is_draining(pod))

    def everything(self):
        """What an upgrade could change, with Helm's own records."""
        versions = {(kind, name): item["metadata"]["resourceVersion"] for kind in ("services", "configmaps", "secrets")
                    for name, item in self.cluster.named(f"{self.core}/{kind}").items()}
        return versions, self.stateful_set()["spec"], self.identities()

    def leads_to_pod(self, number):
        """Whether kube-proxy would send what comes to the pod's Service on to the pod."""
        path = f"/apis/discovery.k8s.io/v1/namespaces/{self.namespace}/endpointslices"
        slices = self.cluster.named(f"{path}?labelSelector=kubernetes.io/service-name={NAME}-{number}").values()
        pods = [end["targetRef"]["name"] for each in slices for end in each["endpoints"] or []
                if end["conditions"]["ready"]]
        return number in self.services() and pods == [f"{NAME}-{number}"]

    # The kubelet's part

    def start_pod(self, number, is_ready=True):
        path = f"{self.core}/pods/{NAME}-{number}"
        pod = wait_for(lambda: self.pods().get(number), f"pod {number}", period_s=0.05)
        if "nodeName" not in pod["spec"]:
            self.cluster.call("POST", f"{path}/binding", {"metadata": pod["metadata"], "target": {"name": "node"}})
        ip, ready = f"198.51.100.{number + 1}", {"type": "Ready", "status": str(is_ready)}
        ready["lastTransitionTime"] = "2020-01-01T00:00:00Z"
        status = {"phase": "Running", "podIP": ip, "podIPs": [{"ip": ip}], "conditions": [ready]}
        self.cluster.call("PATCH", f"{path}/status", {"status": status})

    def start_pods(self, numbers):
        for number in numbers:
            self.start_pod(number)
        self.wait_for_controller(readyReplicas=max(numbers) + 1)

    def end_pod(self, number):
        self.cluster.call("DELETE", f"{self.core}/pods/{NAME}-{number}?gracePeriodSeconds=0")
