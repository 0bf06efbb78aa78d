# As they stand, these values run three simulated venues, an aggregator and a headless wall on the CPU.
# examples/gpu-rack.yaml has real lines, GPUs and screens. docs/kubernetes.md describes every setting.

image:
  repository: depthwall
  tag: ""  # By default, the chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []

keys:
  existingSecret: ""  # A Secret with `rack.key`, from `depthwall keygen --output rack`. By default, one is made.
  allowSecret: ""     # A Secret with `allow`: lines of `read KEY NAME` or `control KEY NAME`.

# A node for each venue, and one for each of its `standbys`.
venues:
  - {name: SIM-A, feed: itch, simulator: {venue-number: 0}}
  - {name: SIM-B, feed: itch, simulator: {venue-number: 1}}
  - {name: SIM-C, feed: iex-deep, simulator: {venue-number: 2}}

# Each follows every node, unless it has a `from`.
aggregators:
  - name: main

# Each follows every aggregator, unless it has a `from`. Without a `display`, it is headless.
walls:
  - name: preview
    config: {fps: 2}

# A pod's settings are merged from `all`, its role, `simulated` if it is, its entry above, and its standby or panel.
# The later wins: maps merge, lists are replaced, and null takes a key out of `config`.
defaults:
  all:
    config: {}          # Keys of the command's config file, which are its flags' names.
    files: {}           # Name and text of files that `config` names, such as a watchlist.
    args: []            # Further flags, in which $(VARIABLE) is expanded.
    env: {}
    gpu: ""             # The resource to take one of, such as nvidia.com/gpu. Without it, the CPU does the work.
    rdma: ""            # Likewise, such as rdma/hca.
    sriov: []           # A `network` attachment and its `resource` for each virtual function.
    hugepages: {}       # `size` and `total`.
    memlock: inherit    # The container runtime's limit; or ipc-lock, which runs as root with that one capability.
    hostNetwork: false
    portOffset: 0       # Added to the pod's ports, so that several fit on one host's network.
    podSecurityContext:
      runAsNonRoot: true
      runAsUser: 10001
      runAsGroup: 10001
      fsGroup: 10001
      seccompProfile: {type: RuntimeDefault}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
  node:
    archive: {}         # To record: a volume's `size` and perhaps `storageClass`, or an `existingClaim`.
    resources:
      requests: {cpu: 1, memory: 2Gi}
  simulated:
    # Flags of `depthwall sim`, which runs beside the node. A session lasts 20 minutes, and fits the tables below.
    # Nothing trades while the books fill in its first quarter, so the first session starts after that.
    simulator: {rate: 1000, messages: 1200000, skip: 330000, sessions: 1000000}
    simulatorResources:
      requests: {cpu: 100m, memory: 128Mi}
    config: {max-orders: 600000, max-levels: 400000, buffer-mb: 64, hours: always}
    env: {DEPTHWALL_SNAPSHOT_USER: sim}  # The simulator admits any login.
    resources:
      requests: {cpu: 100m, memory: 320Mi}
  aggregator:
    resources:
      requests: {cpu: 100m, memory: 256Mi}
  wall:
    resources:
      requests: {cpu: 200m, memory: 256Mi}

# The release's own pods may always reach each other. Each list holds NetworkPolicy peers.
networkPolicy:
  enabled: true
  scrapers:         # May reach the metrics ports.
    - namespaceSelector: {}
  clients: []       # May reach the --listen ports: the client libraries, `status` and `ctl`.
  linkPeers: []     # May reach any TCP port, as UCX needs: host-network pods, and services outside the release.
  extraIngress: []  # Whole rules, such as one for a line that arrives on the pod network.

monitoring:
  serviceMonitor: auto  # auto: where the cluster has the Prometheus Operator's CRD.
  prometheusRule: auto
  labels: {}            # For both, if Prometheus selects them by label.
  interval: 15s         # The alerts need 20s or less.
  alerts: {}            # By an alert's name: `disabled: true`, or its own `expr`, `for` and `labels`.
  runbookUrl: ""        # Where your copy of docs/runbook.md is served.
  dashboards: true
  dashboardLabels:      # What Grafana's sidecar looks for.
    grafana_dashboard: "1"
