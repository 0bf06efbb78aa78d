// A venue's symbols as its log leaves them, message by message: their names, and how far their books can be trusted.
#pragma once

#include <unordered_map>

#include "kernels/book/engine.hpp"
#include "node/rows/settings.hpp"
#include "node/rows/vocabulary.hpp"

namespace depthwall::exports {

class VenueState {
 public:
  struct Symbol {
    i64 word = Vocabulary::kEmpty;  // Empty until it is first met.
    bool is_wanted = false;
    bool is_not_trading = false;
    bool is_halted_operationally = false;
    bool is_suspect = false;
    Nanos suspect_from = kNever;  // The session's first doubt, which a reset does not take back.

    [[nodiscard]] State own_state() const {
      if (is_suspect) return State::kIncomplete;
      return is_not_trading || is_halted_operationally ? State::kHalted : State::kLive;
    }
  };

  VenueState(const Settings& settings, Vocabulary& vocabulary) : settings_(settings), vocabulary_(vocabulary) {}

  void start_session(Feed feed);
  // From here on, in place of the events before. `sequences` are each channel's last.
  void take_up(std::span<const SymbolState> symbols, std::span<const u64> sequences, const ChannelSet& suspect,
               Nanos time);

  // These two are for a snapshot: before one that replaces every book, and after any.
  void forget_states();
  void continue_at(u8 channel, u64 next_sequence);

  // Each of these returns whether it changed a state. They are called in feed order.
  bool follow(const event_log::LoggedPacket& packet);
  bool follow(const event_log::Event& event);
  bool doubt(u32 channel);
  // After a batch's events, for what they do not tell.
  bool follow(const Listing& listing);

  Symbol& symbol(u32 number) {
    if (symbols_[number].word == Vocabulary::kEmpty) name(number, "");
    return symbols_[number];
  }
  void prefetch(u32 number) const { __builtin_prefetch(&symbols_[number]); }
  [[nodiscard]] std::optional<u32> number_of(const std::string& name) const;
  [[nodiscard]] const std::string& name_of(u32 number) const { return names_[number]; }
  [[nodiscard]] bool wants(const std::string& name) const {
    return settings_.symbols.empty() || settings_.symbols.contains(name);
  }

  [[nodiscard]] State state_of(u32 channel) const {
    return suspect_channels_.contains(channel) ? State::kIncomplete : State::kLive;
  }
  [[nodiscard]] State state_of(const Symbol& symbol, u32 channel) const {
    return suspect_channels_.contains(channel) ? State::kIncomplete : symbol.own_state();
  }
  [[nodiscard]] bool has_suspect_channel() const { return !suspect_channels_.empty(); }

  // From when some of a symbol's trades may have been missed.
  [[nodiscard]] Nanos suspect_from(u32 number, u32 channel) const {
    return std::min(symbols_[number].suspect_from, channels_[channel].suspect_from);
  }

  [[nodiscard]] u64 last_sequence(u32 channel) const { return channels_[channel].next_sequence - 1; }

  // Of the events so far, or zero.
  [[nodiscard]] Nanos latest() const { return latest_; }
  [[nodiscard]] Nanos latest(u32 channel) const { return channels_[channel].latest; }
  void note_time(u32 channel, Nanos time) { latest_ = channels_[channel].latest = time; }

 private:
  struct Channel {
    u64 next_sequence = 1;
    Nanos latest = 0;  // The others go on while it waits for a gap.
    Nanos suspect_from = kNever;
  };

  void name(u32 number, const std::string& text);
  static bool suspect(Symbol& symbol, Nanos from);

  const Settings& settings_;
  Vocabulary& vocabulary_;
  std::vector<Symbol> symbols_ = std::vector<Symbol>(kSymbolsMax);
  std::vector<std::string> names_ = std::vector<std::string>(kSymbolsMax);
  std::unordered_map<std::string, u32> numbers_;
  std::array<Channel, kChannelsMax> channels_;
  ChannelSet suspect_channels_{};
  Nanos latest_ = 0;
  Feed feed_ = kDefaultFeed;
  bool may_lack_start_ = false;
};

}  // namespace depthwall::exports
