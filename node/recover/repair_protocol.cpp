#include "node/recover/repair_protocol.hpp"

#include <map>

#include "node/recover/gap_request.hpp"
#include "node/recover/repair_lines.hpp"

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
    return {config_.rerequest || !config_.channel_requests.empty(), kReplyMessages, false,
            replays ? kGapBeforeReplay : UINT64_MAX, replays};
  }

  int receive(Sequencer& sequencer, Nanos /*now*/) override {
    int replies = 0;
    for (const auto& [number, server] : servers_) replies += offer_repairs(*server, reply_, sequencer, 0);
    return replies;
  }

  void ask(const Channel& channel, u64 first, u64 end, Nanos /*now*/) override {
    if (!config_.rerequest && channel.number() >= config_.channel_requests.size()) return;
    const u8 number = config_.rerequest ? 0 : channel.number();
    std::unique_ptr<Connection>& server = servers_[number];
    if (!server) server = dial(number);
    server->send(gap_request(feed_, channel.session(), first, end));
  }

  // By taking a new port.
  void forget_session() override {
    for (auto& [number, server] : servers_) server = dial(number);
  }

  std::unique_ptr<SnapshotRecovery> refill(const Channel& channel, bool books_are_wrong, Nanos now) override {
    if (feed_ == Feed::kItch) return fetch_glimpse(config_.refill, config_.credentials, snapshot_bytes_max_, now);
    const Dial& server = config_.refill ? config_.refill : config_.channel_refills[channel.number()];
    return fetch_iex_replay(server, channel, books_are_wrong, now);
  }

 private:
  std::unique_ptr<Connection> dial(u8 number) {
    return config_.rerequest ? config_.rerequest() : config_.channel_requests[number]();
  }

  Feed feed_;
  const RecoveryConfig& config_;
  std::size_t snapshot_bytes_max_;
  std::map<u8, std::unique_ptr<Connection>> servers_;  // By channel, unless one serves them all.
  Bytes reply_ = Bytes(65536);
};

}  // namespace

RequestLimits request_limits_of(Feed feed) {
  // Cboe allows 320 in any second and 1,500 in any minute. NYSE counts only by the day, which a flood would use up.
  if (!names_sessions(feed)) return {.per_second = 20, .at_once = 298};
  return {};
}

std::unique_ptr<RepairProtocol> speak_protocol(Feed feed, const RecoveryConfig& config,
                                               std::size_t snapshot_bytes_max) {
  if (feed == Feed::kPitch) return speak_cboe(config, snapshot_bytes_max);
  if (feed == Feed::kPillar) return speak_nyse(config, snapshot_bytes_max);
  return std::make_unique<DatagramRepairs>(feed, config, snapshot_bytes_max);
}

}  // namespace depthwall
