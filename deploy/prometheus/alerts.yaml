# These need "depthwall" in the job's name, and a scrape at least every 20 s. Targets may carry any further labels.
groups:
  - name: depthwall
    rules:
      # A counter's increase would miss a gap from before the first scrape.
      - alert: DepthwallUnrepairedGap
        expr: |
          depthwall_last_gap_timestamp_seconds > 0
          and ignoring (state) (
            time() - depthwall_last_gap_timestamp_seconds < 300
            or ignoring (state) depthwall_venue_state{state="incomplete"} == 1
          )
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.venue }} lost messages on {{ $labels.instance }}"
          description: Nothing filled a gap in time. This node's books are incomplete until a refill or the next session.
          runbook: docs/runbook.md#depthwallunrepairedgap

      # Only a node has the timestamp, and once it is set the rule above covers this state.
      - alert: DepthwallVenueIncomplete
        expr: |
          depthwall_last_gap_timestamp_seconds == 0
          and ignoring (state) depthwall_venue_state{state="incomplete"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.venue }} is incomplete on {{ $labels.instance }}"
          description: There was no gap, but something that the node could not apply has put its books in doubt.
          runbook: docs/runbook.md#depthwallvenueincomplete

      - alert: DepthwallLineDown
        expr: |
          rate(depthwall_packets_total[1m]) == 0
          and depthwall_line_configured == 1
          and ignoring (line) rate(depthwall_packets_total[1m]) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Line {{ $labels.line }} of {{ $labels.venue }} is down on {{ $labels.instance }}"
          description: Only the other line brings packets, so whatever that one loses is now a gap.
          runbook: docs/runbook.md#depthwalllinedown

      - alert: DepthwallLineWrong
        expr: depthwall_line_wrong == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Line {{ $labels.line }} of {{ $labels.venue }} carries another feed on {{ $labels.instance }}"
          description: The node does not use that line, so whatever the other one loses is now a gap.
          runbook: docs/runbook.md#depthwalllinewrong

      # A line that is down or wrong, and loss that was not repaired, have alerts of their own.
      - alert: DepthwallLineLossy
        expr: |
          rate(depthwall_line_messages_lost_total[5m])
            / ignoring (line) group_left rate(depthwall_messages_total[5m]) > 0.001
          and rate(depthwall_packets_total[1m]) > 0
          and depthwall_line_configured == 1
          unless depthwall_line_wrong == 1
          unless ignoring (line) increase(depthwall_messages_lost_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Line {{ $labels.line }} of {{ $labels.venue }} is lossy on {{ $labels.instance }}"
          description: It misses {{ $value | humanizePercentage }} of the messages. All have come another way so far.
          runbook: docs/runbook.md#depthwalllinelossy

      - alert: DepthwallForeignTraffic
        expr: |
          rate(depthwall_packets_foreign_total[2m]) > 0
          and depthwall_line_configured == 1
          unless depthwall_line_wrong == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Line {{ $labels.line }} of {{ $labels.venue }} has foreign traffic on {{ $labels.instance }}"
          description: Packets that do not fit the session keep coming. The node ignores them.
          runbook: docs/runbook.md#depthwallforeigntraffic

      - alert: DepthwallVenueSilent
        expr: rate(depthwall_messages_total[1m]) == 0 and depthwall_venue_trading_hours == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.venue }} is silent on {{ $labels.instance }}"
          description: The exchange should be trading, but no message has reached this node's books for two minutes.
          runbook: docs/runbook.md#depthwallvenuesilent

      # When an exchange switches its lines off for the night, every source is stale and none is a standby.
      - alert: DepthwallStandbyLost
        expr: |
          depthwall_venue_standbys < depthwall_venue_sources - 1
          and ignoring (state) depthwall_venue_state{state=~"live|recovering"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} lost a standby for {{ $labels.venue }}"
          description: The venue is served, but one of its sources could not take over. {{ $value }} still could.
          runbook: docs/runbook.md#depthwallstandbylost

      # Nodes roll over at slightly different moments, and at night none is a standby.
      - alert: DepthwallStandbyOnOtherDate
        expr: |
          depthwall_venue_sources_on_other_date > 0
          and ignoring (state) depthwall_venue_state{state=~"live|recovering"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "A standby for {{ $labels.venue }} is on another trading date, as {{ $labels.instance }} sees it"
          description: Its books are not those of the date in use, so it cannot stand by.
          runbook: docs/runbook.md#depthwallstandbyonotherdate

      # The window outlasts the restart that a failing /healthz brings.
      - alert: DepthwallKernelStalled
        expr: max_over_time(depthwall_engine_stalled[5m]) == 1
        labels: {severity: critical}
        annotations:
          summary: "The book engine of {{ $labels.venue }} stalled on {{ $labels.instance }}"
          description: In the last five minutes, packets waited for over a second while no batch finished.
          runbook: docs/runbook.md#depthwallkernelstalled

      # A file may fill the ring by design. The gauge holds a burst for a minute, so the wait must be shorter.
      - alert: DepthwallNearFull
        expr: |
          depthwall_table_fill_ratio > 0.8
          or (depthwall_ring_high_water_ratio > 0.8 and ignoring (line) depthwall_line_configured == 1)
        for: 30s
        labels: {severity: warning}
        annotations:
          summary: >-
            The {{ with $labels.table }}table of {{ . }}{{ else }}ring{{ end }} for {{ $labels.venue }}
            is {{ $value | humanizePercentage }} full on {{ $labels.instance }}
          description: A full ring loses packets, and a full table leaves books incomplete.
          runbook: docs/runbook.md#depthwallnearfull

      - alert: DepthwallArchiveBehind
        expr: depthwall_archive_backlog_ratio > 0.5 or increase(depthwall_packets_unrecorded_total[10m]) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The archive of {{ $labels.venue }} is behind on {{ $labels.instance }}"
          description: Its buffer is over half full, or it has left packets out. The books are not affected.
          runbook: docs/runbook.md#depthwallarchivebehind

      - alert: DepthwallArchiveOutOfRoom
        expr: |
          depthwall_archive_free_bytes < 1e9
          or (depthwall_archive_free_bytes and predict_linear(depthwall_archive_free_bytes[30m], 2 * 3600) < 0)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The archive of {{ $labels.venue }} is running out of room on {{ $labels.instance }}"
          description: Its disk has {{ $value | humanize }}B free, which is under 1 GB or two hours of writing.
          runbook: docs/runbook.md#depthwallarchiveoutofroom

      # A file's packets queue by design, and a wall on the CPU draws a few frames a second.
      # With under one sample a second, a percentile says little.
      - alert: DepthwallLatencyOverBudget
        expr: |
          (
            histogram_quantile(0.99, rate(depthwall_stage_latency_seconds_bucket{stage="book"}[1m])) > 0.005
            and rate(depthwall_stage_latency_seconds_count[1m]) > 1
            and ignoring (stage, line) depthwall_line_configured == 1
          ) or (
            histogram_quantile(0.99, rate(depthwall_ingest_to_pixel_seconds_bucket[1m])) > 0.1
            and rate(depthwall_ingest_to_pixel_seconds_count[1m]) > 1
            unless on (job, instance) depthwall_build_info{backend="cpu"}
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            Packet to {{ with $labels.venue }}book for {{ . }}{{ else }}pixel{{ end }} is slow on {{ $labels.instance }}
          description: The 99th percentile is {{ $value | humanizeDuration }}.
          runbook: docs/runbook.md#depthwalllatencyoverbudget

      # The second half catches a mismatch from before the first scrape.
      - alert: DepthwallChecksumMismatch
        expr: |
          increase(depthwall_link_checksum_mismatches_total[10m]) > 0
          or (
            depthwall_link_checksum_mismatches_total > 0
            and ignoring (source) time() - depthwall_start_timestamp_seconds < 600
          )
        labels: {severity: critical}
        annotations:
          summary: "Books from {{ $labels.source }} failed their checksum on {{ $labels.instance }}"
          description: The copy differed from the source's, so it was marked stale and fetched again.
          runbook: docs/runbook.md#depthwallchecksummismatch

      # A link that is down keeps its last reading.
      - alert: DepthwallClockOffset
        expr: |
          abs(depthwall_link_clock_offset_seconds) - depthwall_link_clock_uncertainty_seconds > 0.001
          and depthwall_link_up == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The clocks of {{ $labels.source }} and {{ $labels.instance }} disagree"
          description: They are at least {{ $value | humanizeDuration }} apart.
          runbook: docs/runbook.md#depthwallclockoffset

      - alert: DepthwallWallFrozen
        expr: rate(depthwall_frames_total[1m]) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "The wall on {{ $labels.instance }} is frozen"
          description: It has drawn no frame for over a minute, so its screen may show old prices as live.
          runbook: docs/runbook.md#depthwallwallfrozen

      # A deleted pod leaves no `up` at all. One that was replaced under another name leaves its job no smaller.
      - alert: DepthwallNodeDown
        expr: |
          up{job=~".*depthwall.*"} == 0
          or depthwall_link_up == 0
          or (
            up{job=~".*depthwall.*"} offset 15m unless up{job=~".*depthwall.*"}
            unless on (namespace, job)
              count by (namespace, job) (up{job=~".*depthwall.*"})
              >= count by (namespace, job) (up{job=~".*depthwall.*"} offset 15m)
          )
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} {{ with $labels.source }}cannot reach {{ . }}{{ else }}is down{{ end }}"
          description: A node, aggregator or wall has not answered for two minutes, or is no longer a target.
          runbook: docs/runbook.md#depthwallnodedown
