depthwall_library(depthwall_node
  SOURCES capture/binary_file_source.cpp capture/decompress.cpp capture/input_stream.cpp capture/message_runs.cpp
          capture/open_capture.cpp capture/pcap_reader.cpp capture/pcap_source.cpp capture/pcap_writer.cpp
          capture/recorder.cpp capture/udp_frame.cpp line_socket.cpp replayer.cpp
          ingest.cpp node.cpp packet_header.cpp sequencer.cpp session_tracker.cpp trade_ledger.cpp udp_source.cpp venue.cpp
  PUBLIC depthwall_kernels depthwall_link depthwall_service
  PRIVATE PkgConfig::isal PkgConfig::zstd)
