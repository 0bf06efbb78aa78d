"""What values become."""

import tomllib
import unittest

from chart import CHART, EXAMPLE, helm, lined, pod_specs, render, simulated

OPERATOR = [f"--api-versions=monitoring.coreos.com/v1/{kind}" for kind in ("ServiceMonitor", "PrometheusRule")]


def config_of(objects, name):
    return tomllib.loads(objects["ConfigMap"][f"depthwall-{name}"]["data"]["depthwall.toml"])


def variables_of(container):
    return {entry["name"]: entry.get("value") for entry in container["env"]}


class ValuesTest(unittest.TestCase):
    def test_helm_lints_the_defaults_and_the_example(self):
        for flags in ([], ["--values", EXAMPLE]):
            self.assertIn("0 chart(s) failed", helm("lint", "--strict", CHART, *flags))

    def test_config_keeps_text_numbers_and_lists_as_given(self):
        config = {"line-a": ":1", "max-orders": 4_000_000_000, "reorder-ms": 0.5, "dpdk-gpu-memory": False,
                  "record": '/a "b" \\ <c> {{ d }}\né', "dpdk-port": ["a", "b"]}
        objects = render({"venues": [lined("A", config=config), simulated("B", simulator={"messages": 20_000_000})]})
        found = config_of(objects, "node-a")
        self.assertEqual({key: repr(found[key]) for key in config}, {key: repr(config[key]) for key in config})
        self.assertIn("--messages=20000000", pod_specs(objects)["depthwall-node-b"]["containers"][1]["args"])

    def test_the_later_setting_wins_even_if_it_is_empty(self):
        objects = render({
            "defaults": {"all": {"gpu": "nvidia.com/gpu"}, "node": {"config": {"depth": 8, "core": 3}}},
            "venues": [lined("A", host="one", hostNetwork=True, args=["--vlan=2"], standbys=[
                {"gpu": "", "hostNetwork": False, "args": [], "imageTag": "2", "config": {"depth": 4, "core": None}}])],
            "networkPolicy": {"enabled": False}})
        first, standby = config_of(objects, "node-a"), config_of(objects, "standby1-a")
        self.assertEqual((first["backend"], first["depth"], first["core"]), ("gpu", 8, 3))
        self.assertEqual((standby["backend"], standby["depth"], standby.get("core")), ("cpu", 4, None))
        self.assertEqual((standby["venue"], standby["line-a"]), (first["venue"], first["line-a"]))
        spec = pod_specs(objects)["depthwall-standby1-a"]
        self.assertFalse({"hostNetwork", "nodeSelector"} & spec.keys())
        self.assertNotIn("--vlan=2", spec["containers"][0]["args"])
        self.assertEqual(spec["containers"][0]["image"], "depthwall:2")
        self.assertNotIn("NetworkPolicy", objects)

    def test_a_venues_nodes_are_kept_apart_and_not_drained_together(self):
        own = {"topologyKey": "zone"}
        rule = "requiredDuringSchedulingIgnoredDuringExecution"
        affinity = {"podAntiAffinity": {rule: [own]}}
        objects = render({"venues": [lined("A", standbys=[{}], affinity=affinity), lined("B")]})

        def selected(selector):
            return {name for name, found in objects["Deployment"].items()
                    if selector["matchLabels"].items() <= found["spec"]["template"]["metadata"]["labels"].items()}

        pair = {"depthwall-node-a", "depthwall-standby1-a"}
        for name in pair:
            given, added = pod_specs(objects)[name]["affinity"]["podAntiAffinity"][rule]
            self.assertEqual((given, added["topologyKey"]), (own, "kubernetes.io/hostname"))
            self.assertEqual(selected(added["labelSelector"]), pair)
        [budget] = objects["PodDisruptionBudget"].values()
        self.assertEqual(selected(budget["spec"]["selector"]), pair)

    def test_from_chooses_sources(self):
        objects = render({
            "venues": [lined("A", standbys=[{}]), lined("B")],
            "aggregators": [{"name": "top", "from": {"venues": ["A"], "addresses": ["far:7000"]}},
                            {"name": "next", "from": {"aggregators": ["top"]}}]})
        self.assertEqual(config_of(objects, "aggregator-top")["from"],
                         ["depthwall-node-a:7001", "depthwall-standby1-a:7001", "far:7000"])
        self.assertEqual(config_of(objects, "aggregator-next")["from"], ["depthwall-aggregator-top:7000"])
        alone = render({"venues": [lined("A")], "aggregators": []})
        self.assertEqual(config_of(alone, "wall-preview")["from"], ["depthwall-node-a:7001"])

    def test_only_a_setting_that_is_read_once_restarts_its_pod(self):
        def templates(text="1", more_venues=(), **config):
            wall = {"name": "w", "config": {"symbol-map": "map", "watchlist": "desk"},
                    "files": {"map": text, "desk": text}}
            venue = lined("A", config={"line-a": ":1", **config})
            found = render({"venues": [venue, *more_venues], "walls": [wall]})["Deployment"]
            return [found[f"depthwall-{name}"]["spec"]["template"] for name in ("node-a", "aggregator-main", "wall-w")]

        self.assertEqual(templates(), templates("2", [lined("B")], hours="always", holiday=["2025-01-09"]))
        self.assertNotEqual(templates()[0], templates(depth=4)[0])

    def test_each_node_with_an_archive_records_to_a_claim_that_outlasts_it(self):
        objects = render({"venues": [lined("A", archive={"size": "50Gi", "storageClass": "fast"}, standbys=[{}]),
                                     lined("B", archive={"existingClaim": "ours"}), lined("C")]})
        made = objects["PersistentVolumeClaim"]
        self.assertEqual(set(made), {"depthwall-node-a-archive", "depthwall-standby1-a-archive"})
        for claim in made.values():
            self.assertEqual(claim["metadata"]["annotations"], {"helm.sh/resource-policy": "keep"})
            self.assertEqual((claim["spec"]["storageClassName"], claim["spec"]["resources"]["requests"]["storage"]),
                             ("fast", "50Gi"))
        for name, claim in {"standby1-a": "depthwall-standby1-a-archive", "node-b": "ours"}.items():
            spec = pod_specs(objects)[f"depthwall-{name}"]
            self.assertIn({"name": "archive", "persistentVolumeClaim": {"claimName": claim}}, spec["volumes"])
            self.assertIn({"name": "archive", "mountPath": config_of(objects, name)["record"], "readOnly": False},
                          spec["containers"][0]["volumeMounts"])
        self.assertNotIn("record", config_of(objects, "node-c"))

    def test_the_gpu_rack_asks_for_its_hardware_and_stays_unprivileged(self):
        objects = render(None, "--values", EXAMPLE)
        specs = pod_specs(objects)
        [xnas], [iexg], [wall] = (specs[f"depthwall-{name}"]["containers"]
                                  for name in ("node-xnas", "standby1-iexg", "wall-floor-2x1"))
        self.assertEqual(xnas["resources"]["limits"], {"cpu": 4, "memory": "8Gi", "nvidia.com/gpu": 1, "rdma/hca": 1})
        self.assertEqual(specs["depthwall-node-xnas"]["dnsPolicy"], "ClusterFirstWithHostNet")
        self.assertEqual({port["hostPort"] for port in xnas["ports"]}, {7001, 7101, 9101})
        self.assertLessEqual({"hugepages-1Gi": "2Gi", "intel.com/iex_vfio": 1}.items(),
                             iexg["resources"]["limits"].items())
        self.assertIn("/dev/hugepages", [mount["mountPath"] for mount in iexg["volumeMounts"]])
        annotations = objects["Deployment"]["depthwall-standby1-iexg"]["spec"]["template"]["metadata"]["annotations"]
        self.assertEqual(annotations["k8s.v1.cni.cncf.io/networks"], "iex-lines")
        self.assertEqual(specs["depthwall-wall-floor-2x1"]["nodeSelector"], {"kubernetes.io/hostname": "display-2"})
        self.assertEqual(variables_of(wall)["NVIDIA_DRIVER_CAPABILITIES"], "compute,utility,graphics,display")
        for name, spec in specs.items():
            self.assertTrue(spec["securityContext"]["runAsNonRoot"])
            self.assertEqual(spec["containers"][0]["securityContext"], {
                "allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True, "capabilities": {"drop": ["ALL"]}})
            self.assertEqual(spec["containers"][0]["livenessProbe"]["httpGet"]["path"], "/healthz")
            self.assertEqual(objects["Deployment"][name]["spec"]["strategy"], {"type": "Recreate"})

    def test_ipc_lock_makes_only_the_node_root(self):
        specs = pod_specs(render({"venues": [simulated("A", memlock="ipc-lock")]}))
        node, simulator = (container["securityContext"] for container in specs["depthwall-node-a"]["containers"])
        self.assertEqual((node["runAsUser"], node["runAsNonRoot"]), (0, False))
        self.assertEqual(node["capabilities"], {"drop": ["ALL"], "add": ["IPC_LOCK"]})
        self.assertNotIn("runAsUser", simulator)

    def test_the_network_policy_opens_each_port_only_to_its_list(self):
        def rules(**lists):
            spec = render({"networkPolicy": lists})["NetworkPolicy"]["depthwall"]["spec"]
            self.assertEqual(spec["ingress"][0]["from"][0], {"podSelector": spec["podSelector"]})
            return [([port.get("port") for port in rule["ports"]], rule["from"][-1]) for rule in spec["ingress"]]

        links, clients, scrapers = ({"ipBlock": {"cidr": f"10.{number}.0.0/16"}} for number in range(3))
        self.assertEqual(rules(linkPeers=[links], clients=[clients], scrapers=[scrapers]),
                         [([None], links), ([7001, 7000, 7010], clients), ([9101, 9110, 9120], scrapers)])
        self.assertEqual(len(rules(scrapers=[])), 1)  # A rule with no peers would admit everyone.

    def test_alerts_can_be_changed_or_left_out(self):
        changes = {"DepthwallLineDown": {"disabled": True},
                   "DepthwallClockOffset": {"for": "1h", "labels": {"team": "ops"}}}
        made = render({"monitoring": {"alerts": changes, "runbookUrl": "https://example.com/runbook"}}, *OPERATOR)
        [group] = made["PrometheusRule"]["depthwall"]["spec"]["groups"]
        rules = {rule["alert"]: rule for rule in group["rules"]}
        self.assertNotIn("DepthwallLineDown", rules)
        clock = rules["DepthwallClockOffset"]
        self.assertEqual((clock["for"], clock["labels"]), ("1h", {"severity": "warning", "team": "ops"}))
        self.assertEqual(clock["annotations"]["runbook_url"], "https://example.com/runbook#depthwallclockoffset")

    def test_monitoring_can_be_forced_on_or_off(self):
        kinds = {"ServiceMonitor", "PrometheusRule"}
        forced = render({"monitoring": {"serviceMonitor": True, "prometheusRule": True, "labels": {"release": "p"}}})
        self.assertEqual({forced[kind]["depthwall"]["metadata"]["labels"]["release"] for kind in kinds}, {"p"})
        off = render({"monitoring": {"serviceMonitor": False, "prometheusRule": False, "dashboards": False}}, *OPERATOR)
        self.assertFalse(kinds & off.keys())
        self.assertEqual(off["ConfigMap"].keys(), off["Deployment"].keys())
