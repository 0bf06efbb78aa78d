#include "tools/bench/cluster/cyclic_day.hpp"

#include <fmt/core.h>

#include "common/base/parallel.hpp"
#include "common/market/ladder.hpp"
#include "tools/bench/engine/round_trip.hpp"
#include "tools/reference/reference_book.hpp"
#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::bench {
namespace {

constexpr std::string_view kSession = "SIMCYCLIC1";
constexpr std::size_t kBlockBytesMax = sim::SimFeed::kPacketBytesMax - kMoldHeaderBytes;
constexpr std::size_t kCacheLineBytes = 64;
constexpr std::size_t kLocateOffset = 1;
constexpr std::size_t kTimeOffset = 5;

u64 checksum(std::size_t locate, Side side, std::span<const Level> levels) {
  u64 sum = 0;
  for (const Level& level : levels) sum += level_checksum(static_cast<u16>(locate), side, level);
  return sum;
}

}  // namespace

CyclicDay::CyclicDay(const CyclicDayConfig& config) : config_(config) {
  const sim::ExchangeConfig market{.profile = config.profile, .venue = config.venue, .threads = usable_cores()};
  sim::Exchange exchange(market);
  const std::size_t opening = exchange.opening_events();
  std::vector<sim::Event> events(opening + config.events_out);
  exchange.generate(events);
  opened_at_ = events[opening - 1].time;
  const RoundTrip trip(events, opening, config.profile.symbols);

  blocks_.reserve(40 * (events.size() + config.events_out));
  const std::unique_ptr<sim::Encoder> encoder = sim::make_encoder(Feed::kItch, {config.profile.symbols, market.seed});
  const RoundTrip::Emit emit = [&](const sim::Event& event) { append(*encoder, event); };
  begin_packet(0);
  std::ranges::for_each(std::span(events).first(opening), emit);
  lap_start_ = packets_.size();
  begin_packet(blocks_.size());
  trip.go_out(emit);
  turn_ = packets_.size();
  begin_packet(blocks_.size());
  trip.come_back(emit);
  checksum_at_turn_ = reference_checksum();
}

void CyclicDay::begin_packet(std::size_t first_byte) { packets_.push_back({first_byte, offsets_.size(), 0, 0}); }

void CyclicDay::append(sim::Encoder& encoder, const sim::Event& event) {
  std::size_t at = blocks_.size();
  for (u32 blocks = encoder.encode(event, blocks_); blocks > 0; --blocks) {
    const std::size_t bytes = 2 + load_big<2>(&blocks_[at]);
    if (packets_.back().bytes + bytes > kBlockBytesMax) begin_packet(at);
    Packet& packet = packets_.back();
    offsets_.push_back(packet.bytes + 2);
    packet.bytes += bytes;
    ++packet.count;
    at += bytes;
  }
}

// The simulator's orders never leave their symbol, so each symbol has a reference of its own.
u64 CyclicDay::reference_checksum() const {
  std::vector<std::vector<const u8*>> by_locate(config_.profile.symbols + 1);
  for (const Packet& packet : std::span(packets_).first(turn_)) {
    for (const u16 offset : std::span(offsets_).subspan(packet.first_message, packet.count)) {
      const u8* message = &blocks_[packet.first_byte + offset];
      by_locate.at(load_big<2>(message + kLocateOffset)).push_back(message);
    }
  }
  std::atomic<u64> sum{0};
  for_each_in_parallel(by_locate.size(), usable_cores(), [&](std::size_t locate) {
    ReferenceBook reference;
    for (const u8* message : by_locate[locate]) reference.apply(Feed::kItch, {message, load_big<2>(message - 2)});
    for (const auto& [key, book] : reference.books()) {
      for (const Side side : {kBid, kAsk}) sum += checksum(locate, side, book.levels(side, config_.depth));
    }
  });
  return sum;
}

std::size_t CyclicDay::write_packet(std::size_t packet, u64 sequence, Nanos since_opening, u8* out) const {
  const Packet& from = packets_[packet];
  std::memcpy(out, kSession.data(), kSession.size());
  store_big<8>(out + 10, sequence);
  store_big<2>(out + 18, from.count);
  u8* blocks = out + kMoldHeaderBytes;
  std::memcpy(blocks, &blocks_[from.first_byte], from.bytes);
  if (!is_opening(packet)) {
    const Nanos time = opened_at_ + since_opening;
    for (const u16 offset : std::span(offsets_).subspan(from.first_message, from.count)) {
      store_big<6>(blocks + offset + kTimeOffset, time);
    }
  }
  // Packets fall due one or two at a time, too few for the processor to see a stream.
  const Packet& next = packets_[after(packet)];
  for (std::size_t at = 0; at < next.bytes; at += kCacheLineBytes) {
    __builtin_prefetch(&blocks_[next.first_byte + at]);
    __builtin_prefetch(blocks + from.bytes + at, 1);
  }
  return kMoldHeaderBytes + from.bytes;
}

std::string CyclicDay::venue_name() const { return fmt::format("SIM-{:c}", static_cast<char>('A' + config_.venue)); }

bool CyclicDay::agrees_at_turn(const VenueImage& image) const {
  u64 sum = 0;
  for (const auto& [name, symbol] : image.by_name()) {
    for (const Side side : {kBid, kAsk}) sum += checksum(symbol->number, side, symbol->ladder(side));
  }
  const u64 until_turn = packets_[turn_].first_message;
  const u64 lap = offsets_.size() - opening_messages();
  const VenueInfo& info = image.info;
  return sum == checksum_at_turn_ && image.incomplete_symbols() == 0 && info.messages >= until_turn &&
         (info.messages - until_turn) % lap == 0;
}

}  // namespace depthwall::bench
