// NYSE's refresh of one channel. It is multicast a symbol at a time, and each symbol's book is as of its own sequence.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "feeds/pillar/refresh_clocks.hpp"
#include "feeds/pillar/request_session.hpp"

namespace depthwall {
namespace {

constexpr Nanos kJoinTime = 100 * kMillisecond;  // For the switches to begin forwarding the group.

struct SymbolImage {
  u64 sequence = 0;  // The channel's last message that it includes.
  Bytes messages;
};

// Gathers a refresh's packets into whole symbols. Other members' refreshes share the group, and serve as well.
class RefreshImage {
 public:
  // Returns what is wrong, if anything is.
  std::string_view add(ByteView packet) {
    constexpr u32 kShortHeaderBytes = 8;
    constexpr u32 kFullHeaderBytes = 16;
    if (packet.size() <= kPillarHeaderBytes || load_little<2>(packet.data()) != packet.size()) return {};
    const u8 delivery = packet[2];
    if (is_whole_ && delivery != pillar::kFirstRefresh) return {};
    if (is_whole_) *this = {};
    const u64 sequence = header_sequence(Framing::kPillar, packet.data());
    if (has_begun_ && sequence + packet[3] <= next_) return {};
    if (has_begun_ && sequence != next_) return "packets of the refresh were lost";
    next_ = sequence + packet[3];

    BlockWalk walk(Framing::kPillar, packet.data(), static_cast<u32>(packet.size()));
    u32 length = 0;
    const u8* header = walk.next(length);
    if (header == nullptr || length < kShortHeaderBytes || pillar::type_of(header) != pillar::kRefreshHeader) return {};
    const u64 part = load_little<2>(header + 4);
    // With a single symbol there is no first one. The end of a longer refresh looks the same.
    has_begun_ |=
        part == 1 && (delivery == pillar::kFirstRefresh || (delivery == pillar::kLastRefresh && !has_missed_start_));
    has_missed_start_ |= !has_begun_;
    if (!has_begun_) return {};
    if (part != ++parts_ || (part == 1 && length < kFullHeaderBytes)) return "its packets are out of order";
    if (part == 1) open_ = {load_little<4>(header + 8)};
    open_.messages.insert(open_.messages.end(), header + length, packet.data() + packet.size());
    bytes_ += packet.size();
    sent_second_ = load_little<4>(packet.data() + 8);
    if (part != load_little<2>(header + 6)) return {};
    is_whole_ = delivery == pillar::kLastRefresh;
    return close_symbol();
  }

  [[nodiscard]] bool has_begun() const { return has_begun_; }
  [[nodiscard]] bool is_whole() const { return is_whole_; }
  [[nodiscard]] bool may_be_a_tail() const { return symbols_.size() == 1; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] u64 sent_second() const { return sent_second_; }
  std::map<u32, SymbolImage>& symbols() { return symbols_; }

 private:
  std::string_view close_symbol() {
    parts_ = 0;
    BlockWalk walk(Framing::kBarePillar, open_.messages.data(), static_cast<u32>(open_.messages.size()));
    u32 length = 0;
    const u8* first = walk.next(length);
    const u32 index = first == nullptr ? 0 : pillar::symbol_index_in(first, length);
    while (walk.next(length) != nullptr) {
    }
    if (index == 0 || pillar::type_of(first) != pillar::kSymbolMapping || !walk.at_end())
      return "a packet of it is damaged";
    symbols_[index] = std::move(open_);
    return {};
  }

  std::map<u32, SymbolImage> symbols_;
  SymbolImage open_;
  u64 parts_ = 0;
  u64 next_ = 0;
  u64 sent_second_ = 0;
  std::size_t bytes_ = 0;
  bool has_begun_ = false;
  bool has_missed_start_ = false;
  bool is_whole_ = false;
};

class Refresh final : public SnapshotRecovery {
 public:
  Refresh(NyseSession& session, const Dial& line, std::size_t bytes_max, Nanos now)
      : session_(session), line_(line()), bytes_max_(bytes_max), began_at_(now), heard_at_(now) {}

  int step(RepairSink& /*sink*/, RepairedChannel& channel, Nanos now) override {
    if (held_from_ == 0 && now - began_at_ >= kJoinTime && session_.ask_for_refresh(channel.number())) {
      channel.pause();
      held_from_ = channel.gap_end();
      heard_at_ = now;
    }
    const int packets = held_from_ == 0 ? 0 : download(now);
    if (!outcome && is_downloaded(now)) place(channel);
    if (!outcome) watch(channel, now);
    return packets;
  }

  [[nodiscard]] u64 covers_until() const override { return std::max(held_from_, earliest_ + 1); }

 private:
  // After the end of another member's, our own would follow.
  [[nodiscard]] bool is_downloaded(Nanos now) const {
    return image_.is_whole() && (!image_.may_be_a_tail() || now - heard_at_ >= kServerAnswerMax - kSecond);
  }

