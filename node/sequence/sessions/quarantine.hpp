// Suspect packets in the order of their arrival, kept within the venue's buffer until they are believed or dropped.
#pragma once

#include <deque>

#include "node/sequence/sequencing.hpp"

namespace depthwall {

class Quarantine {
 public:
  explicit Quarantine(Sequencing& venue) : venue_(venue) {}
  Quarantine(const Quarantine&) = delete;
  Quarantine& operator=(const Quarantine&) = delete;
  ~Quarantine() {
    while (!packets_.empty()) drop_oldest();
  }

  // What does not fit becomes a gap if the rest are believed.
  void add(const Arrival& arrival, ByteView packet, bool is_counted = false) {
    if (venue_.held_bytes + venue_.suspect_bytes >= venue_.window.buffer_bytes) {
      venue_.counters.unbuffered += is_counted ? 0 : 1;
      return;
    }
    packets_.push_back({arrival, {packet.begin(), packet.end()}, is_counted});
    venue_.suspect_bytes += packets_.back().size();
    venue_.suspects += is_counted ? 0 : 1;
  }

  void drop_oldest() { venue_.counters.duplicates += pop().is_counted ? 0 : 1; }

  void release_into(std::vector<Suspect>& believed) {
    while (!packets_.empty()) believed.push_back(pop());
  }

  [[nodiscard]] const std::deque<Suspect>& packets() const { return packets_; }

 private:
  Suspect pop() {
    Suspect oldest = std::move(packets_.front());
    packets_.pop_front();
    venue_.suspect_bytes -= oldest.size();
    venue_.suspects -= oldest.is_counted ? 0 : 1;
    return oldest;
  }

  Sequencing& venue_;
  std::deque<Suspect> packets_;
};

}  // namespace depthwall
