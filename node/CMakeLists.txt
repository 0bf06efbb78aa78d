depthwall_library(depthwall_node
  SOURCES capture/binary_file_source.cpp capture/capture_flows.cpp capture/decompress.cpp capture/input_stream.cpp
          capture/message_runs.cpp capture/open_capture.cpp capture/pcap_reader.cpp capture/pcap_source.cpp
          capture/pcap_writer.cpp capture/recorder.cpp dpdk/igmp.cpp
          recovery/cboe_repairs.cpp recovery/cboe_spin.cpp recovery/connection.cpp recovery/credentials.cpp
          recovery/glimpse.cpp recovery/iex_replay.cpp recovery/nyse_refresh.cpp recovery/nyse_session.cpp
          recovery/packet_stream.cpp recovery/recovery.cpp recovery/refill.cpp recovery/repair_lines.cpp
          recovery/repair_protocol.cpp recovery/rerequester.cpp recovery/snapshot.cpp
          channel.cpp channel_keeper.cpp channel_marks.cpp ingest.cpp line_meters.cpp line_socket.cpp load_meters.cpp
          missing_ranges.cpp node.cpp packet_header.cpp replay_packets.cpp replayer.cpp sequencer.cpp session_label.cpp
          session_tracker.cpp trade_ledger.cpp trading_hours.cpp udp_source.cpp venue.cpp
  PUBLIC depthwall_kernels depthwall_link depthwall_service
  PRIVATE PkgConfig::isal PkgConfig::zstd)

# DPDK's flags choose a processor and force an include, so they stay within the libraries that use its headers.
function(depthwall_dpdk_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;ABSENT;PUBLIC")
  if(dpdk_FOUND)
    depthwall_library(${name} SOURCES ${arg_SOURCES} PUBLIC ${arg_PUBLIC} PRIVATE PkgConfig::dpdk)
    target_compile_definitions(${name} PRIVATE ALLOW_EXPERIMENTAL_API)
  else()
    depthwall_library(${name} SOURCES ${arg_ABSENT} PUBLIC ${arg_PUBLIC})
  endif()
endfunction()

depthwall_dpdk_library(depthwall_dpdk
  SOURCES dpdk/dpdk_source.cpp dpdk/environment.cpp dpdk/mbuf_pool.cpp dpdk/port.cpp
  ABSENT dpdk/dpdk_absent.cpp
  PUBLIC depthwall_node)
