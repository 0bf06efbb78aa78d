#include "node/recovery/repair_protocol.hpp"

#include "node/recovery/gap_request.hpp"
#include "node/recovery/repair_lines.hpp"

namespace depthwall {
namespace {

// MoldUDP64 and IEX-TP: a request is a datagram, and so is its answer.
class DatagramRepairs final : public RepairProtocol {
 public:
  DatagramRepairs(Feed feed, const RecoveryConfig& config, std::size_t snapshot_bytes_max)
      : feed_(feed), config_(config), snapshot_bytes_max_(snapshot_bytes_max) {}

  [[nodiscard]] Terms terms() const override {
    constexpr u64 kReplyMessages = 28;  // That many of ITCH's longest fit in one reply.
    // A replay costs the books nothing, unlike a snapshot, and is much quicker than many requests.
    constexpr u64 kGapBeforeReplay = 2000;
    const bool replays = feed_ != Feed::kItch;
    return {static_cast<bool>(config_.rerequest), kReplyMessages, false, replays ? kGapBeforeReplay : UINT64_MAX,
            replays};
  }

  int receive(Sequencer& sequencer, Nanos /*now*/) override {
    return server_ ? offer_repairs(*server_, reply_, sequencer, 0) : 0;
  }

  void ask(const Channel& channel, u64 first, u64 end, Nanos /*now*/) override {
    if (!server_) server_ = config_.rerequest();
    server_->send(gap_request(feed_, channel.session(), first, end));
  }

  // By taking a new port.
  void forget_session() override {
    if (server_) server_ = config_.rerequest();
  }

  std::unique_ptr<Refill> refill(const Channel& channel, bool books_are_wrong, Nanos now) override {
    return feed_ == Feed::kItch ? fetch_glimpse(config_.refill, config_.credentials, snapshot_bytes_max_, now)
                                : fetch_iex_replay(config_.refill, channel, books_are_wrong, now);
  }

 private:
  Feed feed_;
  const RecoveryConfig& config_;
  std::size_t snapshot_bytes_max_;
  std::unique_ptr<Connection> server_;
  Bytes reply_ = Bytes(65536);
};

}  // namespace

RequestLimits request_limits_of(Feed feed) {
  // Cboe allows 320 in any second and 1,500 in any minute. NYSE counts only by the day, which a flood would use up.
  if (has_channels(feed)) return {.per_second = 20, .at_once = 298};
  return {};
}

std::unique_ptr<RepairProtocol> speak_protocol(Feed feed, const RecoveryConfig& config,
                                               std::size_t snapshot_bytes_max) {
  if (feed == Feed::kPitch) return speak_cboe(config, snapshot_bytes_max);
  if (feed == Feed::kPillar) return speak_nyse(config, snapshot_bytes_max);
  return std::make_unique<DatagramRepairs>(feed, config, snapshot_bytes_max);
}

}  // namespace depthwall
