#include "feeds/itch/message_runs.hpp"

#include <algorithm>

#include "common/base/parallel.hpp"

namespace depthwall {
namespace {

bool looks_like_messages(ByteView bytes, std::size_t at) {
  for (int message = 0; message < 4; ++message) {
    if (at + 4 > bytes.size()) return false;
    const std::size_t length = load_big<2>(&bytes[at]);
    if (length == 0 || length != itch::whole_bytes(bytes[at + 2], bytes[at + 3])) return false;
    at += 2 + length;
  }
  return true;
}

std::size_t guess_start(ByteView bytes, std::size_t from) {
  for (std::size_t at = from; at < from + kRunBytes; ++at) {
    if (looks_like_messages(bytes, at)) return at;
  }
  return from;
}

}  // namespace

std::size_t cut_runs(ByteView bytes, std::size_t at, std::vector<MessageRun>& runs) {
  while (true) {
    const std::size_t begin = at;
    u16 count = 0;
    RunBoundary boundary;
    for (; at < begin + kRunBytes && at + 2 <= bytes.size(); ++count) {
      // Each length waits for the one before, so the usual zero high byte is kept out of that chain.
      std::size_t length = bytes[at + 1];
      if (bytes[at] != 0) [[unlikely]] {
        length = load_big<2>(&bytes[at]);
      }
      if (length == 0 || at + 2 + length > bytes.size()) break;
      if (boundary.comes_before(&bytes[at + 2], length) && count != 0) break;
      at += 2 + length;
    }
    if (count == 0) return at;
    const bool starts_day = is_start_of_day(bytes.subspan(begin + 2, load_big<2>(&bytes[begin])));
    runs.push_back({static_cast<u32>(begin), static_cast<u32>(at - begin), count, starts_day});
  }
}

void ParallelCutter::fill_and_cut(std::span<u8> room, const Fill& fill, std::vector<MessageRun>& runs) {
  slices_.resize((room.size() + slice_bytes_ - 1) / slice_bytes_);
  for_each_in_parallel(slices_.size(), threads_, [&](std::size_t number) {
    const std::size_t begin = number * slice_bytes_;
    const std::span<u8> so_far = room.first(lesser(begin + slice_bytes_, room.size()));
    Slice& slice = slices_[number];
    slice.filled = fill(begin, so_far.subspan(begin));
    slice.guess = number == 0 ? 0 : guess_start(so_far, begin);
    slice.runs.clear();
    slice.end = cut_runs(so_far, slice.guess, slice.runs);
  });
  if (!std::ranges::all_of(slices_, &Slice::filled)) return;

  std::size_t at = 0;
  for (const Slice& slice : slices_) {
    at = cut_runs(room.first(slice.guess), at, runs);
    if (at != slice.guess) continue;
    runs.insert(runs.end(), slice.runs.begin(), slice.runs.end());
    at = slice.end;
  }
  cut_runs(room, at, runs);
}

}  // namespace depthwall
