# Two exchanges with standbys on GPUs, two aggregators, and a wall of two screens. Every address, host and resource name
# is a placeholder. It uses the host's network and X socket, so its namespace needs the `privileged` Pod Security level.
#
#   depthwall keygen --output rack
#   kubectl create secret generic rack-key --from-file=rack.key
#   kubectl create secret generic rack-allow --from-file=allow
#   kubectl create secret generic xnas-glimpse --from-file=credentials

keys:
  existingSecret: rack-key
  allowSecret: rack-allow

defaults:
  all:
    # Links in GPU memory and NCCL cannot be encrypted. Without trusted-fabric, all goes encrypted by host memory.
    config: {log-format: json, trusted-fabric: true}
    # RDMA and DPDK lock memory. Pods inherit the container runtime's limit, so give its unit LimitMEMLOCK=infinity.
    # Where that cannot be done, `ipc-lock` runs the process as root: the capability does nothing for another user.
    memlock: inherit
  node:
    archive: {size: 2Ti, storageClass: local-nvme}
    config: {record-compress: true, keep-gb: 1800}
    gpu: nvidia.com/gpu
    runtimeClassName: nvidia
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    # Whole cores, and requests equal to limits: the kubelet's static CPU policy then gives the pod cores of its own.
    resources:
      requests: {cpu: 4, memory: 8Gi}
      limits: {cpu: 4, memory: 8Gi}
  aggregator:
    hostNetwork: true
    rdma: rdma/hca
    resources:
      requests: {cpu: 2, memory: 4Gi}
      limits: {cpu: 2, memory: 4Gi}

venues:
  # Sockets on the host's network, and links by RDMA.
  - name: XNAS
    feed: itch
    credentialsSecret: xnas-glimpse
    hostNetwork: true
    rdma: rdma/hca
    host: feed-1
    address: 10.20.0.11  # Of the host's RDMA interface.
    config:
      line-a: 233.252.0.1:26477
      line-b: 233.252.0.2:26477
      interface: 192.0.2.11
      interface-b: 198.51.100.11
      rerequest: 203.0.113.1:26478
      snapshot: 203.0.113.1:26479
      max-orders: 16000000
    standbys:
      - host: feed-2
        address: 10.20.0.12
        config: {interface: 192.0.2.12, interface-b: 198.51.100.12}

  # DPDK on an SR-IOV virtual function. Repairs and links go by the pod's network.
  - name: IEXG
    feed: iex-deep
    sriov:
      - {network: iex-lines, resource: intel.com/iex_vfio}
    hugepages: {size: 1Gi, total: 2Gi}
    # The SR-IOV device plugin puts the function's PCI address in a variable named after its resource.
    args:
      - --dpdk-port=$(PCIDEVICE_INTEL_COM_IEX_VFIO)
      - --dpdk-eal=-a $(PCIDEVICE_INTEL_COM_IEX_VFIO) --iova-mode=va --in-memory
    config:
      line-a: 233.252.0.3:10378
      line-b: 233.252.0.4:10378
      interface: 192.0.2.21
      rerequest: 203.0.113.2:11378
    standbys:
      - config: {interface: 192.0.2.22}

aggregators:
  - {name: a, host: merge-1, address: 10.20.0.21}
  - {name: b, host: merge-2, address: 10.20.0.22}

walls:
  - name: floor
    gpu: nvidia.com/gpu
    runtimeClassName: nvidia
    tolerations:
      - {key: depthwall/display, operator: Exists, effect: NoSchedule}
    resources:
      requests: {cpu: 2, memory: 4Gi}
      limits: {memory: 4Gi}
    display: {number: 0, authorityFile: /var/lib/depthwall/Xauthority}
    config: {size: 3870x1080, panels: 2x1, bezel: 30, distance: 4, watchlist: desk.csv}
    files:
      desk.csv: |
        AAPL
        MSFT
        NVDA
    panels:
      - {place: "1,1", host: display-1}
      - {place: "2,1", host: display-2}

networkPolicy:
  linkPeers:
    - ipBlock: {cidr: 10.10.0.0/24}  # The hosts' own addresses.
    - ipBlock: {cidr: 10.20.0.0/24}
  clients:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: desks}
