#include "wall/market/symbol_track.hpp"

#include <atomic>
#include <utility>

#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

using stage::CommandKind;
using stage::HeatColumn;
using stage::RecordHeat;

bool is_sound(const HeatColumn& column) {
  const auto is_on_axis = [](Price price) { return price >= -stage::kHeatReach && price <= stage::kHeatReach; };
  const auto has_price = [&](const HeatColumn::Flow& flow) { return is_on_axis(flow.price); };
  // Read as a byte, since a bool that is neither 0 nor 1 may not be read at all.
  const u8 suspect = *reinterpret_cast<const u8*>(&column.suspect);
  return suspect <= 1 && column.state <= State::kHalted && std::ranges::all_of(column.flows, has_price) &&
         column.step >= 0 && column.step <= kPriceMax / 100 && is_on_axis(column.low) && is_on_axis(column.known_low) &&
         is_on_axis(column.known_high) && is_on_axis(column.centre()) && is_on_axis(column.bid) &&
         is_on_axis(column.ask);
}

}  // namespace

State SymbolTrack::Part::state_on(const VenueInfo& venue) const {
  return image->book_state(venue.state_of(has_twin ? State::kIncomplete : image->own_state()));
}

SymbolTrack::SymbolTrack(stage::Stager& stager, const Mirrors& mirrors, u32 number, Nanos span)
    : stager_(stager), mirrors_(mirrors), number_(number) {
  set_span(span);
}

bool SymbolTrack::has_depth(VenueInfos infos) const {
  for (std::size_t place = 0; place < infos.size(); ++place) {
    const SymbolImage* image = parts_[place].image;
    if (image != nullptr && !image->has_depth() && is_trusted(infos[place].state)) return false;
  }
  return true;
}

void SymbolTrack::load(PaneChoice choice, std::span<const VenueImage* const> images, const stage::Sources& sources) {
  choice_ = std::move(choice);
  parts_ = {};
  venue_names_.clear();
  sampled_at_ = 0;
  for (std::size_t place = 0; place < images.size(); ++place) {
    const auto& names = images[place]->by_name();
    const auto found = names.find(choice_.symbol);
    if (!has_place(choice_.venues, place) || found == names.end()) continue;
    parts_[place] = {found->second, sources[place], found->second->symbol, names.count(choice_.symbol) > 1};
    venue_names_.push_back(text_of(images[place]->info.venue));
  }
}

bool SymbolTrack::update(std::size_t place, std::span<const Listing> changed, std::span<const Trade> unseen) {
  if (!has_place(choice_.venues, place)) return true;
  const Part& part = parts_[place];
  bool is_current = true;
  for (const Name name = changed.empty() ? Name() : to_name(choice_.symbol); const Listing& listing : changed) {
    if (listing.name != name) continue;
    is_current &= part.image != nullptr && listing.symbol == part.number;
    sampled_at_ = 0;
  }
  if (part.image != nullptr) add_trades(place, part.number, unseen);
  return is_current;
}

void SymbolTrack::add_trades(std::size_t place, u32 number, std::span<const Trade> trades) {
  for (const Trade& trade : trades) {
    if (trade.symbol != number) continue;
    Trade& shifted = unrecorded_.emplace_back(trade);
    shifted.time += parts_[place].source.shift;
    tape_.add(shifted);
  }
}

void SymbolTrack::forget_heat() {
  stager_.send(CommandKind::kForgetHeat, interval_, number_);
  static std::atomic<u64> eras{0};
  era_ = ++eras;
  newest_ = kept_until_ = 0;
  sampled_at_ = 0;
  is_filled_ = false;
  day_ = {};
}

void SymbolTrack::keep_day() {
  stager_.send(CommandKind::kReturnHeat, u64{0}, number_);
  stager_.finish();
  day_.keep(stager_.replies().heat);
  kept_until_ = newest_;
}

const HeatDay& SymbolTrack::day_until(i64 column) {
  if (column > kept_until_) keep_day();
  return day_;
}

void SymbolTrack::backfill(const stage::HeatHistory& earlier) {
  stager_.send(CommandKind::kBackfillHeat, earlier, number_);
  kept_until_ = std::min<i64>(kept_until_, newest_ - stage::kHeatColumns);
}

void SymbolTrack::fill_from_files(const stage::HeatHistory& earlier) {
  is_filled_ = true;
  backfill(earlier);
}

void SymbolTrack::follow_day(VenueInfos infos) {
  for (std::size_t place = 0; place < infos.size(); ++place) parts_[place].source.shift = infos[place].shift;
  const Date date = trading_date(infos, choice_.venues);
  const Nanos time = latest_time(infos, choice_.venues);
  // A snapshot's stamps may be from any time of its session.
  bool has_settled = date != kNoDate && date_ != kNoDate && date != date_;
  for (std::size_t place = 0; place < infos.size(); ++place)
    has_settled |= has_place(choice_.venues, place) && infos[place].state != State::kRecovering;
  awaits_day_ = newest_ != 0 && (time == 0 || !has_settled);
  if (awaits_day_) return;
  const bool is_other_day = (date != date_ && date_ != kNoDate) || is_dated(time) != is_dated_;
  date_ = date;
  is_dated_ = is_dated(time);
  // Books that start over for a snapshot or a standby go on from about the same time.
  if (is_other_day || time + kMinute < newest_ * interval_) forget_past();
}

