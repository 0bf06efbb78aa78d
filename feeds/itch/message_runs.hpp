// Cuts a stretch of an ITCH BinaryFILE into packet-sized runs of whole messages, on several cores.
//
// Only the message before says where a message starts. So each slice is cut from a guessed start, and its runs stand
// only if the slices before it end exactly there. A wrong guess costs time and nothing else.
#pragma once

#include <functional>

#include "common/base/bytes.hpp"
#include "feeds/itch/decoder.hpp"

namespace depthwall {

inline constexpr std::size_t kRunBytes = 1400;  // A run ends with the message that reaches this.

struct MessageRun {
  u32 offset;
  u32 bytes;
  u16 count;
  bool starts_day;
};

inline bool is_start_of_day(ByteView message) {
  if (message.size() <= itch::kHeaderBytes) return false;
  message = message.subspan(itch::session_bytes(message[0]));
  return message[0] == 'S' && message.size() > itch::kHeaderBytes && message[itch::kHeaderBytes] == 'O';
}

// A run is dated by its first stamp, so it must not reach across midnight or a change of the clocks. The top byte of
// its stamps, which counts spans of 18 minutes, is therefore the same. A system event, which may begin another day,
// also comes first in its run.
class RunBoundary {
 public:
  // For each message of one run, and then the message after. True if it may not follow those before it.
  bool comes_before(const u8* message, std::size_t length) {
    if (length <= itch::kHeaderBytes) return false;
    message += itch::session_bytes(message[0]);
    if (message[5] == top_byte_ && message[0] != 'S') [[likely]]
      return false;
    top_byte_ = message[5];
    return true;
  }

 private:
  int top_byte_ = -1;
};

// Appends the runs from `at`, a message's start, up to a zero length or a message that `bytes` does not hold whole.
// Returns where they end.
std::size_t cut_runs(ByteView bytes, std::size_t at, std::vector<MessageRun>& runs);

class ParallelCutter {
 public:
  // Fills the slice that starts at `offset`, or says that it could not. Called on any thread.
  using Fill = std::function<bool(std::size_t offset, std::span<u8> slice)>;

  ParallelCutter(std::size_t slice_bytes, unsigned threads) : slice_bytes_(slice_bytes), threads_(threads) {}

  // Fills `room` and appends the messages that cut_runs() would from its start; none, if a fill failed.
  void fill_and_cut(std::span<u8> room, const Fill& fill, std::vector<MessageRun>& runs);

 private:
  struct alignas(64) Slice {
    bool filled = false;
    std::size_t guess = 0;
    std::size_t end = 0;
    std::vector<MessageRun> runs;
  };

  std::size_t slice_bytes_;
  unsigned threads_;
  std::vector<Slice> slices_;
};

}  // namespace depthwall
