// What every receiver of live lines is told, and the recording that any of them may make.
#pragma once

#include <optional>

#include "common/base/metrics.hpp"
#include "common/market/records.hpp"
#include "node/capture/recorder.hpp"

namespace depthwall {

struct LinesConfig {
  std::string venue;
  Feed feed;
  std::vector<Address> lines;  // Line A's addresses, then as many of line B's.
  Address interface;
  RecorderConfig recording;  // With no path, none.
  std::optional<Address> interface_b;
  u32 addresses = 1;  // For each line.

  [[nodiscard]] u32 line_count() const { return lines.size() / addresses; }
  [[nodiscard]] Address interface_of(std::size_t line) const {
    return line == 0 ? interface : interface_b.value_or(interface);
  }
};

class LineRecording {
 public:
  LineRecording(const LinesConfig& config, Metrics& metrics) {
    if (config.recording.path.empty()) return;
    recorder_ = std::make_unique<Recorder>(config.recording);
    unrecorded_ =
        &metrics.counter("packets_unrecorded_total", "Packets left out of the recording.", {{"venue", config.venue}});
  }

  [[nodiscard]] bool is_on() const { return recorder_ != nullptr; }

  void add(const Address& line, std::span<const Datagram> datagrams) {
    if (recorder_) recorder_->add(line, datagrams);
  }

  void count_unrecorded() {
    if (recorder_) unrecorded_->set(recorder_->dropped());
  }

 private:
  std::unique_ptr<Recorder> recorder_;
  Meter* unrecorded_ = nullptr;
};

}  // namespace depthwall
