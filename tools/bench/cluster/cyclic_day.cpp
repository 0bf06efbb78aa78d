#include "tools/bench/cluster/cyclic_day.hpp"

#include <fmt/core.h>

#include "common/base/parallel.hpp"
#include "tools/bench/engine/round_trip.hpp"
#include "tools/bench/level_checksum.hpp"
#include "tools/reference/reference_book.hpp"
#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::bench {
namespace {

constexpr std::string_view kSession = "SIMCYCLIC1";
constexpr std::size_t kBlockBytesMax = sim::SimFeed::kPacketBytesMax - kMoldHeaderBytes;
constexpr std::size_t kLocateOffset = 1;
constexpr std::size_t kTimeOffset = 5;

u64 quote_checksum(u64 locate, Side side, Price price, u64 shares) {
  return shares == 0 ? 0 : checksum_of(locate, side, std::array{Level{price, shares}});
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
  add_stamp();
  sum_reference();
}

void CyclicDay::begin_packet(std::size_t first_byte) {
  if (!packets_.empty()) add_stamp();
  packets_.push_back({first_byte, offsets_.size(), 0, 0, static_cast<u32>(stamp_offsets_.size()), 0});
}

// For the latest message.
void CyclicDay::add_stamp() {
  stamp_offsets_.push_back(kMoldHeaderBytes + offsets_.back() + kTimeOffset);
  ++packets_.back().stamps;
}

void CyclicDay::append(sim::Encoder& encoder, const sim::Event& event) {
  std::size_t at = blocks_.size();
  for (u32 blocks = encoder.encode(event, blocks_); blocks > 0; --blocks) {
    const std::size_t bytes = 2 + load_big<2>(&blocks_[at]);
    const bool is_single = config_.has_one_message_packets && lap_start_ != 0 && packets_.back().count != 0;
    if (is_single || packets_.back().bytes + bytes > kBlockBytesMax) begin_packet(at);
    Packet& packet = packets_.back();
    offsets_.push_back(packet.bytes + 2);
    if (packet.count == 0 ||
        std::string_view("ECPQ").find(static_cast<char>(blocks_[at + 2])) != std::string_view::npos)
      add_stamp();
    packet.bytes += bytes;
    ++packet.count;
    at += bytes;
  }
}

// The simulator's orders never leave their symbol, so each symbol has a reference of its own.
void CyclicDay::sum_reference() {
  std::vector<std::vector<const u8*>> by_locate(config_.profile.symbols + 1);
  for (const Packet& packet : std::span(packets_).first(turn_)) {
    for (const u16 offset : std::span(offsets_).subspan(packet.first_message, packet.count)) {
      const u8* message = &blocks_[packet.first_byte + offset];
      by_locate.at(load_big<2>(message + kLocateOffset)).push_back(message);
    }
  }
  ladders_at_turn_.resize(by_locate.size());
  for_each_in_parallel(by_locate.size(), usable_cores(), [&](std::size_t locate) {
    ReferenceBook reference;
    for (const u8* message : by_locate[locate]) reference.apply(Feed::kItch, {message, load_big<2>(message - 2)});
    for (const auto& [key, book] : reference.books()) {
      for (const Side side : {kBid, kAsk}) {
        const std::vector<Level> levels = book.levels(side, config_.depth);
        ladders_at_turn_[locate] += checksum_of(locate, side, levels);
        if (!levels.empty())
          std::atomic_ref(quotes_at_turn_) += quote_checksum(locate, side, levels[0].price, levels[0].shares);
      }
    }
  });
}

std::size_t CyclicDay::lap_packet_bytes_max() const {
  return kMoldHeaderBytes + std::ranges::max(std::span(packets_).subspan(lap_start_), {}, &Packet::bytes).bytes;
}

std::size_t CyclicDay::write_packet(std::size_t packet, u64 sequence, u8* out) const {
  const Packet& from = packets_[packet];
  std::memcpy(out, kSession.data(), kSession.size());
  store_big<8>(out + 10, sequence);
  store_big<2>(out + 18, from.count);
  u8* blocks = out + kMoldHeaderBytes;
  std::memcpy(blocks, &blocks_[from.first_byte], from.bytes);
  if (!is_opening(packet)) {
    for (const u16 offset : std::span(offsets_).subspan(from.first_message, from.count)) {
      store_big<6>(blocks + offset + kTimeOffset, opened_at_);
    }
  }
  return kMoldHeaderBytes + from.bytes;
}

void CyclicDay::restamp(std::size_t packet, u64 sequence, Nanos since_opening, u8* written) const {
  store_big<8>(written + 10, sequence);
  for (const u16 offset : std::span(stamp_offsets_).subspan(packets_[packet].first_stamp, packets_[packet].stamps))
    store_big<6>(written + offset, opened_at_ + since_opening);
}

void CyclicDay::prefetch_stamps(std::size_t packet, const u8* written) const {
  for (const u16 offset : std::span(stamp_offsets_).subspan(packets_[packet].first_stamp, packets_[packet].stamps))
    __builtin_prefetch(written + offset, 1);
}

std::string CyclicDay::venue_name() const { return fmt::format("SIM-{:c}", static_cast<char>('A' + config_.venue)); }

Holdings Holdings::of(const VenueImage& image) {
  Holdings holdings{0, checksum_of(image), image.info.messages, image.incomplete_symbols()};
  for (const auto& [name, symbol] : image.by_name()) {
    for (const Side side : {kBid, kAsk})
      holdings.quotes +=
          quote_checksum(symbol->symbol, side, symbol->quote().prices[side], symbol->quote().shares[side]);
  }
  return holdings;
}

bool CyclicDay::agrees_at_turn(const VenueImage& image) const {
  std::vector<u32> deep;
  for (const auto& [name, symbol] : image.by_name()) {
    if (symbol->has_depth()) deep.push_back(symbol->symbol);
  }
  return !deep.empty() && agrees_at_turn(Holdings::of(image), deep);
}

bool CyclicDay::agrees_at_turn(const Holdings& holdings, std::span<const u32> deep) const {
  u64 ladders = 0;
  for (const u32 locate : deep) ladders += ladders_at_turn_.at(locate);
  const u64 until_turn = packets_[turn_].first_message;
  const u64 lap = offsets_.size() - opening_messages();
  return holdings.ladders == ladders && holdings.quotes == quotes_at_turn_ && holdings.incomplete_symbols == 0 &&
         holdings.messages >= until_turn && (holdings.messages - until_turn) % lap == 0;
}

}  // namespace depthwall::bench
