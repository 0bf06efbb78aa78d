"""Wrong values are refused before anything is installed, by a message that names them."""

import json
import re
import unittest

from chart import CHART, Refused, lined, render, run, simulated
from processes import DEPTHWALL

SET_BY_THE_CHART = set("config listen ucx-port metrics key insecure venue feed from peer place kiosk headless".split())
SIMULATOR_LINES = {"feed", "output", "line-a", "line-b", "interface", "interface-b", "rerequest", "rerequest-tcp",
                   "snapshot", "credentials", "repair-line", "refresh-line"}
ON_A_HOST = {"hostNetwork": True, "host": "one"}

MISTAKES = [
    ("'venus' not allowed", {"venus": []}),
    ("'hostNetwrk' not allowed", {"venues": [lined("A", standbys=[{"hostNetwrk": True}])]}),
    ("propertyName 'line_c'", {"venues": [lined("A", config={"line_c": ":1"})]}),
    ("propertyName 'fps'", {"defaults": {"all": {"config": {"fps": 30}}}}),
    ("propertyName 'listen'", {"walls": [{"name": "w", "config": {"listen": ":1"}}]}),
    ("propertyName 'display'", {"venues": [lined("A", display={"number": 0})]}),
    ("propertyName 'rat'", {"venues": [simulated("A", simulator={"rat": 1})]}),
    ("propertyName 'depthwall.toml'", {"walls": [{"name": "w", "files": {"depthwall.toml": ""}}]}),
    ("/venues/0/name", {"venues": [lined("A B")]}),
    ("/venues/0/feed.*'itch'", {"venues": [lined("A", feed="ouch")]}),
    ("missing property 'feed'", {"venues": [{"name": "A"}]}),
    ("config/depth.*128", {"defaults": {"node": {"config": {"depth": 500}}}}),
    ("config/line-a", {"venues": [lined("A", config={"line-a": "233.252.0.1"})]}),
    ("'total' required", {"venues": [lined("A", hugepages={"size": "1Gi"})]}),
    ("/defaults/all/gpu", {"defaults": {"all": {"gpu": True}}}),
    ("node A needs config.line-a", {"venues": [lined("A", config={})]}),
    ("node A has a simulator, which brings", {"venues": [lined("A", simulator={})]}),
    ("set hostNetwork: false", {"venues": [simulated("A", hostNetwork=True)]}),
    ("simulator.skip to be less", {"venues": [simulated("A", simulator={"messages": 1000})]}),
    ("has sriov", {"venues": [lined("A", hostNetwork=True, sriov=[{"network": "n", "resource": "a/b"}])]}),
    ("needs config.snapshot", {"venues": [lined("A", credentialsSecret="login")]}),
    ("archive/size", {"venues": [lined("A", archive={"size": "large"})]}),
    ("propertyName 'archive'", {"aggregators": [{"name": "a", "archive": {"size": "1Gi"}}]}),
    ("node A needs archive.size", {"venues": [lined("A", archive={"storageClass": "fast"})]}),
    ("an archive, which needs lines", {"venues": [lined("A", archive={"size": "1Gi"}, config={"file": "/day"})]}),
    ("its own archive.existingClaim", {"venues": [lined("A", archive={"existingClaim": "one"}, standbys=[{}])]}),
    ("node A has an address", {"venues": [lined("A", address="10.0.0.1")]}),
    ("both want the name depthwall-node-a", {"venues": [lined("A"), lined("A")]}),
    ("a standby belongs on another host", {"venues": [lined("A", host="one", standbys=[{"host": "one"}])]}),
    ("both want port 7001 of one.*portOffset", {"venues": [lined("A", **ON_A_HOST), lined("B", **ON_A_HOST)]}),
    ("networkPolicy.linkPeers", {"venues": [lined("A", **ON_A_HOST)]}),
    ("aggregator main has nothing to follow", {"venues": []}),
    ("over 16 venues", {"venues": [lined(f"V{number}") for number in range(17)]}),
    ('from.venues names "NOPE"', {"walls": [{"name": "w", "from": {"venues": ["NOPE"]}}]}),
    ('from.aggregators names "a"', {"aggregators": [{"name": "a", "from": {"aggregators": ["a"]}}]}),
    ("wall w has a display, so it needs the host", {"walls": [{"name": "w", "display": {"number": 0}}]}),
    ("/monitoring/interval", {"monitoring": {"interval": "30s"}}),
    ('names "DepthwallNope", which is no alert', {"monitoring": {"alerts": {"DepthwallNope": {"for": "1m"}}}}),
    ("wall w needs config.screenshot to be a whole", {"walls": [{"name": "w", "config": {"screenshot": "w.png"}}]}),
    ("needs config.size and config.panels", {"walls": [{"name": "w", "panels": [{"place": "1,1"}]}]}),
]


def flags_of(command):
    return set(re.findall(r"^  --([a-z0-9-]+)", run(DEPTHWALL, command, "--help"), re.MULTILINE))


class MistakesTest(unittest.TestCase):
    def test_each_is_named(self):
        for message, values in MISTAKES:
            with self.subTest(message), self.assertRaisesRegex(Refused, message):
                render(values)

    def test_the_schema_lists_the_flags_that_the_binary_has(self):
        schema = json.loads((CHART / "values.schema.json").read_text())["definitions"]
        flags = {role: flags_of(role) - SET_BY_THE_CHART for role in ("node", "aggregator", "wall")}
        flags["everyRole"] = set.intersection(*flags.values())
        for role, expected in flags.items():
            with self.subTest(role):
                self.assertEqual(set(schema[role]["properties"]["config"]["propertyNames"]["enum"]), expected)
        self.assertEqual(set(schema["settings"]["properties"]["simulator"]["propertyNames"]["enum"]),
                         flags_of("sim") - SIMULATOR_LINES)
