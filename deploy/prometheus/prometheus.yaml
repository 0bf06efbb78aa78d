# Scrapes `depthwall demo --metrics 0.0.0.0:9120` on the host `demo`, and compose.yaml's node, which shares `exchange`'s network.
# For real services, list each one's --metrics address as a target. The rules need "depthwall" in the job's name.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - alerts.yaml

scrape_configs:
  - job_name: depthwall-demo
    static_configs:
      - targets: ["demo:9120"]
        labels: {instance: wall}
      - targets: ["demo:9120"]
        labels: {instance: aggregator, __metrics_path__: /metrics/aggregator}
      - targets: ["demo:9120"]
        labels: {instance: node-a, __metrics_path__: /metrics/SIM-A}
      - targets: ["demo:9120"]
        labels: {instance: node-b, __metrics_path__: /metrics/SIM-B}
      - targets: ["demo:9120"]
        labels: {instance: node-c, __metrics_path__: /metrics/SIM-C}
      - targets: ["demo:9120"]
        labels: {instance: node-d, __metrics_path__: /metrics/SIM-D}
      - targets: ["demo:9120"]
        labels: {instance: node-e, __metrics_path__: /metrics/SIM-E}
  - job_name: depthwall-archive
    static_configs:
      - targets: ["exchange:9101"]
        labels: {instance: archiving-node}
