// NYSE's request server. It takes any source id, and has no daily quotas.
#include <algorithm>

#include "feeds/pillar/repair_messages.hpp"
#include "feeds/repair/repair_protocol.hpp"
#include "tools/sim/encode/block_writer.hpp"
#include "tools/sim/repair/channel_server.hpp"

namespace depthwall::sim {
namespace {

class NyseServer final : public ChannelServer {
 public:
  using ChannelServer::ChannelServer;

  std::unique_ptr<StreamService> accept(std::optional<u8> spin_channel) override;

  // A few symbols at a time, so that the feed moves on between them as a real one does.
  void step() override {
    for (u32 channel = 0; channel < feed().channels(); ++channel) {
      for (u32 turn = 0; turn < 4 && refreshes_[channel].wanted != 0; ++turn) refresh_next(channel);
    }
  }

  void begin_refresh(u8 channel) { refreshes_[channel].wanted = std::min(refreshes_[channel].wanted + 1, 2U); }

  void retransmit(u8 channel, u64 first, u64 last) {
    const u64 next = first + resend(channel, first, last + 1);
    if (next > last) return;
    std::array<u8, 10> fields{0, 0, 0, 0, 0, 0, 0, 0, kPillarProduct, static_cast<u8>(channel + 1)};
    store_little<4>(fields.data(), next);
    store_little<4>(&fields[4], last);
    outbox.push_back({Multicast::Group::kRepairs, channel,
                      nyse::packet(nyse::kMessageUnavailable, fields, pillar::kUnavailable, next, now_unix())});
  }

  [[nodiscard]] Nanos now_unix() const { return feed().day().unix_time(feed().time()); }

 private:
  struct Refresh {
    u32 wanted = 0;
    u64 last_symbol = 0;  // That has been sent.
    u64 sequence = 1;     // Of the refresh line.
  };

  // The bodies of one symbol's packets, each with its count.
  [[nodiscard]] std::vector<std::pair<Bytes, u32>> parts_of(u64 index, const SymbolImage& symbol) const {
    constexpr std::size_t kBodyBytes = 1300;
    std::vector<std::pair<Bytes, u32>> parts{{symbol.definition, symbol.status.empty() ? 1 : 2}};
    parts[0].first.insert(parts[0].first.end(), symbol.status.begin(), symbol.status.end());
    for (const auto& [id, order] : symbol.orders) {
      if (parts.back().first.size() > kBodyBytes) parts.emplace_back();
      BlockWriter<false, 2, true> block(parts.back().first);
      block.number<2>(pillar::kAddOnRefresh).number<4>(now_unix() / kSecond).zeros(4).number<4>(index).zeros(4);
      block.number<8>(id)
          .number<4>(order.price)
          .number<4>(order.shares)
          .text(side_code(order.side))
          .text("     ")
          .zeros(1);
      ++parts.back().second;
    }
    return parts;
  }

  void refresh_next(u8 channel) {
    Refresh& refresh = refreshes_[channel];
    const auto symbol = symbols(channel).upper_bound(refresh.last_symbol);
    if (symbol == symbols(channel).end()) {
      refresh.wanted = 0;
      return;
    }
    const bool is_last = std::next(symbol) == symbols(channel).end();
    const u8 not_last = refresh.last_symbol == 0 ? pillar::kFirstRefresh : pillar::kRefresh;
    const std::vector<std::pair<Bytes, u32>> parts = parts_of(symbol->first, symbol->second);
    for (std::size_t part = 0; part < parts.size(); ++part) {
      Bytes packet(kPillarHeaderBytes);
      {
        BlockWriter<false, 2, true> header(packet);
        header.number<2>(pillar::kRefreshHeader).number<2>(part + 1).number<2>(parts.size());
        if (part == 0) header.number<4>(feed().sent_on(channel)).zeros(4);
      }
      const auto& [body, count] = parts[part];
      packet.insert(packet.end(), body.begin(), body.end());
      nyse::write_header(packet.data(), packet.size(), is_last ? u8{pillar::kLastRefresh} : not_last, 1 + count,
                         refresh.sequence, now_unix());
      refresh.sequence += 1 + count;
      outbox.push_back({Multicast::Group::kRefreshes, channel, std::move(packet)});
    }
    refresh.last_symbol = is_last ? 0 : symbol->first;
    refresh.wanted -= is_last ? 1 : 0;
  }

  std::array<Refresh, kChannelsMax> refreshes_;
};

class RequestServer final : public PacketService {
 public:
  explicit RequestServer(NyseServer& repair_server) : PacketService(Framing::kPillar), repair_server_(repair_server) {}

  void tick(Nanos now) override {
    constexpr Nanos kAnswerWithin = 5 * kSecond;
    if (!beat_at_) beat_at_ = now;
    is_done_ |= awaits_answer_ && now - *beat_at_ > kAnswerWithin;
    if (now - *beat_at_ < kMinute) return;
    beat_at_ = now;
    awaits_answer_ = true;
    Bytes heartbeat(kPillarHeaderBytes);
    nyse::write_header(heartbeat.data(), heartbeat.size(), pillar::kHeartbeat, 0, sequence_, repair_server_.now_unix());
    say(heartbeat);
  }

  [[nodiscard]] Nanos patience() const override { return 2 * kMinute; }

 private:
  // The status. A request ends with its source, product and channel.
  u8 serve(ByteView request, bool is_refresh) {
    const ByteView ids = request.last(RequestIds::kSourceLetters + 2);
    const u8 channel = ids[11] - 1;
    if (ids[0] == 0) return '1';
    if (ids[10] != kPillarProduct) return '8';
    if (channel >= repair_server_.feed().channels()) return '7';
    const u64 first = load_little<4>(&request[4]);
    if (is_refresh) {
      if (first != 0 || !repair_server_.config().serves_snapshots) return '9';
      repair_server_.begin_refresh(channel);
      return '0';
    }
    const u64 last = load_little<4>(&request[8]);
    if (last - first >= nyse::kRequestMessagesMax) return '3';
    repair_server_.retransmit(channel, first, last);
    return '0';
  }

  void take(ByteView message, u64 sequence) override {
    const u32 type = pillar::type_of(message.data());
    if (type == nyse::kHeartbeatResponse) {
      awaits_answer_ = false;
      return;
    }
    const bool is_refresh = type == nyse::kRefreshRequest && message.size() == 20;
    const bool is_valid = is_refresh || (type == nyse::kRetransmissionRequest && message.size() == 24);
    std::array<u8, 25> fields{};
    store_little<4>(fields.data(), sequence);
    if (is_valid) std::ranges::copy(message.last(12), &fields[12]);
    if (is_valid && !is_refresh) std::ranges::copy(message.subspan(4, 8), &fields[4]);
    fields[24] = is_valid ? serve(message, is_refresh) : '9';
    say(nyse::packet(nyse::kRequestResponse, fields, pillar::kOriginal, sequence_++, repair_server_.now_unix()));
  }

  NyseServer& repair_server_;
  u64 sequence_ = 1;
  std::optional<Nanos> beat_at_;
  bool awaits_answer_ = false;
};

std::unique_ptr<StreamService> NyseServer::accept(std::optional<u8> /*spin_channel*/) {
  return std::make_unique<RequestServer>(*this);
}

}  // namespace

std::unique_ptr<RepairServer> make_nyse_server(const SimFeed& feed, RepairServerConfig config) {
  return std::make_unique<NyseServer>(feed, std::move(config));
}

}  // namespace depthwall::sim
