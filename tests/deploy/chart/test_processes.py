"""The rendered commands and configs, run unchanged as local processes."""

import json
import re
import secrets
import shlex
import tempfile
import unittest
from pathlib import Path

from api_server import ApiServer
from chart import CHART, EXAMPLE, Refused, parse, render, run, simulated
from local_cluster import SANDBOX, LocalCluster
from processes import DEPTHWALL, Child, wait_for

AUTHORITY = "/var/lib/depthwall/Xauthority"


class ProcessesTest(unittest.TestCase):
    def setUp(self):
        self.cluster = self.enterContext(LocalCluster())

    def wait_for_probes(self):
        for pod in self.cluster.pods.values():
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                self.cluster.wait_for(f"{pod.name}'s {probe}", lambda: pod.passes(probe))

    def wait_until_live(self, wall, venue):
        def is_live():
            return wall.metric("venue_state", venue=venue, state="live") == 1

        self.cluster.wait_for(f"{venue} on {wall.name}", is_live)
        for counter, labels in (("messages_total", {"venue": venue}), ("frames_total", {})):
            before = wall.metric(counter, **labels)
            self.cluster.wait_for(f"more {counter}", lambda: wall.metric(counter, **labels) > before and is_live())

    def run_as_noted(self, notes, command):
        noted = rf"exec deploy/(\S+) -c \S+ -- (sh -c \\\s+'depthwall {command} [^']*')"
        name, words = re.search(noted, notes).groups()
        pod = self.cluster.pods[name]
        return run(*pod.command(pod.main, shlex.split(words.replace("\\\n", ""))), text=False)

    def start_screen(self, host):
        """An X server that demands a cookie, written for any host name as docs/kubernetes.md says."""
        authority = self.cluster.host_path(host, AUTHORITY)
        authority.touch()
        run("xauth", "-f", authority, "add", ":0", ".", secrets.token_hex(16))
        for_any_host = "ffff" + run("xauth", "-f", authority, "nlist", ":0")[4:]
        authority.write_bytes(b"")
        run("xauth", "-f", authority, "nmerge", "-", input=for_any_host)
        socket = self.cluster.host_path(host, "/tmp/.X11-unix/X0")
        server = self.enterContext(Child(
            *SANDBOX, "--unshare-net", "--uid", "0", "--bind", socket.parents[1], "/tmp", "--ro-bind", authority,
            "/cookie", "Xvfb", ":0", "-displayfd", "1", "-auth", "/cookie", "-noreset", "-screen", "0", "640x360x24"))
        wait_for("an X server", lambda: re.search("^0$", server.log(), re.MULTILINE), server)

    def test_the_defaults_reach_a_live_wall_and_recover_from_new_pods(self):
        with ApiServer() as server:
            server.start()
            release = json.loads(server.helm("install", "depthwall", CHART, "--output", "json"))
        self.cluster.prepare(parse(release["manifest"]))
        self.cluster.start()
        self.wait_for_probes()
        wall = self.cluster.pods["depthwall-wall-preview"]
        for venue in ("SIM-A", "SIM-B", "SIM-C"):
            self.wait_until_live(wall, venue)
        self.assertIn(b"SIM-C", self.run_as_noted(release["info"]["notes"], "status"))
        self.assertTrue(self.run_as_noted(release["info"]["notes"], "ctl").startswith(b"\x89PNG"))

        for name in ("depthwall-node-sim-a", "depthwall-aggregator-main"):
            pod = self.cluster.place(name)
            self.cluster.wait_for("a stale venue", lambda: wall.metric("venue_state", venue="SIM-A", state="stale"))
            pod.start()
            self.wait_until_live(wall, "SIM-A")

        for name in ("depthwall-node-sim-b", "depthwall-node-sim-c"):
            pod = self.cluster.pods[name]
            pod.restart_main()
            self.cluster.wait_for(f"{name} to catch up with its simulator", lambda: pod.passes("readinessProbe"))

    def test_simulated_venues_of_the_other_feeds_are_joined_in_mid_session(self):
        small = {"messages": 200_000, "skip": 60_000}
        venues = [simulated(feed.upper(), feed=feed, simulator=small, archive={"size": "1Gi"})
                  for feed in ("pitch", "pillar", "iex-deep-plus")]
        self.cluster.prepare(render({"venues": venues, "aggregators": [], "walls": []}))
        self.cluster.start()
        self.wait_for_probes()
        for pod in self.cluster.pods.values():
            self.cluster.wait_for(f"every channel of {pod.name}", lambda: pod.metric("venue_state", state="live") == 1)
            self.cluster.wait_for(f"the archive of {pod.name}", lambda: pod.metric("archive_bytes") > 0)

    def test_a_rack_with_standbys_host_networks_and_screens(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        desk = run(DEPTHWALL, "keygen", "--output", folder / "desk").strip()
        rack = run(DEPTHWALL, "keygen", "--output", folder / "rack").strip()
        self.cluster.prepare(render(None, "--values", Path(__file__).with_name("rack-on-cpus.yaml")), {
            "rack-key": {"rack.key": (folder / "rack.key").read_text()},
            "rack-allow": {"allow": f"read {desk} desk\n"},
            "glimpse": {"credentials": "user = desk1\npassword = secret\n"}})
        self.cluster.add_host("merge", "10.20.0.21")
        self.cluster.add_host("desk")
        self.start_screen("display-1")
        self.start_screen("display-2")
        self.cluster.start()
        self.wait_for_probes()

        pods = self.cluster.pods
        panels = [pods["depthwall-wall-floor-1x1"], pods["depthwall-wall-floor-2x1"]]
        for pod in [pods["depthwall-aggregator-a"], pods["depthwall-aggregator-b"], *panels]:
            self.cluster.wait_for(f"a standby on {pod.name}", lambda: pod.metric("venue_standbys") == 1)
        self.cluster.wait_for("one panel to follow", lambda: sum(pod.metric("panel_followers") for pod in panels) == 1)
        self.assertNotIn("headless", panels[0].children[0].log())

        status = [*self.cluster.network.on("desk"), DEPTHWALL, "status", "--from", "10.20.0.21:7001"]
        self.assertIn("SIM", run(*status, "--key", folder / "desk.key", "--server-key", rack))

        pods["depthwall-node-sim"].stop()
        pods["depthwall-aggregator-a"].stop()
        for pod in (pods["depthwall-aggregator-b"], *panels):
            self.cluster.wait_for(f"{pod.name} to be down to one", lambda: pod.metric("venue_standbys") == 0)
        for panel in panels:
            self.wait_until_live(panel, "SIM")

    def test_the_gpu_racks_commands_get_as_far_as_their_hardware(self):
        self.cluster.prepare(render(None, "--values", EXAMPLE), {
            "rack-key": {"rack.key": f"secret {secrets.token_hex(32)}\n"},
            "rack-allow": {"allow": f"read {secrets.token_hex(32)} desk\n"},
            "xnas-glimpse": {"credentials": "user = desk1\npassword = secret\n"},
        }, {"PCIDEVICE_INTEL_COM_IEX_VFIO": "0000:17:01.0"})
        for host in ("display-1", "display-2"):
            self.cluster.host_path(host, AUTHORITY).touch()
            self.cluster.host_path(host, "/tmp/.X11-unix/X0").touch()
        self.cluster.add_host("merge-1", "10.20.0.21")
        self.cluster.add_host("merge-2", "10.20.0.22")
        for name in self.cluster.objects["Deployment"]:
            pod = self.cluster.place(name)
            with self.subTest(name):
                if "nvidia.com/gpu" in pod.main["resources"]["limits"]:
                    # The sandbox has no GPU on any machine. A wrong setting would exit 2, before one is looked for.
                    with self.assertRaisesRegex(Refused, "^exit 1: .*cannot use a GPU"):
                        run(*pod.command(pod.main), timeout=120)
                else:
                    pod.start()
                    self.cluster.wait_for("its loop", lambda: pod.passes("livenessProbe"))
                    self.assertFalse(pod.passes("readinessProbe"))
