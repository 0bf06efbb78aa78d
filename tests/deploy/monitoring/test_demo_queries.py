"""Every query of the dashboards gets an answer from a real Prometheus that scrapes a running demo."""

import re
import subprocess
import tempfile
import unittest

from dashboards import DASHBOARDS, View, expressions, panels
from processes import DEPTHWALL
from prometheus import RULES, Prometheus, job, shipped_config
from services import SMALL_NODE, SMALL_WALL, Services, address, udp_address

# The demo has no sockets, NIC, recording or second panel. These series must come from a process that has.
BEYOND_DEMO = {
    "depthwall_socket_overflows_total": "sockets",
    "depthwall_packets_unrecorded_total": "sockets",
    "depthwall_archive_": "sockets",
    "depthwall_nic_drops_total": "dpdk",
    "depthwall_panel_": "panel",
}
DEMO = {"job": "depthwall-demo", "node": "node-a"}


def start_beyond_demo(services, folder):
    services.serve("sockets", "node", "--venue", "UDP", *SMALL_NODE, "--listen", node := address(),
                   "--line-a", udp_address(), "--record", f"{folder}/recording.pcap")
    subprocess.run([DEPTHWALL, "sim", "--messages", "1000", "--output", f"{folder}/day.pcap"],
                   check=True, capture_output=True)
    services.serve("dpdk", "node", "--venue", "NIC", *SMALL_NODE, "--listen", address(),
                   "--line-a", "233.252.0.1:26477", "--dpdk-eal", "--no-huge --no-pci -m 256",
                   "--dpdk-port", f"net_pcap0,rx_pcap={folder}/day.pcap,tx_pcap=/dev/null")
    services.serve("panel", "wall", *SMALL_WALL, "--from", node, "--listen", address(), "--peer", address())


class DemoQueries(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.services = services = cls.enterClassContext(Services())
        services.serve("demo", "demo", *SMALL_WALL, "--symbols", 40, "--screenshot", f"{folder}/demo.png")
        config = shipped_config(services.metrics.pop("demo"))
        start_beyond_demo(services, folder)
        config["scrape_configs"].append(job("depthwall-beyond-demo", services.metrics))
        cls.prometheus = prometheus = cls.enterClassContext(Prometheus(config))
        targets = sum(len(scrape["static_configs"]) for scrape in config["scrape_configs"])
        services.wait_for("three scrapes of each target",
                          lambda: len(prometheus.query("sum_over_time(up[1m]) >= 3")) == targets)

    def faults(self, name):
        dashboard = DASHBOARDS[name]
        demo = View(self.prometheus, dashboard, **DEMO)
        found = [f"${variable} has no values" for variable, options in demo.options.items() if not options]
        for panel in panels(dashboard):
            for target in panel["targets"]:
                other = [instance for series, instance in BEYOND_DEMO.items() if series in target["expr"]]
                answer = (View(self.prometheus, dashboard, node=other[0]) if other else demo).ask(target)
                if not answer:
                    found.append(f"{panel['title']}: no answer to {target['expr']}")
                legend = re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))
                names = [tuple(labels.get(label) for label in legend) for labels, _ in answer]
                if any(None in each for each in names) or ("format" not in target and len(set(names)) < len(names)):
                    found.append(f"{panel['title']}: the legend does not tell the series apart: {names}")
        return found

    def test_every_panel_and_variable_has_an_answer(self):
        for name in DASHBOARDS:
            with self.subTest(dashboard=name):
                try:
                    self.services.wait_for("answers", lambda: not self.faults(name))
                except AssertionError:
                    self.assertEqual(self.faults(name), [])
                    raise

    def unknown(self, expression):
        """The names, labels and fixed label values in an expression that nothing exports."""
        selectors = []
        for name, matchers in re.findall(r"\b(depthwall_\w+)(?:{(.*?)})?", expression):
            selectors.append(name)
            for label, values in re.findall(r'(\w+)(?:=~|!=|=)"(.*?)"', matchers):
                selectors += [f'{name}{{{label}!=""}}'] if "$" in values else [
                    f'{name}{{{label}="{value}"}}' for value in values.split("|")]
        return [selector for selector in selectors if not self.prometheus.label_values("job", selector)]

    def test_every_name_and_label_is_exported(self):
        used = [rule["expr"] for rule in RULES.values()] + [
            expression for dashboard in DASHBOARDS.values() for expression in expressions(dashboard)]
        self.assertEqual([selector for expression in used for selector in self.unknown(expression)], [])

    def test_a_misspelling_inside_an_or_is_noticed(self):
        self.assertEqual(self.unknown('depthwall_venue_state{state=~"live|stail"} or depthwall_frame_total'),
                         ['depthwall_venue_state{state="stail"}', "depthwall_frame_total"])

    def test_variables_offer_each_process_on_its_own_dashboard(self):
        def options(name):
            return View(self.prometheus, DASHBOARDS[name], **DEMO).options

        self.assertEqual(options("fleet")["venue"], ["SIM-A", "SIM-B", "SIM-C", "SIM-D", "SIM-E"])
        self.assertEqual(options("node")["node"],
                         ["dpdk", "node-a", "node-b", "node-c", "node-d", "node-e", "sockets"])
        self.assertEqual(options("aggregators-walls")["process"], ["aggregator", "wall"])

    def test_every_rule_evaluates_and_none_fires_at_once(self):
        def rules():
            return [rule for group in self.prometheus.api("rules")["groups"] for rule in group["rules"]]

        self.services.wait_for("each rule's evaluation", lambda: all(rule["health"] != "unknown" for rule in rules()))
        self.assertEqual({rule["name"]: rule["health"] for rule in rules()}, dict.fromkeys(RULES, "ok"))
        self.assertEqual(self.prometheus.query('ALERTS{job="depthwall-demo", alertstate="firing"}'), [])