  int download(Nanos now) {
    int packets = 0;
    for (; packets < 1024 && !outcome && !is_downloaded(now); ++packets) {
      const std::size_t bytes = line_->receive(datagram_);
      if (bytes == 0) break;
      const std::size_t before = image_.bytes();
      if (const std::string_view flaw = image_.add(std::span(datagram_).first(bytes)); !flaw.empty())
        fail(std::string(flaw));
      if (image_.bytes() > bytes_max_) fail("it holds more orders than --max-orders");
      if (image_.bytes() != before) heard_at_ = now;
      if (!image_.is_whole() || image_.symbols().empty()) continue;
      const auto [first, last] =
          std::ranges::minmax_element(image_.symbols(), {}, [](const auto& one) { return one.second.sequence; });
      earliest_ = first->second.sequence;
      latest_ = last->second.sequence;
    }
    return packets;
  }

  // It can be used once the live messages from its earliest symbol to just after its latest are all held.
  void place(RepairedChannel& channel) {
    if (earliest_ + 1 < held_from_) {
      fail(fmt::format("it begins at sequence {}, before the live packets, which begin at {}", earliest_, held_from_));
      return;
    }
    const auto is_needed = [&](const auto& gap) { return gap.second > earliest_ + 1 && gap.first <= latest_ + 1; };
    if (latest_ >= channel.missing().announced() || std::ranges::any_of(channel.missing().ranges(), is_needed)) return;
    RefreshClocks clocks(latest_, image_.sent_second());
    Snapshot snapshot = books(clocks);
    if (!add_live_messages(channel, clocks, snapshot)) {
      fail("the lines have symbols that it lacks; is each --refresh-line in the order of --line-a?");
      return;
    }
    clocks.add_references(snapshot);
    snapshot.next_sequence = latest_ + 1;
    hand_over(std::move(snapshot), channel);
  }

  Snapshot books(RefreshClocks& clocks) {
    Snapshot snapshot(Feed::kPillar);
    for (auto& [index, symbol] : image_.symbols()) {
      const Bytes messages = std::move(symbol.messages);
      clocks.define(messages);
      BlockWalk walk(Framing::kBarePillar, messages.data(), static_cast<u32>(messages.size()));
      u32 length = 0;
      while (const u8* message = walk.next(length)) snapshot.add({message, length});
    }
    return snapshot;
  }

  // Brings every symbol up to the latest. False when a message concerns a symbol that nothing has defined.
  bool add_live_messages(const RepairedChannel& channel, RefreshClocks& clocks, Snapshot& snapshot) {
    constexpr u64 kMessagesOfProof = 1000;
    std::map<u32, SymbolImage>& symbols = image_.symbols();
    u64 next = 0;
    for (const auto& [first, packet] : channel.held().all()) {
      if (first > latest_ + kMessagesOfProof) break;
      BlockWalk walk(Framing::kPillar, packet.bytes.data(), static_cast<u32>(packet.bytes.size()));
      u32 length = 0;
      for (u64 sequence = first; const u8* message = walk.next(length); ++sequence) {
        if (sequence < next) continue;
        next = sequence + 1;
        const u32 index = pillar::symbol_index_in(message, length);
        if (index != 0 && pillar::type_of(message) == pillar::kSymbolMapping) {
          symbols.try_emplace(index, SymbolImage{sequence - 1});
          clocks.define({message, length});
        }
        clocks.observe(sequence, packet.bytes, {message, length});
        const auto symbol = symbols.find(index);
        if (index != 0 && symbol == symbols.end() && sequence > earliest_) return false;
        const bool is_news = index == 0 || (symbol != symbols.end() && sequence > symbol->second.sequence);
        if (is_news && sequence <= latest_) snapshot.add({message, length});
      }
    }
    return true;
  }

  void watch(const RepairedChannel& channel, Nanos now) {
    const std::optional<std::string>& answer = session_.refresh_answer(channel.number());
    if (std::string ending = line_->ending(); !ending.empty()) {
      fail(std::move(ending));
    } else if (held_from_ == 0 && !session_.hindrance().empty()) {
      fail(std::string(session_.hindrance()));
    } else if (held_from_ != 0 && answer && !answer->empty()) {
      outcome = {.failure = *answer, .is_refusal = true};
    } else if (now - began_at_ >= kDownloadMax) {
      fail("the server is too slow");
    } else if (now - heard_at_ <
               (held_from_ != 0 && answer && !image_.has_begun() ? kServerSilenceMax : kServerAnswerMax)) {
      return;
    } else if (image_.is_whole()) {
      fail(fmt::format("the lines lack messages between its sequences {} and {}", earliest_, latest_));
    } else if (image_.has_begun()) {
      fail("packets of the refresh were lost");
    } else {
      fail(held_from_ != 0 && answer ? "nothing came on --refresh-line" : "the request server does not answer");
    }
  }

  NyseSession& session_;
  std::unique_ptr<Connection> line_;
  std::size_t bytes_max_;
  Nanos began_at_;
  Nanos heard_at_;
  Bytes datagram_ = Bytes(65536);
  RefreshImage image_;
  u64 held_from_ = 0;  // Zero until it has been asked for.
  u64 earliest_ = 0;
  u64 latest_ = 0;
};

}  // namespace

std::unique_ptr<SnapshotRecovery> fetch_refresh(NyseSession& session, const Dial& line, std::size_t bytes_max,
                                                Nanos now) {
  return std::make_unique<Refresh>(session, line, bytes_max, now);
}

}  // namespace depthwall
