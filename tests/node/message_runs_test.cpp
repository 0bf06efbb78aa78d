#include "feeds/itch/message_runs.hpp"

#include <gtest/gtest.h>

#include "tests/support/messages.hpp"

namespace depthwall::test {
namespace {

Messages adds(u64 count) {
  Messages messages;
  for (u64 id = 1; id <= count; ++id) messages.push_back(id % 3 == 0 ? Itch().remove(id) : Itch().add(id, 'B', 1, 5));
  return messages;
}

// The messages that the runs hold, which must lie end to end.
Messages cut(const Bytes& file, std::size_t slice_bytes, std::size_t unreadable = SIZE_MAX) {
  Bytes room(file.size());
  std::vector<MessageRun> runs;
  const auto fill = [&](std::size_t offset, std::span<u8> slice) {
    std::ranges::copy(ByteView(file).subspan(offset, slice.size()), slice.begin());
    return offset != unreadable;
  };
  ParallelCutter(slice_bytes, 3).fill_and_cut(room, fill, runs);
  Messages messages;
  const u8* next = room.data();
  for (const MessageRun& run : runs) {
    EXPECT_EQ(next, &room[run.offset]);
    for (u16 message = 0; message < run.count; ++message, next += 2 + load_big<2>(next)) {
      messages.emplace_back(next + 2, next + 2 + load_big<2>(next));
    }
    EXPECT_EQ(next, room.data() + run.offset + run.bytes);
  }
  return messages;
}

TEST(ParallelCutter, FindsEveryMessageWhereverSlicesFall) {
  const Messages messages = adds(2000);
  for (const std::size_t slice_bytes : {7, 100, 1401, 4096, 1 << 20}) {
    EXPECT_EQ(cut(binary_file(messages), slice_bytes), messages) << slice_bytes;
  }
}

TEST(ParallelCutter, IsNotMisledByALongMessageThatHoldsOthers) {
  Messages messages = adds(600);
  messages[300] = Fields().big(1, '?').raw(binary_file(adds(1000))).big(1, 0);
  EXPECT_EQ(cut(binary_file(messages), 4096), messages);
}

TEST(ParallelCutter, StopsAtAZeroLengthAndBeforeAMessageCutShort) {
  Messages messages = adds(2000);
  Bytes file = binary_file(messages);
  file.pop_back();
  EXPECT_EQ(cut(file, 4096), adds(1999));
  messages[700].clear();
  EXPECT_EQ(cut(binary_file(messages), 4096), adds(700));
}

TEST(ParallelCutter, GivesNothingWhenASliceCannotBeRead) {
  EXPECT_TRUE(cut(binary_file(adds(2000)), 4096, 8192).empty());
}

}  // namespace
}  // namespace depthwall::test
