// What decoding a single frame refuses.
#include <gmock/gmock.h>

#include <functional>
#include <limits>

#include "tests/support/images.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

std::string fault_in(const std::function<void(TestVenue&)>& spoil) {
  TestVenue venue = venue_named("XNAS");
  spoil(venue);
  Frame frame{};
  return decode_frame(frame_of(venue), frame);
}

TEST(Frames, ANoticeWithAFieldOutOfRangeIsRefused) {
  const auto fault_with = [](const Imbalance& imbalance) {
    return fault_in([&](TestVenue& venue) { venue.apply(Changes{.imbalances = {{7, imbalance}}}); });
  };
  EXPECT_EQ(fault_with({}), "");
  for (const Imbalance& imbalance :
       {Imbalance{.time = kLastInstant + 1}, Imbalance{.price = kPriceMax + 1},
        Imbalance{.side = std::bit_cast<Side>(u8{2})}, Imbalance{.auction = std::bit_cast<Auction>(u8{3})}})
    EXPECT_THAT(fault_with(imbalance), HasSubstr("out of range"));
}

TEST(Frames, AVenueNameWithBytesAfterItsEndIsRefused) {
  EXPECT_THAT(fault_in([](TestVenue& venue) { venue.info.venue.back() = 'x'; }), HasSubstr("out of range"));
}

TEST(Frames, ABarWhoseTurnoverIsNoNumberIsRefused) {
  const auto fault_with = [](double turnover) {
    const Addressed<Bar> bar{{}, {.turnover = turnover}};
    return fault_in([&](TestVenue& venue) { venue.apply(FrameRows{.bars = {&bar, 1}}); });
  };
  EXPECT_EQ(fault_with(-0.001), "") << "a break may leave a little less than nothing";
  EXPECT_THAT(fault_with(std::numeric_limits<double>::quiet_NaN()), HasSubstr("out of range"));
  EXPECT_THAT(fault_with(std::numeric_limits<double>::infinity()), HasSubstr("out of range"));
}

TEST(Frames, AnyFlippedBitIsNoticed) {
  TestVenue venue = venue_named("XNAS");
  venue.channels.resize(2);
  venue.apply(Changes().symbol(7, "ABC").level(7, kBid, 10, 100).trade(7, 10, 5).prior_close(7, 9));
  Bytes bytes = frame_of(venue, 0, 0);
  Frame frame{};
  ASSERT_EQ(decode_frame(bytes, frame), "");
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    bytes[bit / 8] ^= 1U << bit % 8;
    EXPECT_NE(decode_frame(bytes, frame), "") << "bit " << bit;
    bytes[bit / 8] ^= 1U << bit % 8;
  }
}

}  // namespace
}  // namespace depthwall::test
