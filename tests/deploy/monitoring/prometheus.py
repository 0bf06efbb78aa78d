"""A real Prometheus, on the config and rules that we ship."""

import json
import math
import shutil
import tempfile
import time
import urllib.parse
from pathlib import Path

import yaml
from processes import ROOT, Child, free_port, get, wait_for

FOLDER = ROOT / "deploy/prometheus"
RULES = {rule["alert"]: rule
         for group in yaml.safe_load((FOLDER / "alerts.yaml").read_text())["groups"] for rule in group["rules"]}


def shipped_config(demo_address):
    config = yaml.safe_load((FOLDER / "prometheus.yaml").read_text().replace("demo:9120", demo_address))
    del config["scrape_configs"][1:]  # Only the demo runs here.
    config["global"].update(scrape_interval="1s", evaluation_interval="1s")
    return config


def job(name, addresses):
    """A scrape config for {instance: address}, with the labels that a ServiceMonitor adds."""
    labels = {"namespace": "trading", "service": name, "container": "depthwall", "endpoint": "metrics"}
    return {"job_name": name, "static_configs": [
        {"targets": [address], "labels": {"instance": instance, "pod": instance, **labels}}
        for instance, address in addresses.items()]}


class Prometheus(Child):
    def __init__(self, config):
        self._folder = tempfile.TemporaryDirectory()
        folder = Path(self._folder.name)
        (folder / "prometheus.yaml").write_text(yaml.safe_dump(config))
        shutil.copy(FOLDER / "alerts.yaml", folder)
        self._address = f"127.0.0.1:{free_port()}"
        super().__init__("prometheus", f"--config.file={folder}/prometheus.yaml", f"--storage.tsdb.path={folder}/data",
                         f"--web.listen-address={self._address}")

    def __enter__(self):
        try:
            wait_for("Prometheus", lambda: get(f"http://{self._address}/-/ready"), self)
        except AssertionError:
            self.stop()
            raise
        return self

    def stop(self):
        super().stop()
        self._folder.cleanup()

    def api(self, path, **parameters):
        body = get(f"http://{self._address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}")
        if body is None:
            raise AssertionError(f"Prometheus refused {path} {parameters}")
        return json.loads(body)["data"]

    def label_values(self, label, selector):
        return self.api(f"label/{label}/values", **{"match[]": selector})

    def query(self, expression):
        """The labels and value of each series. NaN, which Grafana would not draw, is left out."""
        result = self.api("query", query=expression)["result"]
        return _numbers((series["metric"], [series["value"]]) for series in result)

    def query_range(self, expression):
        """As query(), with each series' latest number in the last two minutes."""
        now = time.time()
        result = self.api("query_range", query=expression, start=now - 120, end=now, step=2)["result"]
        return _numbers((series["metric"], series["values"]) for series in result)

    def by_instance(self, expression):
        return {labels["instance"]: value for labels, value in self.query(expression)}


def _numbers(answer):
    found = []
    for labels, samples in answer:
        if numbers := [float(value) for _, value in samples if math.isfinite(float(value))]:
            found.append((labels, numbers[-1]))
    return found
