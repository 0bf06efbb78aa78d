depthwall_dpdk_library(depthwall_ring_wire
  SOURCES bench/ring_wire.cpp
  ABSENT bench/ring_wire_absent.cpp
  PUBLIC depthwall_dpdk)

depthwall_library(depthwall_tools
  SOURCES bench/cyclic_day.cpp bench/drain.cpp bench/fed_node.cpp bench/frame_log.cpp
          bench/latency_tally.cpp bench/node_process.cpp bench/open_loop.cpp bench/path_costs.cpp bench/round_trip.cpp
          bench/scheduled_source.cpp bench/suite.cpp bench/throughput.cpp bench/verifier.cpp bench/wall_run.cpp
          bench/child_process.cpp bench/receive_paths.cpp bench/rejoin.cpp bench/wall_suite.cpp bench/whole_process.cpp bench/workload.cpp
          bench/failover.cpp bench/link_costs.cpp bench/merge_rate.cpp bench/scrape_cost.cpp bench/stop_time.cpp
          bench/ladder_audit.cpp bench/service_process.cpp bench/soak.cpp bench/research_day.cpp bench/research_suite.cpp
          doctor/finding.cpp doctor/host_checks.cpp doctor/library_checks.cpp doctor/placement.cpp
          reference/reference_backtest.cpp reference/reference_book.cpp reference/reference_modifies.cpp
          reference/reference_ticks.cpp
          research/canvas.cpp research/grid.cpp research/grid_picture.cpp research/sweep_report.cpp research/tick_csv.cpp
          sim/iex_encoder.cpp sim/itch_encoder.cpp sim/pillar_encoder.cpp sim/pitch_encoder.cpp
          sim/cboe_desk.cpp sim/channel_desk.cpp sim/datagram_desk.cpp sim/nyse_desk.cpp
          sim/exchange.cpp sim/fair_price.cpp sim/matching_book.cpp sim/notices.cpp sim/order_flow.cpp
          sim/archive.cpp sim/exchange_server.cpp sim/faults.cpp sim/glimpse_image.cpp sim/live_exchange.cpp
          sim/output.cpp sim/profile.cpp sim/sim_feed.cpp
  PUBLIC depthwall_node depthwall_ring_wire depthwall_wall nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::zstd tomlplusplus::tomlplusplus
  PRECOMPILE nlohmann/json.hpp)

add_executable(depthwall
  cli/aggregator_command.cpp cli/bench_command.cpp cli/book_command.cpp cli/book_format.cpp cli/ctl_command.cpp
  cli/demo_command.cpp cli/main.cpp cli/node_command.cpp cli/progress_bar.cpp cli/shared_flags.cpp cli/sim_command.cpp
  cli/node_line_flags.cpp cli/sim_line_flags.cpp cli/record_command.cpp cli/repair_flags.cpp cli/replay_command.cpp
  cli/doctor_command.cpp cli/keygen_command.cpp cli/link_flags.cpp
  cli/capture_report.cpp cli/sweep_command.cpp cli/tick_input.cpp cli/ticks_command.cpp
  cli/status_command.cpp cli/wall_command.cpp cli/wall_flags.cpp cli/wall_replays.cpp)
target_link_libraries(depthwall PRIVATE depthwall_tools)
precompile_under_sanitizers(depthwall nlohmann/json.hpp)
