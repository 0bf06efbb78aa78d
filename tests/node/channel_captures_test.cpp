// Captures of feeds with channels, in which nothing but the packets says which address is what.
#include "node/capture/open_capture.hpp"
#include "node/capture/pcap_writer.hpp"
#include "node/ingest.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/files.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ChannelCaptures : public testing::Test {
 protected:
  void add(u16 port, const Bytes& packet) {
    Bytes header(kRecordHeaderBytes);
    write_record_header(header.data(), packet.size(), time, {}, {0xE9FC0001, port});
    file.raw(header).raw(packet);
  }

  // Each book's name and best bid's size, or `?` if it is not trusted.
  std::string read(const std::optional<TypedTime>& at = {}) {
    const auto header = pcap_file_header(65535);
    EngineConfig config = small_engine();
    if (at) config.until = kNever;
    Ingest ingest(
        open_capture(folder.write("day", Fields().raw({header.begin(), header.end()}).raw(file)), {}, kFlatOut), {},
        config);
    if (at) ingest.stop_at(*at);
    while (!ingest.finished()) ingest.step(0);
    suspicions = ingest.suspicions();
    std::map<std::string, std::string> sizes;
    for (const FullBook& book : ingest.engine().books()) {
      const State state = std::ranges::find(ingest.channels(0), book.channel, &ChannelStatus::channel)->state;
      sizes[book.name] = is_trusted(state) ? std::to_string(book.sides[kBid].at(0).shares) : "?";
    }
    std::string text;
    for (const auto& [name, size] : sizes) text.append(name).append(size);
    return text;
  }

  void open_pillar(u16 port, u8 channel, const Pillar& symbol, u8 delivery = 11) {
    add(port, pillar_packet(1, Messages{Pillar::reset(delivery, channel)}, 12));
    add(port,
        pillar_packet(2, Messages{symbol.mapping(), symbol.time(time / kSecond), symbol.add(1, 'B', delivery, 5000)},
                      delivery));
  }

  TempFolder folder;
  Fields file;
  Nanos time = Pillar::kTenOClock * kSecond;
  std::vector<std::string> suspicions;
  const Pillar abc;
  const Pillar xyz{8, "XYZ"};
};

TEST_F(ChannelCaptures, PillarsLinesArePairedByTheirResetsOrTheirSymbolsAndOtherProductsAreSkipped) {
  add(9, pillar_packet(1, Messages{Pillar::reset(0, 1, 3)}, 12));
  open_pillar(1, 1, abc);
  open_pillar(2, 2, xyz);
  add(9, pillar_packet(2, Messages{abc.mapping(3)}));
  open_pillar(11, 1, abc);
  add(11, pillar_packet(5, Messages{abc.add(2, 'B', 1, 5000)}));
  add(12, pillar_packet(5, Messages{xyz.time()}));
  add(12, pillar_packet(6, Messages{xyz.add(2, 'B', 2, 5000)}));
  add(2, pillar_packet(7, Messages{xyz.add(3, 'B', 3, 5000)}));
  EXPECT_EQ(read(), "ABC12XYZ16");
  EXPECT_THAT(suspicions, testing::IsEmpty());
}

TEST_F(ChannelCaptures, OneOfAnotherProductAloneIsRefused) {
  add(9, pillar_packet(1, Messages{Pillar::reset(0, 1, 3)}, 12));
  add(9, pillar_packet(2, Messages{abc.mapping()}));
  EXPECT_THAT([&] { read(); }, testing::ThrowsMessage<std::runtime_error>(HasSubstr("product 3")));
}

TEST_F(ChannelCaptures, OneWithMoreChannelsThanAVenueCanHaveIsNotWhole) {
  std::string books;
  for (u32 channel = 0; channel < kChannelsMax; ++channel) {
    const std::string name = "S" + std::to_string(1000 + channel);
    open_pillar(1000 + channel, channel, Pillar{channel + 1, name});
    books += name + "11";
  }
  EXPECT_EQ(read(), books);
  EXPECT_THAT(suspicions, testing::IsEmpty());
  // A reset has only a byte for its channel, so one more must come without.
  const Pillar extra{999, "EXTRA"};
  add(99, pillar_packet(2, Messages{extra.mapping(), extra.time(), extra.add(1, 'B', 1, 5000)}));
  add(99, pillar_packet(5, Messages{extra.add(2, 'B', 1, 5000)}));
  read();
  EXPECT_THAT(suspicions, ElementsAre(HasSubstr("more than 256 channels")));
}

TEST_F(ChannelCaptures, AFailoverRebuildsOneChannelAndAnEarlierTimeStillHasItsOldBooks) {
  open_pillar(1, 1, abc);
  open_pillar(2, 2, xyz);
  for (int beat = 0; beat < 120; ++beat, time += kSecond / 2) add(2, pillar_packet(5, {}));
  open_pillar(1, 1, abc, 10);
  EXPECT_EQ(read(), "ABC?XYZ11");
  add(1, pillar_packet(5, Messages{abc.time()}));
  EXPECT_EQ(read(), "ABC10XYZ11");
  EXPECT_EQ(read(TypedTime{.time_of_day = 10 * kHour + kSecond}), "ABC11XYZ11");
}

TEST_F(ChannelCaptures, AUnitThatFallsSilentIsNotTrustedAndAGapGroupOnlyRepairs) {
  const auto order = [](const char* stock, u64 id) { return Messages{Pitch{stock}.add(id, 'B', 1, 5000)}; };
  add(2, pitch_packet(1, order("XYZ", 1), 2));
  for (u64 id = 1; id <= 20; ++id, time += kSecond) {
    if (id != 15) add(1, pitch_packet(id, order("ABC", id)));
    if (id == 15) add(1, pitch_packet(16, {}));
    if (id == 15) add(3, pitch_packet(15, order("ABC", 15)));
    if (id > 15) add(3, pitch_packet(2, order("ABC", 2)));
  }
  EXPECT_EQ(read(), "ABC20XYZ?");
  EXPECT_THAT(suspicions, ElementsAre(HasSubstr("unit 2: nothing has come on it")));
}

}  // namespace
}  // namespace depthwall::test
