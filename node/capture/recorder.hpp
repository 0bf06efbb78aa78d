// Saves datagrams as rotating pcap files. A thread of its own writes them, so a slow or full disk costs only the
// recording's packets, which are counted.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "common/base/descriptor.hpp"
#include "node/receive/line_socket.hpp"

namespace depthwall {

struct RecorderConfig {
  std::string path;  // After day.pcap come day.0001.pcap and so on. A file that holds anything is passed over.
  u64 file_megabytes = 1024;
};

class Recorder {
 public:
  static constexpr std::size_t kWaitingBytesMax = std::size_t{64} << 20;

  // Throws when the first file cannot be written.
  explicit Recorder(RecorderConfig config);

  // Never waits for the disk.
  void add(const Address& line, std::span<const Datagram> datagrams);

  // Writes what is waiting, and stops the writer.
  void finish() { writer_ = {}; }

  [[nodiscard]] u64 saved() const { return saved_.load(std::memory_order_relaxed); }
  [[nodiscard]] u64 dropped() const { return dropped_.load(std::memory_order_relaxed); }

 private:
  void open_next_file();
  [[nodiscard]] std::size_t write_some(ByteView bytes) const;
  void save(ByteView records);
  void write_until_stopped(const std::stop_token& stop);

  RecorderConfig config_;
  u32 next_number_ = 0;
  std::string file_name_;
  Descriptor file_{-1};
  u64 file_bytes_ = 0;
  bool is_failing_ = false;
  std::atomic<u64> saved_{0};
  std::atomic<u64> dropped_{0};

  std::mutex mutex_;
  std::condition_variable_any nap_;
  Bytes waiting_;  // Whole records.
  std::jthread writer_;
};

}  // namespace depthwall
