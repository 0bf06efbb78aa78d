#include "tests/support/simulated_venue.hpp"

#include <fmt/format.h>

#include "common/base/time_text.hpp"

namespace depthwall::test {
namespace {

using Moment = ReferenceHistory::Moment;

constexpr u32 kStretches = 4;
constexpr Nanos kStretchLength = MarketCalendar::kMessages / kStretches * kSecond / MarketCalendar::kRate;

// A Thursday, a Friday, the last day of a year, and the days on which the clock goes forward and back.
sim::TradingDay first_day(u64 seed) {
  constexpr std::array kDates{"2026-01-08", "2026-07-17", "2025-12-31", "2026-03-08", "2026-11-01"};
  return {parse_date(kDates[sim::Random(seed, 4).below(kDates.size())], "date"), true};
}

// After a snapshot the trades are only some of the session's.
bool has_right_trades(const SymbolImage& symbol, const std::vector<Moment>& past, const Moment& expected,
                      bool is_partial) {
  if (is_partial ? symbol.volume() > expected.volume : symbol.volume() != expected.volume) return false;
  const BarSeries series = symbol.bars();
  if (series.count == 0) return symbol.volume() == 0;
  const auto has_happened = [&](const Bar& bar, bool opens) {
    const std::pair trade = opens ? std::pair(bar.first_time, bar.open) : std::pair(bar.last_time, bar.close);
    const auto found = std::ranges::lower_bound(past, trade, {}, &Moment::last_trade);
    return found != past.end() && found->last_trade == trade && found->sequence <= expected.sequence;
  };
  const std::span bars = std::span(series.bars).first(series.count);
  return std::ranges::all_of(bars,
                             [&](const Bar& bar) {
                               return bar.is_approximate != 0 ? is_partial
                                                              : has_happened(bar, true) && has_happened(bar, false);
                             }) &&
         (is_partial || bars.back().last_time == expected.last_trade.first);
}

std::string_view what_is_wrong(const SymbolImage& symbol, const std::vector<Moment>& past, const Moment& expected,
                               bool is_partial) {
  if (symbol.incomplete != 0) return "completeness";
  if ((symbol.halted != 0) != expected.halted) return "halt";
  for (const Side side : {kBid, kAsk}) {
    if (!expected.mid_event && !std::ranges::equal(symbol.ladder(side), expected.sides[side])) return "book";
  }
  return has_right_trades(symbol, past, expected, is_partial) ? "" : "trading";
}

}  // namespace

MarketCalendar::MarketCalendar(u64 seed) : days_{first_day(seed), first_day(seed).next_weekday()} {}

std::vector<Nanos> MarketCalendar::stretches(const sim::TradingDay& day) {
  const Nanos before_midnight = day.midnight() - kStretchLength / 2;
  return {day.start(), before_midnight, before_midnight + 2 * kHour,
          day.overnight_end() - kStretchLength - kMillisecond};
}

Nanos MarketCalendar::after(Nanos time, Nanos step, Nanos evening) const {
  constexpr Nanos kPause = 50 * kMillisecond;
  for (const sim::TradingDay& day : days_) {
    for (const Nanos start : stretches(day)) {
      const bool is_last = start + kSecond > day.overnight_end();
      if (time < day.unix_time(start) + kStretchLength + (is_last ? evening : kPause))
        return std::max(time + step, day.unix_time(start));
    }
  }
  return time + step;
}

sim::LiveConfig simulated_market(Feed feed, const MarketCalendar& calendar, u64 seed, u64 venue, bool poses_as_real) {
  sim::LiveConfig config{.feed = feed,
                         .messages = MarketCalendar::kMessages,
                         .sessions = 2,
                         .packet_messages = 4,
                         .lines = 2,
                         .serves_repairs = true,
                         .serves_snapshots = feed != Feed::kIexDeep && feed != Feed::kIexDeepPlus,
                         .linger = kHour};
  for (const sim::TradingDay& day : calendar.days()) {
    config.calendar.push_back({.profile = {5, 120, MarketCalendar::kRate, {400, 380, 80, 90, 10, 20}},
                               .seed = seed + config.calendar.size(),
                               .venue = venue,
                               .halt_every = 900,
                               .channels = std::tuple_size_v<Position>,
                               .day = day,
                               .is_itch_5_2 = feed == Feed::kItch && seed % 2 == 0,
                               .poses_as_real = poses_as_real,
                               .stretches = MarketCalendar::stretches(day)});
  }
  return config;
}

SimulatedVenue::SimulatedVenue(sim::LiveConfig market) : market_(std::move(market)) {
  const Framing framing = network_framing(market_.feed);
  for (const sim::ExchangeConfig& config : market_.calendar) {
    sim::SimFeed source(market_.feed, config, market_.messages);
    std::vector<std::pair<Messages, std::vector<Nanos>>> channels(source.channels());
    for (Bytes bytes(sim::SimFeed::kPacketBytesMax); !source.finished();) {
      const Nanos instant = config.day.unix_time(source.next_time());
      const sim::Packet packet = source.write_packet(framing, bytes.data(), {.messages = 1});
      u32 length = 0;
      const u8* message = BlockWalk(framing, bytes.data(), packet.bytes).next(length);
      channels[packet.channel].first.emplace_back(message, message + length);
      channels[packet.channel].second.push_back(instant);
    }
    Session& session = sessions_.emplace_back(Session{config.day});
    for (const auto& [messages, instants] : channels)
      session.channels.emplace_back(market_.feed, messages, kSimulatedDepth, instants);
  }
}

Nanos SimulatedVenue::Session::instant_at(const Position& position) const {
  Nanos latest = 0;
  for (u32 channel = 0; channel < channels.size(); ++channel)
    latest = std::max(latest, channels[channel].instant_at(position[channel]));
  return latest;
}

SimulatedVenue::Reading SimulatedVenue::Session::read(const VenueImage& image, const Position& position,
                                                      Nanos now) const {
  const VenueInfo& info = image.info;
  const bool is_partial = info.volume_partial != 0;
  const bool has_doubtful_channel = !is_trusted(info.suspect_channel_state);
  Reading reading;
  for (u32 channel = 0; channel < channels.size(); ++channel) {
    if (position[channel] > channels[channel].messages()) return {"the sequence"};
    for (const auto& [name, past] : channels[channel].symbols()) {
      const Moment* expected = channels[channel].at(name, position[channel]);
      const auto found = image.by_name().find(name);
      const SymbolImage* symbol = found == image.by_name().end() ? nullptr : found->second;
      if (symbol == nullptr ? expected == nullptr || has_doubtful_channel : !is_trusted(symbol->channel_state))
        continue;
      if (symbol == nullptr || expected == nullptr) return {"the listing of " + name};
      if (const std::string_view wrong = what_is_wrong(*symbol, past, *expected, is_partial); !wrong.empty())
        return {fmt::format("the {} of {}", wrong, name)};
      reading.books[name] = expected;
    }
  }
  const auto is_shown = [](const auto& entry) { return is_trusted(entry.second->channel_state); };
  if (std::cmp_not_equal(std::ranges::count_if(image.by_name(), is_shown), reading.books.size()))
    return {"the list of symbols"};
  // A message that sets a feed's clock gives only the second. A snapshot's may be from any time of the session.
  const bool is_in_session = info.time == 0 || (info.time >= day.unix_start() && info.time / kSecond <= now / kSecond);
  const bool is_exact = is_partial || has_doubtful_channel || info.time / kSecond == instant_at(position) / kSecond;
  if (!is_in_session || !is_exact) return {fmt::format("the clock, {},", format_instant(info.time))};
  return reading;
}

SimulatedVenue::Reading SimulatedVenue::read(const VenueImage& image, Nanos now) const {
  const VenueInfo& info = image.info;
  if (info.sequence == 0 && info.time == 0 && image.by_name().empty()) return {};
  const auto session = std::ranges::find(sessions_, info.date, [](const Session& one) { return one.day.date(); });
  if (session == sessions_.end()) return {fmt::format("the date, {},", format_date(info.date))};
  std::set<std::string> misfits;
  if (const auto found = positions_.find(info.sequence); found != positions_.end()) {
    for (const Position& position : found->second) {
      Reading tried = session->read(image, position, now);
      if (tried.wrong.empty()) return tried;
      misfits.insert(tried.wrong);
    }
  }
  return {misfits.empty() ? "the sequence" : fmt::format("{}", fmt::join(misfits, " or "))};
}

bool SimulatedVenue::has_all_of(const VenueImage& image, u32 session) const {
  const Session& whole = sessions_[session];
  Position end{};
  std::ranges::transform(whole.channels, end.begin(), &ReferenceHistory::messages);
  const VenueInfo& info = image.info;
  // Pillar has no last message, and a PITCH spin leaves it out.
  const bool may_be_live = market_.feed == Feed::kPillar || (market_.feed == Feed::kPitch && info.volume_partial != 0);
  return (info.worst_state() == State::kClosed || (may_be_live && info.worst_state() == State::kLive)) &&
         info.date == whole.day.date() && info.sequence == end[0] + end[1] &&
         std::abs(info.time - whole.instant_at(end)) <= kSecond;
}

}  // namespace depthwall::test
