#include "node/rows/venue_state.hpp"

#include <algorithm>
#include <utility>

#include "common/market/spelling.hpp"
#include "feeds/traits.hpp"
#include "node/rows/symbol_name.hpp"

namespace depthwall::exports {

void VenueState::start_session(Feed feed) {
  feed_ = feed;
  may_lack_start_ = traits_of(feed).has_message_files;
  std::ranges::fill(symbols_, Symbol{});
  numbers_.clear();
  channels_.fill({});
  suspect_channels_ = {};
  latest_ = 0;
}

void VenueState::take_up(std::span<const SymbolState> symbols, std::span<const u64> sequences,
                         const ChannelSet& suspect, Nanos time) {
  forget_states();
  latest_ = std::max(latest_, time);
  for (const SymbolState& given : symbols) {
    if (given.name[0] != 0) name(given.symbol, text_of(given.name));
    Symbol& symbol = symbols_[given.symbol];
    symbol.is_not_trading = given.not_trading;
    symbol.is_halted_operationally = given.halted_operationally;
    symbol.is_suspect = given.incomplete;
    if (given.incomplete) symbol.suspect_from = 0;
  }
  suspect_channels_ = {};
  for (u32 channel = 0; channel < kChannelsMax; ++channel) {
    channels_[channel].next_sequence = (channel < sequences.size() ? sequences[channel] : 0) + 1;
    if (suspect.contains(channel)) doubt(channel);
  }
  may_lack_start_ &= symbols.empty();
}

void VenueState::forget_states() {
  for (Symbol& symbol : symbols_) symbol.is_not_trading = symbol.is_halted_operationally = symbol.is_suspect = false;
}

void VenueState::continue_at(u8 channel, u64 next_sequence) {
  channels_[channel].next_sequence = next_sequence;
  suspect_channels_.remove(channel);
}

void VenueState::name(u32 number, const std::string& text) {
  const std::string& name = names_[number] = name_or_locate(common_spelling(text), number);
  symbols_[number].word = vocabulary_.number_of(name);
  symbols_[number].is_wanted = wants(name);
  numbers_[name] = number;
}

std::optional<u32> VenueState::number_of(const std::string& name) const {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

bool VenueState::doubt(u32 channel) {
  if (suspect_channels_.contains(channel)) return false;
  suspect_channels_.add(channel);
  channels_[channel].suspect_from = std::min(channels_[channel].suspect_from, channels_[channel].latest);
  return true;
}

bool VenueState::suspect(Symbol& symbol, Nanos from) {
  symbol.suspect_from = std::min(symbol.suspect_from, from);
  return !std::exchange(symbol.is_suspect, true);
}

bool VenueState::follow(const event_log::LoggedPacket& packet) {
  may_lack_start_ &= packet.is_bare;
  u64& next = channels_[packet.channel].next_sequence;
  if (!packet.is_reset)
    return std::exchange(next, packet.sequence + packet.messages) != packet.sequence && doubt(packet.channel);
  next = 1;
  const bool was_suspect = suspect_channels_.contains(packet.channel);
  suspect_channels_.remove(packet.channel);
  return was_suspect;
}

bool VenueState::follow(const event_log::Event& event) {
  using enum event_log::EventKind;
  if (event.kind == kChannelSuspect) return doubt(event.channel);
  if (event.kind == kStartOfDay) may_lack_start_ = false;
  if (event.kind == kNamed) name(event.symbol, text_of(name_in(feed_, event.id)));
  Symbol& symbol = symbols_[event.symbol];
  if (event.kind == kTradingStatus) return std::exchange(symbol.is_not_trading, event.holds) != event.holds;
  if (event.kind == kOperationalHalt) return std::exchange(symbol.is_halted_operationally, event.holds) != event.holds;
  if (event.kind != kSymbolSuspect) return false;
  // The message at which Ingest::lacks_its_start() comes true.
  const bool lacks_start = may_lack_start_ && event.holds;
  if (lacks_start) channels_[event.channel].suspect_from = 0;
  const bool spoils_all = lacks_start && doubt(event.channel);
  return suspect(symbol, channels_[event.channel].latest) || spoils_all;
}

// A full pool of levels makes a book suspect, and a channel's reset lifts that and may suspend it.
bool VenueState::follow(const Listing& listing) {
  Symbol& symbol = symbols_[listing.symbol];
  symbol.is_not_trading |= listing.halted != 0 && !symbol.is_halted_operationally;
  return listing.incomplete != 0 ? suspect(symbol, latest_) : std::exchange(symbol.is_suspect, false);
}

}  // namespace depthwall::exports
