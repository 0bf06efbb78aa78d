#include "kernels/book/stream/streamer.hpp"

#include <algorithm>
#include <utility>

#include "feeds/decode.hpp"
#include "feeds/framing.hpp"

namespace depthwall::book {
namespace {

constexpr u32 kInFlightMax = 384;  // Enough to keep the kernel busy. Ending a stream waits for them.
constexpr u32 kPostedAtOnce = 8;   // The kernel starts on them while the next are decoded.
constexpr u32 kPacketMessagesMax = 1024;
static_assert(kInFlightMax + kPacketMessagesMax < kStreamRing);

// The rest change a symbol or a whole book, or search the log, or are too rare to matter.
bool is_ordinary(const Message& message) {
  if (message.describes_symbol) return false;
  switch (message.action) {
    case Action::kNone:
    case Action::kAdd:
    case Action::kReduce:
    case Action::kExecute:
    case Action::kExecuteTo:
    case Action::kDelete:
    case Action::kReplace:
    case Action::kModify:
    case Action::kSetLevel:
    case Action::kSetClock:
    case Action::kImbalance: return true;
    case Action::kTrade: return message.trade_kind != TradeKind::kBreak;
    default: return false;
  }
}

}  // namespace

void Streamer::follow(const BatchReport& report) {
  if (&report != &report_) report_ = report;
  rows_.forget(report.log.logged);
}

u32 Streamer::backlog() const {
  return ring_.is_drained() ? 0 : ring_.head().messages - ring_.packet(ring_.tail()).ordinal;
}

// Only a sound packet is streamed, so that a batch finds and counts whatever is wrong with any other. One without a
// header may lie where the host cannot read it.
bool Streamer::decode(const PacketDescriptor& packet) {
  const Framing framing = packet.framing;
  const DayAnchor day(packet.day);
  const u32 messages = packet.count - packet.skip;
  const u64 first = packet.sequence + packet.skip;
  if (is_bare(framing) || packet.length < header_bytes(framing) || day.is_passed_over() || messages == 0 ||
      messages > std::min(kPacketMessagesMax, kStreamMessages - posted_count_ - decoded_count_) ||
      header_sequence(framing, packet.address) != as_sent(framing, packet.sequence) ||
      (!has_context(engine_.feed) && first != next_sequence_))
    return false;
  BlockWalk walk(framing, packet.address, packet.length);
  u32 length = 0;
  for (u32 skipped = 0; skipped < packet.skip; ++skipped) walk.next(length);
  for (u32 at = 0; at < messages; ++at) {
    const u8* bytes = walk.next(length);
    if (bytes == nullptr) return false;
    // Built in place, since copying what has just been written stalls a CPU.
    auto* decoded = new (&decoded_[decoded_count_ + at])
        StreamedMessage{depthwall::decode(engine_.feed, bytes, length, day), first + at, 0,
                        at + 1 == messages ? Boundary::kPacket : Boundary::kNone};
    if (!is_ordinary(decoded->message)) return false;
    if (has_context(engine_.feed)) decoded->message.channel = packet.channel;
  }
  if (!walk.at_end()) return false;
  decoded_count_ += messages;
  next_sequence_ = first + messages;
  ++next_packet_;
  return true;
}

// Returns the place after the last earlier message that may have the id. One left from another stream can only make
// a message wait needlessly.
u32 Streamer::note_id(u64 id) {
  const u32 last = std::exchange(last_uses_[id * 0x9E3779B97F4A7C15ULL >> (64 - kIdBits)], posted_count_ + 1);
  return last <= posted_count_ ? last : 0;
}

// By ordinary stores. Those that bypass the cache now and then held the stream up for 0.2 ms.
void Streamer::post(u32 place, const StreamedMessage& message) {
  last_tag_ = tag_at(tag_, place + 1);  // An owner may be told to stop there.
  engine_.stream.slots.post(place, message, tag_);
}

void Streamer::post_decoded() {
  const std::span decoded = std::span(decoded_).first(std::exchange(decoded_count_, 0));
  u32 place = posted_count_;
  for (StreamedMessage& one : decoded) {
    const Message& message = one.message;
    one.follows = after_clock_;
    if (is_about_order(message.action)) one.follows = std::max(one.follows, note_id(message.order));
    if (message.action == Action::kReplace) one.follows = std::max(one.follows, note_id(message.other_id));
    if (message.action == Action::kSetClock) after_clock_ = posted_count_ + 1;
    posted_[posted_count_++ % kStreamRing] = {one.boundary == Boundary::kPacket, message.extended, message.shortened,
                                              message.unlisted_code};
  }
  for (const StreamedMessage& one : decoded) post(place++, one);
}

bool Streamer::open() {
  next_packet_ = ring_.tail();
  next_sequence_ = report_.totals.sequence + 1;
  posted_count_ = after_clock_ = 0;
  if (!decode(ring_.packet(next_packet_))) return false;
  tag_ = last_tag_ + 2;
  post_decoded();
  handoff::release(engine_.cursors->stream_tag, tag_);
  is_open_ = true;
  is_ended_ = is_unsettled_ = false;
  prefetched_ = received_ = taken_ = packets_taken_ = 0;
  report_.first_packet = ring_.tail();
  report_.packets = 0;
  report_.phase_ns = {};
  const AnomalyCounts& met = report_.totals.anomalies;
  sums_ = {met[Anomaly::kExtended],       met[Anomaly::kShortened],   met[Anomaly::kUnlistedCode],
           report_.totals.event_time,     report_.totals.open_events, report_.use.orders,
           report_.log.has_suspect_trades};
  return true;
}

void Streamer::feed() {
  constexpr u32 kFetchAhead = 8;
  const u32 head = ring_.head().packets;
  if (is_ended_ || next_packet_ == head) return;
  bool goes_on = backlog() <= backlog_max_;
  while (goes_on && next_packet_ != head && posted_count_ + decoded_count_ - received_ < kInFlightMax) {
    if (head - next_packet_ > kFetchAhead) __builtin_prefetch(ring_.packet(next_packet_ + kFetchAhead).address);
    goes_on = decode(ring_.packet(next_packet_));
    if (decoded_count_ >= kPostedAtOnce) post_decoded();
  }
  post_decoded();
  if (!goes_on) end();
}

void Streamer::end() {
  if (!std::exchange(is_ended_, true)) post(posted_count_, {.boundary = Boundary::kStream});
}

bool Streamer::receive(const MailboxRing<Delta>& deltas, Delta& delta) const {
  const Mailbox<Delta>& mailbox = deltas[received_];
  const u32 tag = tag_at(tag_, received_);
  for (u32 at = 0, pieces = 1; at < pieces; ++at) {
    const Piece piece = load_piece(mailbox.pieces[at]);
    if (piece.tag != tag) return false;
    std::memcpy(reinterpret_cast<u8*>(&delta) + at * sizeof piece.words, piece.words.data(), sizeof piece.words);
    if (at == 0) pieces = Delta::pieces_with(delta.head.words);
  }
  return true;
}

// A delta mostly comes before its ack. Fetching those of several messages together saves a wait for each.
void Streamer::prefetch_deltas() {
  constexpr u32 kFetchAhead = 8;
  const StreamView& stream = engine_.stream;
  for (Ack ack;
       prefetched_ < std::min(posted_count_, received_ + kFetchAhead) && stream.acks.receive(prefetched_, tag_, ack);
       ++prefetched_) {
    __builtin_prefetch(&stream.acks[prefetched_ + 4]);
    for (u32 piece = 0; ack.has_book_delta && piece < 8; piece += 4)
      __builtin_prefetch(&stream.book_deltas[prefetched_].pieces[piece]);
    for (u32 piece = 0; ack.has_trade_delta && piece < 24; piece += 4)
      __builtin_prefetch(&stream.trade_deltas[prefetched_].pieces[piece]);
  }
}

bool Streamer::take_message() {
  prefetch_deltas();
  const StreamView& stream = engine_.stream;
  Ack ack;
  if (!stream.acks.receive(received_, tag_, ack)) return false;
  std::array<Delta, 2> deltas;
  deltas[0].head = deltas[1].head = {};
  if (ack.has_book_delta && !receive(stream.book_deltas, deltas[0])) return false;
  if (ack.has_trade_delta && !receive(stream.trade_deltas, deltas[1])) return false;
  is_unsettled_ = ack.is_unsettled || deltas[0].head.is_unsettled;
  if (is_unsettled_) return false;

  rows_.begin_change();
  rows_.add(deltas[0]);
  if (ack.has_trade_delta) rows_.add(deltas[1]);
  const Posted& message = posted(received_++);
  sums_.extended += message.extended ? 1 : 0;
  sums_.shortened += message.shortened ? 1 : 0;
  sums_.unlisted_codes += message.unlisted_code ? 1 : 0;
  sums_.event_time = std::max(sums_.event_time, u64{ack.time[1]} << 32 | ack.time[0]);
  sums_.open_events += static_cast<u64>(i64{deltas[0].head.events_opened});
  sums_.orders += static_cast<u32>(int{ack.orders_added});
  sums_.has_suspect_trades |= deltas[1].head.is_suspect_trade ? 1 : 0;
  return true;
}

const BatchReport* Streamer::take() {
  const u32 first = taken_;
  u32 packets = 0;
  Sums at_packet_end{};
  while (received_ < posted_count_ && !is_unsettled_) {
    if (received_ == taken_ && !posted(received_).ends_packet) at_packet_end = sums_;
    if (!take_message()) break;
    if (!posted(received_ - 1).ends_packet) continue;
    ++packets;
    taken_ = received_;
    rows_.show();
  }
  const Sums& sums = received_ == taken_ ? sums_ : at_packet_end;
  if (is_unsettled_) end();
  if (packets == 0) return nullptr;
  first_taken_ = first;
  packets_taken_ += packets;
  report_.first_packet += std::exchange(report_.packets, packets);
  report_.messages = taken_ - first;
  SessionTotals& totals = report_.totals;
  totals.sequence += report_.messages;
  totals.messages += report_.messages;
  totals.anomalies[Anomaly::kExtended] = sums.extended;
  totals.anomalies[Anomaly::kShortened] = sums.shortened;
  totals.anomalies[Anomaly::kUnlistedCode] = sums.unlisted_codes;
  totals.event_time = sums.event_time;
  totals.open_events = sums.open_events;
  report_.use.orders = sums.orders;
  report_.log.logged = rows_.logged();
  report_.log.has_suspect_trades = sums.has_suspect_trades;
  return &report_;
}

const BatchReport* Streamer::close(const BatchReport& whole) {
  is_open_ = false;
  opened_tag_ = tag_;
  report_ = whole;
  if (whole.packets == packets_taken_) return nullptr;
  first_taken_ = taken_;
  report_.first_packet += packets_taken_;
  report_.packets -= packets_taken_;
  report_.messages -= taken_;
  report_.phase_ns = {};
  return &report_;
}

void Streamer::cancel() {
  is_open_ = false;
  handoff::release(engine_.cursors->stream_tag, opened_tag_);
}

}  // namespace depthwall::book