void SymbolTrack::forget_past() {
  forget_heat();
  tape_ = {};
  shown_tape_ = {};
  unrecorded_.clear();
}

// The ring is kept before it is overwritten, and by each track at a different time.
void SymbolTrack::send(RecordHeat& command) {
  const i64 column = command.time / interval_;
  if (newest_ == 0) {
    first_ = kept_until_ = column;
  } else if (column > newest_ && column - kept_until_ >= stage::kHeatColumns - 8 * i64{number_}) {
    keep_day();
  }
  stager_.send(CommandKind::kRecordHeat, command, number_, command.prints.data() + command.print_count);
  newest_ = std::max(newest_, column);
  command.print_count = 0;
}

void SymbolTrack::record(VenueInfos infos, bool was_watching, bool lazily) {
  std::array<State, kMergedVenuesMax> states{};
  std::size_t count = 0;
  u64 all_states = 1;
  for (std::size_t place = 0; place < infos.size(); ++place) {
    if (parts_[place].image == nullptr) continue;
    all_states = all_states << 3 | static_cast<u64>(states[count++] = parts_[place].state_on(infos[place]));
  }
  if (count == 0) return;  // No venue lists it just now.
  const Nanos time = latest_time(infos, choice_.venues);
  if (std::exchange(recorded_states_, all_states) != all_states || time / interval_ != newest_ || newest_ == 0) {
    sampled_at_ = 0;
  } else if (lazily && unrecorded_.size() < RecordHeat::kPrintsMax) {
    return;
  }

  const SampledVenues sampled({states.data(), count});
  RecordHeat command;  // NOLINT(cppcoreguidelines-pro-type-member-init): most of its prints are never used or sent.
  command.time = time;
  command.was_watching = was_watching && has_depth(infos);
  command.samples = command.ends_with_break = false;
  command.suspect = sampled.is_suspect;
  command.state = sampled.state;
  command.book_count = command.print_count = 0;
  command.sampled_at = sampled_at_;
  if (!has_depth(infos)) return send(command);
  for (const Trade& trade : unrecorded_) {
    command.prints[command.print_count++] = {trade.id, trade.time, trade.price, trade.shares};
    command.ends_with_break = trade.kind == TradeKind::kBreak;
    if (command.ends_with_break || command.print_count == RecordHeat::kPrintsMax) send(command);
  }
  unrecorded_.clear();
  for (std::size_t place = 0; place < infos.size(); ++place) {
    const Part& part = parts_[place];
    if (part.image != nullptr && part.image->has_depth() && sampled.includes(part.state_on(infos[place])))
      command.books[command.book_count++] = {part.source, part.number, part.image->wide_row};
  }
  command.ends_with_break = false;
  command.samples = true;
  send(command);
  sampled_at_ = mirrors_.frames();
}

void SymbolTrack::publish_tape(Nanos now, bool at_once) {
  if (now < tape_due_at_ && !at_once) return;
  shown_tape_ = tape_.tape();
  tape_due_at_ = now + kSecond;
}

void SymbolTrack::set_span(Nanos span) {
  const Nanos interval = span / stage::kHeatColumns;
  if (std::exchange(interval_, interval) != interval) forget_heat();
}

void SymbolTrack::adopt(const Past& past) {
  const stage::HeatHistory& heat = past.heat;
  if (heat.interval == interval_ && heat.newest >= 0 && heat.newest <= kLastInstant / interval_ &&
      std::ranges::all_of(heat.ring, is_sound)) {
    stager_.send(CommandKind::kAdoptHeat, heat, number_);
    first_ = newest_ = heat.newest;
    kept_until_ = heat.oldest();
  }
  sampled_at_ = 0;
  tape_.adopt(past.tape);
  date_ = kNoDate;
  is_dated_ = is_dated(newest_ * interval_);
}

SymbolTrack::Past SymbolTrack::past() const {
  stager_.send(CommandKind::kReturnHeat, u64{0}, number_);
  stager_.finish();
  return {stager_.replies().heat, shown_tape_};
}

stage::ShownSymbol SymbolTrack::shown(const stage::Instrument& instrument, VenueInfos infos, bool has_heatmap) const {
  stage::ShownSymbol shown{instrument, 0, number_, number_, has_heatmap, has_depth(infos), shown_tape_};
  shown.instrument.venues = 0;
  for (std::size_t place = 0; place < parts_.size(); ++place) {
    if (parts_[place].image == nullptr) continue;
    shown.instrument.venues |= 1U << place;
    shown.instrument.numbers[place] = parts_[place].number;
    if (parts_[place].image->has_depth()) shown.deep_venues |= 1U << place;
  }
  return shown;
}

void SymbolTrack::name_books(VenueInfos infos, stage::Probe& probe) const {
  for (std::size_t place = 0; place < infos.size(); ++place) {
    const Part& part = parts_[place];
    if (part.image == nullptr || !is_trusted(part.state_on(infos[place]))) continue;
    probe.venues |= 1U << place;
    probe.books[place] = {part.source, part.number, part.image->wide_row};
  }
}

}  // namespace depthwall
