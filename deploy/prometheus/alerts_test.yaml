# For `promtool test rules`. Each instance is named for its case; one that no exp_alerts lists must stay quiet.
rule_files: [alerts.yaml]
evaluation_interval: 30s

tests:
  - name: unrepaired gap
    interval: 30s
    input_series:
      - {series: 'depthwall_last_gap_timestamp_seconds{instance="whole", venue="X"}', values: '0x40'}
      - {series: 'depthwall_last_gap_timestamp_seconds{instance="refilled", venue="X"}', values: '0x3 100x36'}
      - {series: 'depthwall_venue_state{instance="refilled", venue="X", state="incomplete"}', values: '0x40'}
      - {series: 'depthwall_last_gap_timestamp_seconds{instance="restarted", venue="X"}', values: '0x3 100 0x35'}
      - {series: 'depthwall_last_gap_timestamp_seconds{instance="bad-input", venue="X"}', values: '0x40'}
      - {series: 'depthwall_venue_state{instance="bad-input", venue="X", state="incomplete"}', values: '1x40'}
      - {series: 'depthwall_last_gap_timestamp_seconds{instance="scraped-late", venue="X"}', values: '_x30 10x10'}
      - {series: 'depthwall_venue_state{instance="scraped-late", venue="X", state="incomplete"}', values: '_x30 1x10'}
    alert_rule_test:
      - {alertname: DepthwallUnrepairedGap, eval_time: 1m, exp_alerts: []}
      - alertname: DepthwallUnrepairedGap
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: refilled, venue: X}
            exp_annotations:
              summary: X lost messages on refilled
              description: &gap Nothing filled a gap in time. This node's books are incomplete until a refill or the next session.
              runbook: &gap-entry docs/runbook.md#depthwallunrepairedgap
      - {alertname: DepthwallUnrepairedGap, eval_time: 7m, exp_alerts: []}
      - alertname: DepthwallUnrepairedGap
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, instance: scraped-late, venue: X}
            exp_annotations: {summary: X lost messages on scraped-late, description: *gap, runbook: *gap-entry}

  - name: venue incomplete
    interval: 30s
    input_series:
      - {series: 'depthwall_last_gap_timestamp_seconds{instance="bad-input", venue="X"}', values: '0x10'}
      - {series: 'depthwall_venue_state{instance="bad-input", venue="X", state="incomplete"}', values: '0x1 1x8'}
      - {series: 'depthwall_last_gap_timestamp_seconds{instance="refilled", venue="X"}', values: '0x10'}
      - {series: 'depthwall_venue_state{instance="refilled", venue="X", state="incomplete"}', values: '0x1 1 0x7'}
      - {series: 'depthwall_last_gap_timestamp_seconds{instance="gap", venue="X"}', values: '10x10'}
      - {series: 'depthwall_venue_state{instance="gap", venue="X", state="incomplete"}', values: '1x10'}
      - {series: 'depthwall_venue_state{instance="aggregator", venue="X", state="incomplete"}', values: '1x10'}
    alert_rule_test:
      - {alertname: DepthwallVenueIncomplete, eval_time: 1m, exp_alerts: []}
      - alertname: DepthwallVenueIncomplete
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad-input, venue: X}
            exp_annotations:
              summary: X is incomplete on bad-input
              description: There was no gap, but something that the node could not apply has put its books in doubt.
              runbook: docs/runbook.md#depthwallvenueincomplete

  - name: line down
    interval: 30s
    input_series:
      - {series: 'depthwall_packets_total{instance="cut", venue="X", line="a"}', values: '0+30x20'}
      - {series: 'depthwall_packets_total{instance="cut", venue="X", line="b"}', values: '0+30x10 300x9'}
      - {series: 'depthwall_line_configured{instance="cut", venue="X", line="b"}', values: '1x20'}
      - {series: 'depthwall_packets_total{instance="cut", venue="night", line="a"}', values: '0+30x2 60x17'}
      - {series: 'depthwall_packets_total{instance="cut", venue="night", line="b"}', values: '0+30x1 30x18'}
      - {series: 'depthwall_line_configured{instance="cut", venue="night", line="b"}', values: '1x20'}
      - {series: 'depthwall_packets_total{instance="one-line-or-file", venue="X", line="a"}', values: '0+30x20'}
      - {series: 'depthwall_packets_total{instance="one-line-or-file", venue="X", line="b"}', values: '0x20'}
      - {series: 'depthwall_line_configured{instance="one-line-or-file", venue="X", line="b"}', values: '0x20'}
      - {series: 'depthwall_packets_total{instance="restarted", venue="X", line="a"}', values: '0+30x10 5+30x9'}
      - {series: 'depthwall_packets_total{instance="restarted", venue="X", line="b"}', values: '0+30x10 0+30x9'}
      - {series: 'depthwall_line_configured{instance="restarted", venue="X", line="b"}', values: '1x20'}
    alert_rule_test:
      - {alertname: DepthwallLineDown, eval_time: 90s, exp_alerts: []}
      - {alertname: DepthwallLineDown, eval_time: 6m, exp_alerts: []}
      - alertname: DepthwallLineDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, instance: cut, venue: X, line: b}
            exp_annotations:
              summary: Line b of X is down on cut
              description: Only the other line brings packets, so whatever that one loses is now a gap.
              runbook: docs/runbook.md#depthwalllinedown

  - name: line wrong
    interval: 30s
    input_series:
      - {series: 'depthwall_line_wrong{instance="miswired", venue="X", line="a"}', values: '0x20'}
      - {series: 'depthwall_line_wrong{instance="miswired", venue="X", line="b"}', values: '0x9 1x10'}
      - {series: 'depthwall_line_wrong{instance="burst", venue="X", line="b"}', values: '0x3 1 0x15'}
    alert_rule_test:
      - {alertname: DepthwallLineWrong, eval_time: 2m, exp_alerts: []}
      - alertname: DepthwallLineWrong
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, instance: miswired, venue: X, line: b}
            exp_annotations:
              summary: Line b of X carries another feed on miswired
              description: The node does not use that line, so whatever the other one loses is now a gap.
              runbook: docs/runbook.md#depthwalllinewrong

  - name: venue silent
    interval: 30s
    input_series:
      - {series: 'depthwall_messages_total{instance="dead-at-open", venue="X"}', values: '0x20'}
      - {series: 'depthwall_venue_trading_hours{instance="dead-at-open", venue="X"}', values: '0x9 1x10'}
      - {series: 'depthwall_messages_total{instance="opens", venue="X"}', values: '0x10 900+900x9'}
      - {series: 'depthwall_venue_trading_hours{instance="opens", venue="X"}', values: '0x9 1x10'}
      - {series: 'depthwall_messages_total{instance="closes", venue="X"}', values: '0+900x4 3600x15'}
      - {series: 'depthwall_venue_trading_hours{instance="closes", venue="X"}', values: '1x4 0x15'}
      - {series: 'depthwall_messages_total{instance="holiday-or-file", venue="X"}', values: '7x20'}
      - {series: 'depthwall_venue_trading_hours{instance="holiday-or-file", venue="X"}', values: '0x20'}
      - {series: 'depthwall_messages_total{instance="restarted", venue="X"}', values: '0+900x10 0+900x9'}
      - {series: 'depthwall_venue_trading_hours{instance="restarted", venue="X"}', values: '1x20'}
      - {series: 'depthwall_messages_total{instance="aggregator", venue="X"}', values: '0x20'}
    alert_rule_test:
      - {alertname: DepthwallVenueSilent, eval_time: 5m, exp_alerts: []}
      - alertname: DepthwallVenueSilent
        eval_time: 6m30s
        exp_alerts:
          - exp_labels: {severity: critical, instance: dead-at-open, venue: X}
            exp_annotations:
              summary: X is silent on dead-at-open
              description: The exchange should be trading, but no message has reached this node's books for two minutes.
              runbook: docs/runbook.md#depthwallvenuesilent

  - name: lossy line
    interval: 30s
    input_series:
      - {series: 'depthwall_line_messages_lost_total{instance="lossy", venue="X", line="a"}', values: '0+600x60'}
      - {series: 'depthwall_packets_total{instance="lossy", venue="X", line="a"}', values: '0+6000x60'}
      - {series: 'depthwall_line_configured{instance="lossy", venue="X", line="a"}', values: '1x60'}
      - {series: 'depthwall_messages_total{instance="lossy", venue="X"}', values: '0+60000x60'}
      - {series: 'depthwall_messages_lost_total{instance="lossy", venue="X"}', values: '7x60'}
      - {series: 'depthwall_line_messages_lost_total{instance="lossy", venue="X", line="b"}', values: '0+6x60'}
      - {series: 'depthwall_packets_total{instance="lossy", venue="X", line="b"}', values: '0+6000x60'}
      - {series: 'depthwall_line_configured{instance="lossy", venue="X", line="b"}', values: '1x60'}
      - {series: 'depthwall_line_messages_lost_total{instance="one-burst", venue="X", line="a"}', values: '0x22 9000x37'}
      - {series: 'depthwall_packets_total{instance="one-burst", venue="X", line="a"}', values: '0+6000x60'}
      - {series: 'depthwall_line_configured{instance="one-burst", venue="X", line="a"}', values: '1x60'}
      - {series: 'depthwall_messages_total{instance="one-burst", venue="X"}', values: '0+60000x60'}
      - {series: 'depthwall_line_messages_lost_total{instance="down", venue="X", line="a"}', values: '0+60000x60'}
      - {series: 'depthwall_packets_total{instance="down", venue="X", line="a"}', values: '5x60'}
      - {series: 'depthwall_line_configured{instance="down", venue="X", line="a"}', values: '1x60'}
      - {series: 'depthwall_messages_total{instance="down", venue="X"}', values: '0+60000x60'}
      - {series: 'depthwall_line_messages_lost_total{instance="file", venue="X", line="a"}', values: '0+600x60'}
      - {series: 'depthwall_packets_total{instance="file", venue="X", line="a"}', values: '0+6000x60'}
      - {series: 'depthwall_line_configured{instance="file", venue="X", line="a"}', values: '0x60'}
      - {series: 'depthwall_messages_total{instance="file", venue="X"}', values: '0+60000x60'}
      - {series: 'depthwall_line_messages_lost_total{instance="wrong", venue="X", line="a"}', values: '0+600x60'}
      - {series: 'depthwall_packets_total{instance="wrong", venue="X", line="a"}', values: '0+6000x60'}
      - {series: 'depthwall_line_configured{instance="wrong", venue="X", line="a"}', values: '1x60'}
      - {series: 'depthwall_messages_total{instance="wrong", venue="X"}', values: '0+60000x60'}
      - {series: 'depthwall_line_wrong{instance="wrong", venue="X", line="a"}', values: '1x60'}
      - {series: 'depthwall_line_messages_lost_total{instance="unrepaired", venue="X", line="a"}', values: '0+600x60'}
      - {series: 'depthwall_packets_total{instance="unrepaired", venue="X", line="a"}', values: '0+6000x60'}
      - {series: 'depthwall_line_configured{instance="unrepaired", venue="X", line="a"}', values: '1x60'}
      - {series: 'depthwall_messages_total{instance="unrepaired", venue="X"}', values: '0+60000x60'}
      - {series: 'depthwall_messages_lost_total{instance="unrepaired", venue="X"}', values: '0+1x60'}
    alert_rule_test:
      - {alertname: DepthwallLineLossy, eval_time: 9m, exp_alerts: []}
      - alertname: DepthwallLineLossy
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: lossy, venue: X, line: a}
            exp_annotations:
              summary: Line a of X is lossy on lossy
              description: It misses 1% of the messages. All have come another way so far.
              runbook: docs/runbook.md#depthwalllinelossy

  - name: foreign traffic
    interval: 1m
    input_series:
      - {series: 'depthwall_packets_foreign_total{instance="leaking", venue="X", line="a"}', values: '0+3x20'}
      - {series: 'depthwall_line_configured{instance="leaking", venue="X", line="a"}', values: '1x20'}
      - {series: 'depthwall_packets_foreign_total{instance="one-stray", venue="X", line="a"}', values: '0x5 1x14'}
      - {series: 'depthwall_line_configured{instance="one-stray", venue="X", line="a"}', values: '1x20'}
      - {series: 'depthwall_packets_foreign_total{instance="file", venue="X", line="a"}', values: '0+3x20'}
      - {series: 'depthwall_line_configured{instance="file", venue="X", line="a"}', values: '0x20'}
      - {series: 'depthwall_packets_foreign_total{instance="wrong", venue="X", line="a"}', values: '0+3x20'}
      - {series: 'depthwall_line_configured{instance="wrong", venue="X", line="a"}', values: '1x20'}
      - {series: 'depthwall_line_wrong{instance="wrong", venue="X", line="a"}', values: '1x20'}
    alert_rule_test:
      - {alertname: DepthwallForeignTraffic, eval_time: 4m, exp_alerts: []}
      - alertname: DepthwallForeignTraffic
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, instance: leaking, venue: X, line: a}
            exp_annotations:
              summary: Line a of X has foreign traffic on leaking
              description: Packets that do not fit the session keep coming. The node ignores them.
              runbook: docs/runbook.md#depthwallforeigntraffic

  - name: standby lost
    interval: 1m
    input_series:
      - {series: 'depthwall_venue_sources{instance="exposed", venue="X"}', values: '2x10'}
      - {series: 'depthwall_venue_standbys{instance="exposed", venue="X"}', values: '1x4 0x5'}
      - {series: 'depthwall_venue_state{instance="exposed", venue="X", state="live"}', values: '1x6 0 1x2'}
      - {series: 'depthwall_venue_state{instance="exposed", venue="X", state="recovering"}', values: '0x6 1 0x2'}
      - {series: 'depthwall_venue_sources{instance="never-had-one", venue="X"}', values: '1x10'}
      - {series: 'depthwall_venue_standbys{instance="never-had-one", venue="X"}', values: '0x10'}
      - {series: 'depthwall_venue_state{instance="never-had-one", venue="X", state="live"}', values: '1x10'}
      - {series: 'depthwall_venue_sources{instance="night", venue="X"}', values: '2x10'}
      - {series: 'depthwall_venue_standbys{instance="night", venue="X"}', values: '0x10'}
      - {series: 'depthwall_venue_state{instance="night", venue="X", state="live"}', values: '0x10'}
      - {series: 'depthwall_venue_state{instance="night", venue="X", state="stale"}', values: '1x10'}
      - {series: 'depthwall_venue_sources{instance="upgraded", venue="X"}', values: '2x10'}
      - {series: 'depthwall_venue_standbys{instance="upgraded", venue="X"}', values: '1 1 0 0 1x6'}
      - {series: 'depthwall_venue_state{instance="upgraded", venue="X", state="live"}', values: '1x10'}
    alert_rule_test:
      - {alertname: DepthwallStandbyLost, eval_time: 3m, exp_alerts: []}
      - alertname: DepthwallStandbyLost
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, instance: exposed, venue: X}
            exp_annotations:
              summary: exposed lost a standby for X
              description: The venue is served, but one of its sources could not take over. 0 still could.
              runbook: docs/runbook.md#depthwallstandbylost

  - name: standby on another date
    interval: 1m
    input_series:
      - {series: 'depthwall_venue_sources_on_other_date{instance="left-behind", venue="X"}', values: '1x10'}
      - {series: 'depthwall_venue_state{instance="left-behind", venue="X", state="live"}', values: '1x10'}
      - {series: 'depthwall_venue_sources_on_other_date{instance="rolling-over", venue="X"}', values: '0x3 1 0x5'}
      - {series: 'depthwall_venue_state{instance="rolling-over", venue="X", state="live"}', values: '1x10'}
      - {series: 'depthwall_venue_sources_on_other_date{instance="night", venue="X"}', values: '1x10'}
      - {series: 'depthwall_venue_state{instance="night", venue="X", state="live"}', values: '0x10'}
      - {series: 'depthwall_venue_sources_on_other_date{instance="in-step", venue="X"}', values: '0x10'}
      - {series: 'depthwall_venue_state{instance="in-step", venue="X", state="live"}', values: '1x10'}
    alert_rule_test:
      - {alertname: DepthwallStandbyOnOtherDate, eval_time: 1m, exp_alerts: []}
      - alertname: DepthwallStandbyOnOtherDate
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning, instance: left-behind, venue: X}
            exp_annotations:
              summary: A standby for X is on another trading date, as left-behind sees it
              description: Its books are not those of the date in use, so it cannot stand by.
              runbook: docs/runbook.md#depthwallstandbyonotherdate

  - name: archive behind
    interval: 1m
    input_series:
      - {series: 'depthwall_archive_backlog_ratio{instance="slow-disk", venue="X"}', values: '0x2 0.9x5 0x12'}
      - {series: 'depthwall_archive_backlog_ratio{instance="one-burst", venue="X"}', values: '0x4 0.9 0x15'}
      - {series: 'depthwall_archive_backlog_ratio{instance="dropped", venue="X"}', values: '0x20'}
      - {series: 'depthwall_packets_unrecorded_total{instance="dropped", venue="X"}', values: '0x2 40x17'}
      - {series: 'depthwall_packets_unrecorded_total{instance="long-ago", venue="X"}', values: '40x20'}
    alert_rule_test:
      - {alertname: DepthwallArchiveBehind, eval_time: 2m, exp_alerts: []}
      - alertname: DepthwallArchiveBehind
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: slow-disk, venue: X}
            exp_annotations:
              summary: The archive of X is behind on slow-disk
              description: Its buffer is over half full, or it has left packets out. The books are not affected.
              runbook: docs/runbook.md#depthwallarchivebehind
          - exp_labels: {severity: warning, instance: dropped, venue: X}
            exp_annotations:
              summary: The archive of X is behind on dropped
              description: Its buffer is over half full, or it has left packets out. The books are not affected.
              runbook: docs/runbook.md#depthwallarchivebehind
      - {alertname: DepthwallArchiveBehind, eval_time: 18m, exp_alerts: []}

  - name: archive out of room
    interval: 1m
    input_series:
      - {series: 'depthwall_archive_free_bytes{instance="full", venue="X"}', values: '5e8x40'}
      - {series: 'depthwall_archive_free_bytes{instance="filling", venue="X"}', values: '100e9-1e9x40'}
      - {series: 'depthwall_archive_free_bytes{instance="roomy", venue="X"}', values: '900e9-1e9x40'}
      - {series: 'depthwall_archive_free_bytes{instance="small-and-idle", venue="X"}', values: '3e9x40'}
    alert_rule_test:
      - {alertname: DepthwallArchiveOutOfRoom, eval_time: 4m, exp_alerts: []}
      - alertname: DepthwallArchiveOutOfRoom
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: full, venue: X}
            exp_annotations:
              summary: The archive of X is running out of room on full
              description: Its disk has 500MB free, which is under 1 GB or two hours of writing.
              runbook: docs/runbook.md#depthwallarchiveoutofroom
          - exp_labels: {severity: warning, instance: filling, venue: X}
            exp_annotations:
              summary: The archive of X is running out of room on filling
              description: Its disk has 70GB free, which is under 1 GB or two hours of writing.
              runbook: docs/runbook.md#depthwallarchiveoutofroom

  - name: kernel stalled
    interval: 30s
    input_series:
      - {series: 'depthwall_engine_stalled{instance="restarted", venue="X"}', values: '0x3 1 stale _ 0x20'}
      - {series: 'depthwall_engine_stalled{instance="idle", venue="X"}', values: '0x30'}
    alert_rule_test:
      - {alertname: DepthwallKernelStalled, eval_time: 1m, exp_alerts: []}
      - alertname: DepthwallKernelStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: restarted, venue: X}
            exp_annotations:
              summary: The book engine of X stalled on restarted
              description: In the last five minutes, packets waited for over a second while no batch finished.
              runbook: docs/runbook.md#depthwallkernelstalled
      - {alertname: DepthwallKernelStalled, eval_time: 8m, exp_alerts: []}

  - name: near full
    interval: 30s
    input_series:
      - {series: 'depthwall_table_fill_ratio{instance="small", venue="X", table="orders"}', values: '0.5x9 0.85x10'}
      - {series: 'depthwall_table_fill_ratio{instance="small", venue="X", table="levels"}', values: '0.79x20'}
      - {series: 'depthwall_ring_high_water_ratio{instance="slow", venue="X"}', values: '0.1x13 0.9x1 0.1x4'}
      - {series: 'depthwall_line_configured{instance="slow", venue="X", line="a"}', values: '1x20'}
      - {series: 'depthwall_line_configured{instance="slow", venue="X", line="b"}', values: '1x20'}
      - {series: 'depthwall_ring_high_water_ratio{instance="file", venue="X"}', values: '1x20'}
      - {series: 'depthwall_line_configured{instance="file", venue="X", line="a"}', values: '0x20'}
    alert_rule_test:
      - {alertname: DepthwallNearFull, eval_time: 4m, exp_alerts: []}
      - alertname: DepthwallNearFull
        eval_time: 7m30s
        exp_alerts:
          - exp_labels: {severity: warning, instance: small, venue: X, table: orders}
            exp_annotations:
              summary: The table of orders for X is 85% full on small
              description: &full A full ring loses packets, and a full table leaves books incomplete.
              runbook: &full-entry docs/runbook.md#depthwallnearfull
          - exp_labels: {severity: warning, instance: slow, venue: X}
            exp_annotations: {summary: The ring for X is 90% full on slow, description: *full, runbook: *full-entry}

  - name: latency over budget
    interval: 30s
    input_series:
      - {series: 'depthwall_stage_latency_seconds_bucket{instance="slow", venue="X", stage="book", le="0.005"}', values: '0+980x20'}
      - {series: 'depthwall_stage_latency_seconds_bucket{instance="slow", venue="X", stage="book", le="0.01"}', values: '0+1000x20'}
      - {series: 'depthwall_stage_latency_seconds_bucket{instance="slow", venue="X", stage="book", le="+Inf"}', values: '0+1000x20'}
      - {series: 'depthwall_stage_latency_seconds_count{instance="slow", venue="X", stage="book"}', values: '0+1000x20'}
      - {series: 'depthwall_line_configured{instance="slow", venue="X", line="a"}', values: '1x20'}
      - {series: 'depthwall_stage_latency_seconds_bucket{instance="fast", venue="X", stage="book", le="0.005"}', values: '0+995x20'}
      - {series: 'depthwall_stage_latency_seconds_bucket{instance="fast", venue="X", stage="book", le="1"}', values: '0+1000x20'}
      - {series: 'depthwall_stage_latency_seconds_bucket{instance="fast", venue="X", stage="book", le="+Inf"}', values: '0+1000x20'}
      - {series: 'depthwall_stage_latency_seconds_count{instance="fast", venue="X", stage="book"}', values: '0+1000x20'}
      - {series: 'depthwall_line_configured{instance="fast", venue="X", line="a"}', values: '1x20'}
      - {series: 'depthwall_stage_latency_seconds_bucket{instance="night", venue="X", stage="book", le="1"}', values: '0+2x20'}
      - {series: 'depthwall_stage_latency_seconds_bucket{instance="night", venue="X", stage="book", le="+Inf"}', values: '0+2x20'}
      - {series: 'depthwall_stage_latency_seconds_count{instance="night", venue="X", stage="book"}', values: '0+2x20'}
      - {series: 'depthwall_line_configured{instance="night", venue="X", line="a"}', values: '1x20'}
      - {series: 'depthwall_stage_latency_seconds_bucket{instance="file", venue="X", stage="book", le="1"}', values: '0+1000x20'}
      - {series: 'depthwall_stage_latency_seconds_bucket{instance="file", venue="X", stage="book", le="+Inf"}', values: '0+1000x20'}
      - {series: 'depthwall_stage_latency_seconds_count{instance="file", venue="X", stage="book"}', values: '0+1000x20'}
      - {series: 'depthwall_line_configured{instance="file", venue="X", line="a"}', values: '0x20'}
      - {series: 'depthwall_ingest_to_pixel_seconds_bucket{instance="slow-wall", le="0.2"}', values: '0+1000x20'}
      - {series: 'depthwall_ingest_to_pixel_seconds_bucket{instance="slow-wall", le="+Inf"}', values: '0+1000x20'}
      - {series: 'depthwall_ingest_to_pixel_seconds_count{instance="slow-wall"}', values: '0+1000x20'}
      - {series: 'depthwall_build_info{instance="slow-wall", backend="gpu"}', values: '1x20'}
      - {series: 'depthwall_ingest_to_pixel_seconds_bucket{instance="cpu-wall", le="0.2"}', values: '0+1000x20'}
      - {series: 'depthwall_ingest_to_pixel_seconds_bucket{instance="cpu-wall", le="+Inf"}', values: '0+1000x20'}
      - {series: 'depthwall_ingest_to_pixel_seconds_count{instance="cpu-wall"}', values: '0+1000x20'}
      - {series: 'depthwall_build_info{instance="cpu-wall", backend="cpu"}', values: '1x20'}
      - {series: 'depthwall_ingest_to_pixel_seconds_bucket{instance="fast-wall", le="0.1"}', values: '0+1000x20'}
      - {series: 'depthwall_ingest_to_pixel_seconds_bucket{instance="fast-wall", le="+Inf"}', values: '0+1000x20'}
      - {series: 'depthwall_ingest_to_pixel_seconds_count{instance="fast-wall"}', values: '0+1000x20'}
      - {series: 'depthwall_build_info{instance="fast-wall", backend="gpu"}', values: '1x20'}
      - {series: 'depthwall_ingest_to_pixel_seconds_bucket{instance="night-wall", le="1"}', values: '0+2x20'}
      - {series: 'depthwall_ingest_to_pixel_seconds_bucket{instance="night-wall", le="+Inf"}', values: '0+2x20'}
      - {series: 'depthwall_ingest_to_pixel_seconds_count{instance="night-wall"}', values: '0+2x20'}
      - {series: 'depthwall_build_info{instance="night-wall", backend="gpu"}', values: '1x20'}
    alert_rule_test:
      - {alertname: DepthwallLatencyOverBudget, eval_time: 4m, exp_alerts: []}
      - alertname: DepthwallLatencyOverBudget
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, instance: slow, venue: X, stage: book}
            exp_annotations:
              summary: Packet to book for X is slow on slow
              description: The 99th percentile is 7.5ms.
              runbook: &slow docs/runbook.md#depthwalllatencyoverbudget
          - exp_labels: {severity: warning, instance: slow-wall}
            exp_annotations:
              summary: Packet to pixel is slow on slow-wall
              description: The 99th percentile is 198ms.
              runbook: *slow

  - name: checksum mismatch
    interval: 1m
    input_series:
      - {series: 'depthwall_link_checksum_mismatches_total{instance="long-running", source="n"}', values: '0x14 1x25'}
      - {series: 'depthwall_start_timestamp_seconds{instance="long-running"}', values: '0x40'}
      - {series: 'depthwall_link_checksum_mismatches_total{instance="scraped-late", source="n"}', values: '_x15 1x25'}
      - {series: 'depthwall_start_timestamp_seconds{instance="scraped-late"}', values: '_x15 870x25'}
      - {series: 'depthwall_link_checksum_mismatches_total{instance="restarted", source="n"}', values: '_x11 3x3 0x25'}
      - {series: 'depthwall_start_timestamp_seconds{instance="restarted"}', values: '_x11 0x3 870x25'}
    alert_rule_test:
      - {alertname: DepthwallChecksumMismatch, eval_time: 14m, exp_alerts: []}
      - alertname: DepthwallChecksumMismatch
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, instance: long-running, source: "n"}
            exp_annotations:
              summary: Books from n failed their checksum on long-running
              description: &mismatch The copy differed from the source's, so it was marked stale and fetched again.
              runbook: &mismatch-entry docs/runbook.md#depthwallchecksummismatch
          - exp_labels: {severity: critical, instance: scraped-late, source: "n"}
            exp_annotations: {summary: Books from n failed their checksum on scraped-late, description: *mismatch, runbook: *mismatch-entry}
      - {alertname: DepthwallChecksumMismatch, eval_time: 26m, exp_alerts: []}

  - name: clock offset
    interval: 1m
    input_series:
      - {series: 'depthwall_link_clock_offset_seconds{instance="agg", source="behind"}', values: '-0.005x15'}
      - {series: 'depthwall_link_clock_uncertainty_seconds{instance="agg", source="behind"}', values: '0.001x15'}
      - {series: 'depthwall_link_up{instance="agg", source="behind"}', values: '1x15'}
      - {series: 'depthwall_link_clock_offset_seconds{instance="agg", source="far-away"}', values: '0.005x15'}
      - {series: 'depthwall_link_clock_uncertainty_seconds{instance="agg", source="far-away"}', values: '0.02x15'}
      - {series: 'depthwall_link_up{instance="agg", source="far-away"}', values: '1x15'}
      - {series: 'depthwall_link_clock_offset_seconds{instance="agg", source="gone"}', values: '0.005x15'}
      - {series: 'depthwall_link_clock_uncertainty_seconds{instance="agg", source="gone"}', values: '0.001x15'}
      - {series: 'depthwall_link_up{instance="agg", source="gone"}', values: '1 0x14'}
    alert_rule_test:
      - {alertname: DepthwallClockOffset, eval_time: 9m, exp_alerts: []}
      - alertname: DepthwallClockOffset
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: agg, source: behind}
            exp_annotations:
              summary: The clocks of behind and agg disagree
              description: They are at least 4ms apart.
              runbook: docs/runbook.md#depthwallclockoffset

  - name: wall frozen
    interval: 30s
    input_series:
      - {series: 'depthwall_frames_total{instance="hung"}', values: '0+1800x10 18000x9'}
      - {series: 'depthwall_frames_total{instance="one-fps"}', values: '0+30x20'}
      - {series: 'depthwall_frames_total{instance="restarted"}', values: '0+1800x5 0+1800x14'}
    alert_rule_test:
      - {alertname: DepthwallWallFrozen, eval_time: 3m, exp_alerts: []}
      - alertname: DepthwallWallFrozen
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, instance: hung}
            exp_annotations:
              summary: The wall on hung is frozen
              description: It has drawn no frame for over a minute, so its screen may show old prices as live.
              runbook: docs/runbook.md#depthwallwallfrozen

  - name: node down
    interval: 1m
    input_series:
      - {series: 'up{job="depthwall", instance="dead"}', values: '1x19 0x9 1x15'}
      - {series: 'up{job="depthwall", instance="restarted"}', values: '1x9 0 0 1x33'}
      - {series: 'up{job="another-product", instance="not-ours"}', values: '0x45'}
      - {series: 'depthwall_link_up{instance="agg", source="node:7001"}', values: '1x19 0x9 1x15'}
      - {series: 'up{job="rack/depthwall-wall", instance="deleted-pod"}', values: '1x19 stale'}
      - {series: 'up{job="depthwall-node", instance="replaced-pod"}', values: '1x19 stale'}
      - {series: 'up{job="depthwall-node", instance="its-successor"}', values: '_x21 1x24'}
    alert_rule_test:
      - {alertname: DepthwallNodeDown, eval_time: 11m, exp_alerts: []}
      - alertname: DepthwallNodeDown
        eval_time: 23m
        exp_alerts:
          - exp_labels: {severity: critical, job: depthwall, instance: dead}
            exp_annotations:
              summary: dead is down
              description: &down A node, aggregator or wall has not answered for two minutes, or is no longer a target.
              runbook: &down-entry docs/runbook.md#depthwallnodedown
          - exp_labels: {severity: critical, instance: agg, source: "node:7001"}
            exp_annotations: {summary: "agg cannot reach node:7001", description: *down, runbook: *down-entry}
          - exp_labels: {severity: critical, job: rack/depthwall-wall, instance: deleted-pod}
            exp_annotations: {summary: deleted-pod is down, description: *down, runbook: *down-entry}
      - {alertname: DepthwallNodeDown, eval_time: 36m, exp_alerts: []}
