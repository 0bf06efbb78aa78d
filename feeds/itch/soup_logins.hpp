// A saved SoupBinTCP stream numbers its messages only through its logins. One after a reconnection may repeat
// messages, skip some, or begin another session.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "common/base/memory_image.hpp"
#include "feeds/itch/soup.hpp"

namespace depthwall {

class SoupLogins {
 public:
  // These two take a login's payload. One that asks for the first message again builds the books anew.
  [[nodiscard]] bool begins_other_session(ByteView login) const {
    const bool is_renamed = !session_.empty() && text_of(login).substr(0, soup::kSessionLetters) != session_;
    return wanted_ > 1 && (is_renamed || sequence_in(login) == 1);
  }

  void accept(ByteView login) {
    if (begins_other_session(login)) *this = {};
    session_ = text_of(login).substr(0, soup::kSessionLetters);
    next_ = sequence_in(login);
    if (next_ <= wanted_ || !loss_.empty()) return;
    loss_ = wanted_ == 1 ? fmt::format("the input begins mid-session, at sequence {}", next_)
                         : fmt::format("a gap: sequences {} to {} are missing", wanted_, next_ - 1);
  }

  // Counts a message. False if it has come before.
  bool take_message() {
    if (next_++ < wanted_) return false;
    wanted_ = next_;
    return true;
  }

  // The session's first, or nothing.
  [[nodiscard]] const std::string& loss() const { return loss_; }

  // For a checkpoint, which has no loss before it.
  void save(ImageWriter& writer) const {
    writer.put_list(session_);
    writer.put(next_, wanted_);
  }
  void restore(ImageReader& reader) {
    reader.take_list(session_);
    reader.take(next_, wanted_);
  }

 private:
  static std::string_view text_of(ByteView bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }
  static u64 sequence_in(ByteView login) {
    return std::max<u64>(soup::read_number(text_of(login).substr(soup::kSessionLetters)).value_or(1), 1);
  }

  std::string session_;
  u64 next_ = 1;  // In the stream.
  u64 wanted_ = 1;
  std::string loss_;
};

}  // namespace depthwall
