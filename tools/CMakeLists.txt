depthwall_library(depthwall_tools
  SOURCES bench/throughput.cpp bench/verifier.cpp
          reference/reference_book.cpp
          sim/encoder.cpp sim/exchange.cpp sim/fair_price.cpp sim/matching_book.cpp sim/order_flow.cpp sim/output.cpp
          sim/profile.cpp sim/sim_feed.cpp
  PUBLIC depthwall_node depthwall_wall)

add_executable(depthwall
  cli/aggregator_command.cpp cli/bench_command.cpp cli/book_command.cpp cli/book_format.cpp cli/demo_command.cpp
  cli/main.cpp cli/node_command.cpp cli/progress_bar.cpp cli/shared_flags.cpp cli/sim_command.cpp cli/status_command.cpp
  cli/wall_command.cpp cli/wall_flags.cpp)
target_compile_definitions(depthwall PRIVATE DEPTHWALL_VERSION="${PROJECT_VERSION}")
target_link_libraries(depthwall PRIVATE depthwall_tools nlohmann_json::nlohmann_json)
