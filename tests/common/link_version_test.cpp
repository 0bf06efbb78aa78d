// A peer from another release is refused, in words that say what to do.
#include "common/control/server.hpp"
#include "tests/support/images.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

struct EmptyMarket final : Market {
  [[nodiscard]] std::vector<const VenueImage*> venues() const override { return {}; }
  void describe(control::Status& /*status*/) const override {}
  void add_books(const BookQuery& /*query*/, control::Books& /*books*/) const override {}
};

TEST(LinkVersion, AServerRefusesEveryOther) {
  Metrics metrics;
  Server server({}, 0, metrics);
  EmptyMarket market;
  Nanos now = kHour;
  for (const u32 version : {1U, kLinkVersion - 1U, kLinkVersion + 1U}) {
    control::Request request;
    request.mutable_hello()->set_format_version(version);
    ControlCall call(server.address(), request);
    std::optional<control::Reply> reply;
    ASSERT_TRUE(eventually([&] {
      server.step(market, now += kMillisecond);
      reply = call.reply();
      return reply.has_value();
    }));
    EXPECT_THAT(reply.value_or(control::Reply{}).error(), HasSubstr("run one release on every host"));
  }
}

TEST(LinkVersion, AFrameOfAnotherIsNotRead) {
  const TestVenue venue = venue_named("XNAS");
  Bytes bytes = frame_of(venue);
  store_little<2>(&bytes.at(offsetof(FrameHeader, version)), kLinkVersion - 1);
  Frame frame{};
  EXPECT_THAT(decode_frame(bytes, frame), HasSubstr("link format version"));
}

}  // namespace
}  // namespace depthwall::test
