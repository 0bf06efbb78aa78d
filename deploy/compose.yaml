# The demo and a node with an archive, on the CPU, with Prometheus at localhost:9090 and Grafana at localhost:3000.
name: depthwall

services:
  demo:
    image: depthwall:0.1.0
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # The most seconds that it takes, which is 115 days.
    command: [demo, --headless, --seconds, "10000000", --size, 1280x720, --fps, "10", --metrics, "0.0.0.0:9120"]
    ports: ["127.0.0.1:9120:9120"]
    read_only: true
    tmpfs: [/tmp]
    shm_size: 1g
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  node:
    image: depthwall:0.1.0
    pull_policy: never
    network_mode: service:exchange  # So that the lines can be on loopback.
    command: [node, --venue, SIM, --feed, itch, --line-a, "127.0.0.1:26476", --rerequest, "127.0.0.1:26478",
              --snapshot, "127.0.0.1:26479", --backend, cpu, --max-orders, "600000", --max-levels, "400000",
              --hours, always, --record, /var/lib/depthwall/archive, --record-compress, --keep-gb, "1",
              --listen, "127.0.0.1:7001", --metrics, "0.0.0.0:9101"]
    environment: {DEPTHWALL_SNAPSHOT_USER: sim}  # The simulator admits any login.
    volumes: ["archive:/var/lib/depthwall/archive"]
    read_only: true
    tmpfs: [/tmp]
    shm_size: 1g
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  exchange:
    image: depthwall:0.1.0
    pull_policy: never
    depends_on: [demo]  # Which builds the image.
    command: [sim, --line-a, "127.0.0.1:26476", --rerequest, "127.0.0.1:26478", --snapshot, "127.0.0.1:26479",
              --rate, "1000", --messages, "1200000", --skip, "330000", --sessions, "1000000"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    command: [--config.file=/etc/prometheus/prometheus.yaml, --storage.tsdb.path=/prometheus]
    volumes:
      - ./prometheus/prometheus.yaml:/etc/prometheus/prometheus.yaml:ro
      - ./prometheus/alerts.yaml:/etc/prometheus/alerts.yaml:ro
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      # Anyone on this host may look, and there is no account with a default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /var/lib/grafana/dashboards/fleet.json
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/var/lib/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  archive:
