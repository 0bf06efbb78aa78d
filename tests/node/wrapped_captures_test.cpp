// Captures from taps and mirror ports: wrapped, in fragments, or cut short.
#include <random>

#include "common/base/error.hpp"
#include "node/capture/frames/ip_fragments.hpp"
#include "node/capture/replayer.hpp"
#include "tests/support/read_capture.hpp"
#include "tests/support/wrapped_frames.hpp"

namespace depthwall::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class WrappedCaptures : public ReadsCaptures {
 protected:
  // The packet of that number, from 0. Each has 60 orders of 100 shares.
  static Bytes packet(u64 number, u16 port = 26477, u32 to = kGroup) {
    Messages orders;
    for (u64 id = 1; id <= 60; ++id) orders.push_back(Itch().add(60 * number + id, 'B', 100, 5000));
    return udp(mold_packet(60 * number + 1, orders), port, to);
  }

  void add(const Messages& packets) {
    for (const Bytes& ip : packets) capture.add_ip(ip);
  }

  TimedPcap capture;
};

TEST_F(WrappedCaptures, EveryWrapperGivesThePlainCapturesBook) {
  for (const auto& [name, link_type, wrap] : wrappers())
    EXPECT_EQ(read(pcap({wrap(packet(0)), wrap(packet(1))}, link_type)), "ABC12000") << name;
}

TEST_F(WrappedCaptures, AFeedMayUseATunnelsPort) {
  for (const u16 port : {4754, 4789, 4790, 6081, 6635, 37008})
    EXPECT_EQ(read(pcap({ethernet(packet(0, port))})), "ABC6000") << port;
}

TEST_F(WrappedCaptures, FragmentsMayComeInAnyOrderTwiceAndOnBothLinesAtOnce) {
  Messages parts;
  for (u16 number = 0; number < 4; ++number) {
    const Bytes ip = packet(number, 26477, kGroup + number % 2);
    for (int copy = 0; copy < 2; ++copy) std::ranges::copy(fragments(ip, 800, number / 2), std::back_inserter(parts));
  }
  for (int round = 0; round < 5; ++round) {
    std::ranges::shuffle(parts, std::mt19937(round));
    capture = {};
    add(parts);
    EXPECT_EQ(read(capture), "ABC24000") << round;
    EXPECT_THAT(notices, testing::IsEmpty());
  }
}

TEST_F(WrappedCaptures, ASenderMayGiveEveryDatagramTheSameId) {
  for (u64 number = 0; number < 3; ++number) add(fragments(packet(number), 1480, 0));
  EXPECT_EQ(read(capture), "ABC18000");
}

TEST_F(WrappedCaptures, BothATunnelAndWhatItCarriesMayBeInFragments) {
  u16 id = 0;
  for (const Bytes& inner : fragments(packet(0), 1480, 1)) add(fragments(vxlan(ethernet(inner)), 512, ++id));
  EXPECT_EQ(read(capture), "ABC6000");

  Messages frames;
  for (const Bytes& part : fragments(ipv4(4, packet(0)), 1232, 1)) {
    const u64 place = load_big<2>(&part[6]);
    const Fields header = Fields().big(2, 0x0400).big(2, (place & 0x1FFF) << 3 | place >> 13).big(4, 77);
    frames.insert(frames.begin(), frame_of(0x86DD).raw(ipv6(44, Fields(header).raw({part.begin() + 20, part.end()}))));
  }
  EXPECT_EQ(read(pcap(frames)), "ABC6000");
}

TEST_F(WrappedCaptures, AReplaySendsWholePackets) {
  add(fragments(vxlan(ethernet(packet(0))), 1480, 1));
  Messages sent;
  Replayer replayer(open_capture(folder.write("file", Bytes(capture)), {}, kFlatOut), 0,
                    [&](ByteView bytes, u32) { sent.emplace_back(bytes.begin() + sizeof(SessionId), bytes.end()); });
  while (!replayer.finished()) replayer.step(0);
  const Bytes plain = packet(0);
  EXPECT_THAT(sent, ElementsAre(Bytes(plain.begin() + 28 + sizeof(SessionId), plain.end())));
}

TEST_F(WrappedCaptures, ADatagramThatNeverCompletesIsALossEvenAtTheEnd) {
  for (const bool is_tunnelled : {false, true}) {
    const auto sent = [&](u64 number) { return is_tunnelled ? vxlan(ethernet(packet(number))) : packet(number); };
    for (const std::size_t kept : {0, 1}) {
      capture = {};
      add({sent(0), fragments(sent(1), 1480, 1)[kept]});
      EXPECT_EQ(read(capture), "ABC6000?");
      EXPECT_THAT(suspicions, ElementsAre("datagrams that lack some of their IP fragments: 1, the first in frame 2"));
      add({sent(2)});
      EXPECT_EQ(read(capture), "ABC12000?");
      EXPECT_THAT(suspicions, ElementsAre(HasSubstr("IP fragments"), HasSubstr("61 to 120")));
    }
  }
}

TEST_F(WrappedCaptures, TheOtherLineMakesUpForALostFragmentAndOtherTrafficsDoNotCount) {
  add({packet(0), packet(0, 26478), fragments(packet(1), 1480, 1)[0], packet(1, 26478)});
  add({fragments(udp(Bytes(2000), 53, kCollector), 1480, 2)[1]});
  EXPECT_EQ(read(capture), "ABC12000");
  EXPECT_THAT(notices, ElementsAre(HasSubstr("IP fragments: 1,")));
}

TEST_F(WrappedCaptures, HalvesOfTwoDatagramsWithOneIdFailTheChecksum) {
  const auto with_checksum = [](Bytes ip) {
    u64 sum = 17 + ip.size() - 20;
    for (std::size_t at = 12; at < ip.size(); at += 2) sum += load_big<2>(&ip[at]);
    store_big<2>(&ip[26], 0xFFFF - sum % 0xFFFF);
    return ip;
  };
  add(fragments(with_checksum(packet(0)), 1480, 1));
  add({fragments(with_checksum(packet(1)), 1480, 2)[0], fragments(with_checksum(packet(2)), 1480, 2)[1]});
  EXPECT_EQ(read(capture), "ABC6000?");
}

TEST_F(WrappedCaptures, HalvesThatComeASecondApartAreOfTwoDatagrams) {
  add({packet(0), fragments(packet(1), 1480, 0)[0]});
  capture.time += kSecond;
  add({fragments(packet(2), 1480, 0)[1]});
  EXPECT_EQ(read(capture), "ABC6000?");
}

TEST(IpFragments, GivesUpTheOldestDatagramPastEitherLimit) {
  IpFragments fragments;
  const Bytes block(8);
  for (u32 id = 0; id <= IpFragments::kDatagramsMax; ++id) {
    EXPECT_FALSE(fragments.take_lost(id));
    EXPECT_FALSE(fragments.add({.id = id}, {0, 8, false, block}, id, id));
  }
  const auto lost_by = [&](Nanos time) {
    std::vector<u32> ids;
    while (const std::optional<IpFragments::Lost> lost = fragments.take_lost(time)) ids.push_back(lost->key.id);
    return ids;
  };
  EXPECT_THAT(lost_by(0), ElementsAre(0));
  EXPECT_THAT(lost_by(IpFragments::kWaitMax + 3), ElementsAre(1, 2));
}

TEST_F(WrappedCaptures, AShortSnapshotLengthIsNamed) {
  capture.snapshot_length = 96;
  add({packet(0)});
  EXPECT_THAT([&] { read(capture); },
              testing::ThrowsMessage<Failure>(HasSubstr("snapshot length cuts packets at 96 bytes")));
  capture.add(mold_packet(61, Messages{Itch().start('S').letter('Q')}));
  EXPECT_EQ(read(capture), "?");
  EXPECT_THAT(suspicions, Contains(HasSubstr("snapshot length of 96 bytes: 1, the first in frame 1")));
}

TEST_F(WrappedCaptures, AMirrorThatTruncatesIsToldFromASnapshotLength) {
  Bytes cut = ethernet(packet(1));
  cut.resize(128);
  EXPECT_EQ(read(pcap({ethernet(packet(0)), ethernet(vxlan(cut))})), "ABC6000?");
  EXPECT_THAT(suspicions, ElementsAre(HasSubstr("before they were captured")));
}

}  // namespace
}  // namespace depthwall::test
