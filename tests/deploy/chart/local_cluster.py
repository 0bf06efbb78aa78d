"""Runs rendered Deployments as local processes, with their own arguments, variables, mounts, user and Service names."""

import base64
import os
import re
import tempfile
from contextlib import ExitStack
from pathlib import Path

from chart import run
from network import Network
from processes import DEPTHWALL, Child, wait_for

SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/sys", "/etc/alternatives", "/etc/ld.so.cache", "/etc/nsswitch.conf"]
SANDBOX = ["bwrap", "--die-with-parent", "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts",
           "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--clearenv", "--setenv", "PATH", "/image:/usr/bin",
           *[word for path in SYSTEM for word in ("--ro-bind-try", path, path)]]
# A pod sees neither the list of other libraries' leaks nor the folder for reports.
SANITIZER_VARIABLES = {"ASAN_OPTIONS": "detect_leaks=0",
                       **{name: value for name, value in os.environ.items() if name.startswith("UCX_MEM_")}}


class Pod:
    def __init__(self, cluster, name, host, address):
        template = cluster.objects["Deployment"][name]["spec"]["template"]
        self.cluster, self.name, self.host, self.address = cluster, name, host, address
        self.spec, self.labels = template["spec"], template["metadata"]["labels"]
        self.main = self.spec["containers"][0]
        self.ports = {port["name"]: port["containerPort"] for port in self.main["ports"]}
        self.children = []
        self._volumes = {volume["name"]: self._make(volume) for volume in self.spec["volumes"]}

    def _make(self, volume):
        if "hostPath" in volume:
            return self.cluster.host_path(self.spec["nodeSelector"]["kubernetes.io/hostname"],
                                          volume["hostPath"]["path"])
        folder = Path(tempfile.mkdtemp(dir=self.cluster.folder))
        if "configMap" in volume:
            for name, text in self.cluster.objects["ConfigMap"][volume["configMap"]["name"]]["data"].items():
                (folder / name).write_text(text)
        if "secret" in volume:
            data = self.cluster.objects["Secret"][volume["secret"]["secretName"]]["data"]
            for item in volume["secret"]["items"]:
                (folder / item["path"]).write_bytes(base64.b64decode(data[item["key"]]))
                (folder / item["path"]).chmod(volume["secret"]["defaultMode"])
        return folder

    def command(self, container, words=None):
        """What starts the container; or what runs the words in one like it, as `kubectl exec` would."""
        known = {"status.podIP": self.address}
        variables = {**SANITIZER_VARIABLES, **self.cluster.device_variables}
        for entry in container["env"]:
            variables[entry["name"]] = entry["value"] if "value" in entry else known[
                entry["valueFrom"]["fieldRef"]["fieldPath"]]
        user = {**self.spec["securityContext"], **container["securityContext"]}
        command = [*self.cluster.network.on(self.host), *SANDBOX, "--hostname", self.name,
                   "--uid", user["runAsUser"], "--gid", user["runAsGroup"],
                   "--ro-bind", os.path.abspath(DEPTHWALL), "/image/depthwall",
                   "--ro-bind", self.cluster.folder / "hosts", "/etc/hosts"]
        for mount in container.get("volumeMounts", []):
            command += ["--ro-bind" if mount["readOnly"] else "--bind", self._volumes[mount["name"]],
                        mount["mountPath"]]
        for name, value in variables.items():
            command += ["--setenv", name, value]
        arguments = [re.sub(r"\$\((\w+)\)", lambda found: variables[found[1]], word) for word in container["args"]]
        return [*command, "--remount-ro", "/", "--chdir", container.get("workingDir", "/"),
                *(words or ["depthwall", *arguments])]

    def start(self):
        self.children = [Child(*self.command(container)) for container in self.spec["containers"]]

    def restart_main(self):
        self.children.pop(0).stop()
        # The process outlives its sandbox by a moment.
        listening = [*self.cluster.network.on(self.host), "ss", "--listening", "--tcp", "--numeric"]
        wait_for("its ports", lambda: not any(f":{port} " in run(*listening) for port in self.ports.values()))
        self.children.insert(0, Child(*self.command(self.main)))

    def stop(self):
        while self.children:
            self.children.pop().stop()

    def get(self, path, port="metrics"):
        return self.cluster.network.get(f"http://{self.address}:{self.ports[port]}{path}")

    def passes(self, probe):
        return self.get(**self.main[probe]["httpGet"]) is not None

    def metric(self, name, **labels):
        """The sum of the series that have those labels."""
        series = re.findall(rf"^depthwall_{name}(\{{.*\}})? (\S+)$", self.get("/metrics") or "", re.MULTILINE)
        return sum(float(value) for found, value in series
                   if all(f'{label}="{text}"' in found for label, text in labels.items()))


class LocalCluster(ExitStack):
    def prepare(self, objects, secrets=None, device_variables=None):
        """`secrets` are those that an operator would make, as text by name and key."""
        self.objects, self.device_variables = objects, device_variables or {}
        for name, data in (secrets or {}).items():
            encoded = {key: base64.b64encode(text.encode()) for key, text in data.items()}
            objects.setdefault("Secret", {})[name] = {"data": encoded}
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.network = self.enter_context(Network())
        self.network.start()
        self._services = {name: f"10.96.0.{number}" for number, name in enumerate(objects["Service"], 1)}
        (self.folder / "hosts").write_text("".join(f"{ip} {name}\n" for name, ip in self._services.items()))
        self._hosts = {}
        self.pods = {}
        self.callback(lambda: [pod.stop() for pod in self.pods.values()])

    def host_path(self, host, path):
        found = self.folder / host / path.lstrip("/")
        found.parent.mkdir(parents=True, exist_ok=True)
        return found

    def add_host(self, host, *further_addresses):
        self._hosts[host] = f"10.10.0.{len(self._hosts) + 1}"
        self.network.add_host(host, self._hosts[host], *further_addresses)

    def place(self, name):
        """A new pod in place of any other, with a new address unless it is on its host's network."""
        if name in self.pods:
            self.pods[name].stop()
        spec = self.objects["Deployment"][name]["spec"]["template"]["spec"]
        host = spec["nodeSelector"]["kubernetes.io/hostname"] if spec.get("hostNetwork") else f"pod{len(self._hosts)}"
        if host not in self._hosts:
            self.add_host(host)
        self.pods[name] = Pod(self, name, host, self._hosts[host])
        self.network.forward({
            (self._services[service], port["port"]): (pod.address, pod.ports[port["targetPort"]])
            for service, found in self.objects["Service"].items() for port in found["spec"]["ports"]
            for pod in self.pods.values() if found["spec"]["selector"].items() <= pod.labels.items()})
        return self.pods[name]

    def start(self):
        for pod in [self.place(name) for name in self.objects["Deployment"]]:
            pod.start()

    def wait_for(self, what, condition):
        return wait_for(what, condition, *[child for pod in self.pods.values() for child in pod.children])
