#include "node/archive/part_watch.hpp"

#include <fmt/core.h>

#include <utility>

#include "common/base/time_text.hpp"
#include "proto/archive.pb.h"

namespace depthwall::archive {
namespace {

std::string when(Nanos time) { return format_instant(is_instant(time) ? time : 0); }

}  // namespace

std::string PartWatch::at_end(Nanos last) const {
  if (stage_ == Stage::kOpen)
    return fmt::format("the recording was cut at {}, as by a kill or a full disk: it was never closed", when(last));
  if (stage_ == Stage::kGoesOn)
    return fmt::format("the recording goes on after {}, in a part that is missing", when(last));
  return {};
}

std::string PartWatch::take(const Note& note, Nanos last) {
  if (note.has_packets_left_out()) {
    left_out_ += note.packets_left_out();
    return fmt::format("packets were left out of the recording after {}, for a disk that was full or slow", when(last));
  }
  if (note.has_end()) stage_ = note.end().goes_on() ? Stage::kGoesOn : Stage::kClosed;
  if (!note.has_header()) return {};
  const u32 part = note.header().part();
  const bool is_next = std::exchange(part_, part).value_or(part - 1) + 1 == part;
  std::string lack = is_next && stage_ == Stage::kGoesOn ? "" : at_end(last);
  if (stage_ == Stage::kClosed && part != 0 && !is_next)
    lack = fmt::format("a part of the recording is missing after {}", when(last));
  stage_ = Stage::kOpen;
  return lack;
}

}  // namespace depthwall::archive
