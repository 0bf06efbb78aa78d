// Captures whose frames carry the time at which their messages were stamped.
#pragma once

#include "common/base/time_text.hpp"
#include "tests/support/capture_files.hpp"
#include "tests/support/order_messages.hpp"

namespace depthwall::test {

inline Nanos instant(const std::string& time) { return parse_time(time, "a test's time").first_from(0); }

class DatedCapture {
 public:
  DatedCapture& packet(Nanos unix_time, const Bytes& payload) {
    const Bytes frame = ethernet(udp(payload));
    file_.little(4, unix_time / kSecond).little(4, unix_time % kSecond);
    file_.little(4, frame.size()).little(4, frame.size()).raw(frame);
    return *this;
  }

  // The rest are for ITCH. Each gives a packet of one message.
  DatedCapture& session(const std::string& name) {
    session_ = name;
    next_ = 1;
    return *this;
  }
  DatedCapture& event(const std::string& time, char code) { return send(time, at(time).start('S').letter(code)); }
  DatedCapture& bid(const std::string& time, u32 shares, u32 dollars) {
    return send(time, at(time).add(next_, 'B', shares, dollars * 10'000));
  }
  DatedCapture& trade(const std::string& time, u32 shares, u32 dollars) {
    return send(time, at(time).hidden(shares, dollars * 10'000, next_));
  }
  DatedCapture& heartbeat(const std::string& time) { return packet(instant(time), mold_packet(next_, {}, session_)); }

  operator Bytes() const { return file_; }

 private:
  static Itch at(const std::string& time) { return {.time = new_york_time_of_day(instant(time))}; }

  DatedCapture& send(const std::string& time, const Bytes& message) {
    return packet(instant(time), mold_packet(next_++, Messages{message}, session_));
  }

  Fields file_ = Fields().raw(pcap({}, 1, false, 0xA1B23C4D));
  std::string session_ = "DAY1";
  u64 next_ = 1;
};

}  // namespace depthwall::test
