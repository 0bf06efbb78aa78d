"""The Compose file, as Compose itself reads it. No container is started."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from processes import DEPTHWALL, ROOT, Child, free_port, get, wait_for


def services_of(*files):
    flags = [word for file in files for word in ("--file", ROOT / "deploy" / file)]
    return json.loads(subprocess.check_output(["docker-compose", *flags, "config", "--format", "json"]))["services"]


class Compose(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.services = services_of("compose.yaml")

    def mounted(self, service, path):
        """The checkout's file that a container sees at this path."""
        for volume in self.services[service]["volumes"]:
            if Path(path).is_relative_to(volume["target"]):
                return Path(volume["source"]) / Path(path).relative_to(volume["target"])
        self.fail(f"{service} has nothing mounted at {path}")

    def prometheus_config(self):
        flag = next(word for word in self.services["prometheus"]["command"] if word.startswith("--config.file="))
        return self.mounted("prometheus", flag.split("=")[1]).read_text()

    def test_ports_are_published_on_loopback_only(self):
        hosts = {port.get("host_ip") for service in self.services.values() for port in service.get("ports", [])}
        self.assertEqual(hosts, {"127.0.0.1"})

    def test_the_files_that_it_names_exist(self):
        build = self.services["demo"]["build"]
        home = self.services["grafana"]["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]
        files = [Path(build["context"]) / build["dockerfile"], self.mounted("grafana", home)]
        volumes = [volume for service in self.services.values() for volume in service.get("volumes", [])]
        files += [Path(volume["source"]) for volume in volumes if volume["type"] == "bind"]
        self.assertEqual([file for file in files if not file.exists()], [])

    def test_the_image_has_the_version_of_the_program(self):
        version = subprocess.check_output([DEPTHWALL, "--version"], text=True).split()[1]
        self.assertEqual(self.services["demo"]["image"], f"depthwall:{version}")

    def test_the_gpu_file_reserves_one(self):
        demo = services_of("compose.yaml", "compose.gpu.yaml")["demo"]
        self.assertEqual(demo["deploy"]["resources"]["reservations"]["devices"][0]["driver"], "nvidia")

    def test_the_node_records_its_exchange_on_a_volume_that_it_may_write(self):
        node = self.services["node"]
        [volume] = node["volumes"]
        self.assertEqual((volume["type"], volume.get("read_only")), ("volume", None))
        self.assertIn(f"-o 10001 -g 10001 {volume['target']}\n", (ROOT / "deploy/Dockerfile").read_text())
        metrics = node["command"][node["command"].index("--metrics") + 1]
        self.assertIn(metrics.replace("0.0.0.0", node["network_mode"].split(":")[1]), self.prometheus_config())
        folder = self.enterContext(tempfile.TemporaryDirectory())
        local = {volume["target"]: folder}

        def start(service):
            words = [local.setdefault(word, f"127.0.0.1:{free_port()}" if ":" in word else word)
                     for word in service["command"]]
            return self.enterContext(Child(DEPTHWALL, *words, env=os.environ | service.get("environment", {})))

        children = [start(self.services["exchange"]), start(node)]
        wait_for("a live node", lambda: get(f"http://{local[metrics]}/readyz") is not None, *children)
        wait_for("an archive", lambda: any(file.stat().st_size for file in Path(folder).glob("SIM-*")), *children)

    def test_the_demo_command_serves_what_prometheus_scrapes(self):
        command = list(self.services["demo"]["command"])
        metrics = command.index("--metrics") + 1
        self.assertIn(command[metrics].replace("0.0.0.0", "demo"), self.prometheus_config())
        command[metrics] = f"127.0.0.1:{free_port()}"
        paths = set(re.findall(r"/metrics[\w/-]*", self.prometheus_config()))
        self.assertGreater(len(paths), 1)
        with tempfile.TemporaryDirectory() as folder, Child(DEPTHWALL, *command, cwd=folder) as demo:
            for path in paths:
                wait_for(path, lambda: "depthwall_build_info" in (get(f"http://{command[metrics]}{path}") or ""), demo)
