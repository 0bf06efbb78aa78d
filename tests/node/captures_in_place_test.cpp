// A plain capture whose packets the engine reads where the file's threads put them.
#include <gmock/gmock.h>

#include <thread>

#include "node/capture/open_capture.hpp"
#include "node/capture/venues/venue_reader.hpp"
#include "tests/support/capture_files.hpp"
#include "tests/support/files.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

class CaptureInPlace : public testing::Test {
 protected:
  // The first packets are copied while the venue is found. The rest go round the chunks more than once.
  static constexpr std::size_t kBytes = VenueReader::kLookaheadBytes + 24 * Chunk::kBytesMax;

  struct Result {
    std::size_t packets = 0;   // Up to the first that is not as it was sent.
    std::size_t in_place = 0;  // Those with a frame's headers between them and the one before.
    std::string damage;
  };

  // Their sizes differ, so chunks end in every part of a record.
  CaptureInPlace() {
    for (u64 sequence = 1, bytes = 0; bytes < kBytes; bytes += packets.back().size()) {
      const Messages messages(1 + packets.size() % 37, Itch().add(sequence, 'B', 1, 5000));
      packets.push_back(mold_packet(sequence, messages));
      sequence += messages.size();
    }
  }

  // The engine is as slow as can be: it takes nothing until the source has stood still for a while.
  [[nodiscard]] Result read(const Bytes& file, u32 slots = 1U << 17) const {
    const auto source = open_capture(folder.write("file", file), {}, kFlatOut, {.backend = Backend{}});
    RxRing ring({}, slots, std::size_t{8} << 20);
    Sequencer sequencer(source->feed(), ring, kSecond);
    Result result;
    while (!source->finished() || !sequencer.is_caught_up()) {
      for (int idle = 0; idle < 10; ++idle) {
        while (source->step(sequencer, 0) + sequencer.step(source->gap_clock(0), source->finished()) != 0) idle = 0;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
      for (const u8* end = nullptr; !ring.is_drained(); ring.reclaim(ring.tail() + 1)) {
        const PacketDescriptor& packet = ring.packet(ring.tail());
        if (!std::ranges::equal(ByteView(packet.address, packet.length), packets.at(result.packets))) return result;
        ++result.packets;
        result.in_place += end != nullptr && packet.address == end + kBetweenPackets ? 1 : 0;
        end = packet.address + packet.length;
        sequencer.note_applied(ring.tail(), 1);
      }
    }
    result.damage = source->damage();
    return result;
  }

  [[nodiscard]] TimedPcap one_line() const {
    TimedPcap capture;
    for (const Bytes& packet : packets) capture.add(packet);
    return capture;
  }

  static constexpr std::size_t kBetweenPackets = 10 + 16 + 42;  // A trailer, a record's header and a frame's.
  TempFolder folder;
  Messages packets;
};

TEST_F(CaptureInPlace, PacketsLastUntilTheEngineHasReadThem) {
  const Bytes file = one_line();
  for (const u32 slots : {1U << 17, 1U << 11}) {  // The chunks run out first, and then the ring's slots do.
    const Result result = read(file, slots);
    EXPECT_EQ(result.packets, packets.size());
    EXPECT_GT(result.in_place, packets.size() / 2);
    EXPECT_EQ(result.damage, "");
  }
}

TEST_F(CaptureInPlace, CopiesAndRepeatsMayComeBetween) {
  TimedPcap capture;
  for (std::size_t i = 0; i < packets.size(); ++i) {
    if (i % 5000 == 4999) capture.time += 3 * kSecond;
    if (i % 101 == 50) {
      for (const Bytes& fragment : fragments(udp(packets[i]), 32, static_cast<u16>(i))) capture.add_ip(fragment);
    } else if (i % 997 != 500) {
      capture.add(packets[i]);
    }
    if (i >= 2) capture.add(packets[i - 2], 26478);
  }
  EXPECT_EQ(read(capture).packets, packets.size());
}

TEST_F(CaptureInPlace, OtherTrafficMayFillEveryChunk) {
  TimedPcap capture;
  for (const Bytes& packet : std::span(packets).first(packets.size() - 1)) capture.add(packet);
  for (int i = 0; i < 400; ++i) capture.add(Bytes(60'000, 7), 53);
  capture.add(packets.back());
  EXPECT_EQ(read(capture).packets, packets.size());
}

TEST_F(CaptureInPlace, AFileMayBeCutWhereAChunkEnds) {
  Bytes file = one_line();
  file.resize(kBytes);
  const Result result = read(file);
  std::size_t whole = 0;
  std::size_t end = 24;
  while (end + kBetweenPackets + packets[whole].size() <= kBytes) end += kBetweenPackets + packets[whole++].size();
  EXPECT_EQ(result.packets, whole);
  EXPECT_THAT(result.damage, HasSubstr("cut short in the record at byte " + std::to_string(end)));
}

}  // namespace
}  // namespace depthwall::test
