#include "aggregator/merge_feed.hpp"

#include <algorithm>
#include <utility>

#include "common/market/market_text.hpp"
#include "common/market/merge_scope.hpp"
#include "common/service/log.hpp"

namespace depthwall {

u32 MergeFeed::find(const Name& venue) const {
  return static_cast<u32>(std::ranges::find(venues_, venue, &Venue::name) - venues_.begin());
}

std::optional<u32> MergeFeed::place_of(const Name& venue) const {
  const u32 place = find(venue);
  return place == venues_.size() || (dropped_ >> place & 1) != 0 ? std::nullopt : std::optional(place);
}

std::optional<u32> MergeFeed::row_of(const std::string& symbol) const {
  const auto found = rows_.find(symbol);
  return found == rows_.end() ? std::nullopt : std::optional(found->second);
}

void MergeFeed::list(Venue& venue, u16 symbol, const std::string& name, bool is_quoting) {
  if (!venue.rows.contains(symbol)) {
    if (name.empty() || (rows_.size() == merge::kRowsMax && !rows_.contains(name))) return;
    const auto [entry, is_new] = rows_.try_emplace(name, rows_.size());
    if (is_new && rows_.size() == merge::kRowsMax) {
      log_warning("symbols past the first {} are not counted among the locked and crossed", merge::kRowsMax);
    }
    if (!venue.symbols.try_emplace(entry->second, symbol).second) return;
    venue.rows[symbol] = entry->second;
  }
  venue.unlisted[symbol] = is_quoting;
  has_news_ = true;
}

void MergeFeed::add_run(u32 place, std::span<const LevelDelta> deltas, const Block& part) {
  if (can_borrow(part)) {
    batch_.runs.push_back({place, 0, part.size / sizeof(LevelDelta), part});
  } else if (!deltas.empty()) {
    batch_.runs.push_back({place, batch_.deltas.size(), deltas.size()});
    batch_.deltas.insert(batch_.deltas.end(), deltas.begin(), deltas.end());
  }
  has_news_ |= !batch_.runs.empty();
}

void MergeFeed::note_state(u32 place, const VenueInfo& info) {
  venues_[place].info = info;
  const auto info_of = [](const Venue& venue) -> const VenueInfo& { return venue.info; };
  u32 trusted = 0;
  for (u32 each = 0; each < venues_.size(); ++each) {
    const VenueInfo& own = venues_[each].info;
    if (is_trusted(own.state) && outdated_among(venues_, info_of, own) == Outdated::kNo) trusted |= 1U << each;
  }
  trusted &= ~dropped_;
  has_news_ |= std::exchange(batch_.trusted, trusted) != trusted;
}

void MergeFeed::on_snapshot(const VenueImage& image, Nanos /*now*/) {
  const u32 place = find(image.info.venue);
  if (place == venues_.size()) venues_.emplace_back();
  Venue& venue = venues_[place] = {image.info.venue, &image};
  if ((batch_.restarted >> place & 1) != 0) waiting_ += kWaitingMax / 4;  // Its last snapshot still takes up room.
  std::erase_if(batch_.runs, [&](const merge::Run& run) { return run.venue == place; });
  batch_.restarted |= 1U << place;
  batch_.depths[place] = image.info.depth;
  dropped_ &= ~(1U << place);
  has_news_ = true;
  note_state(place, image.info);
  for (const auto& [name, symbol] : image.by_name()) {
    list(venue, symbol->number, name, symbol->own_state() == State::kLive);
  }
  add_run(place, can_borrow(image.snapshot_on_gpu) ? std::vector<LevelDelta>() : image.levels(), image.snapshot_on_gpu);
}

void MergeFeed::on_update(const VenueImage& image, const FrameRecords& records, Nanos /*received_unix*/,
                          Nanos /*now*/) {
  const std::optional<u32> place = place_of(image.info.venue);
  if (!place) return;
  waiting_ += records.deltas.size();
  if (waiting_ > kWaitingMax) {
    dropped_ = (1U << venues_.size()) - 1;
    batch_.runs.clear();
    batch_.deltas.clear();
    batch_.trusted = waiting_ = 0;
    return;
  }
  note_state(*place, image.info);
  for (const SymbolUpdate& update : records.symbols) {
    list(venues_[*place], update.symbol, text_of(update.name), update.own_state() == State::kLive);
  }
  add_run(*place, records.deltas, records.deltas_on_gpu);
}

void MergeFeed::catch_up(Nanos now) {
  if (dropped_ == 0) return;
  for (u32 place = 0; place < venues_.size(); ++place) {
    if ((dropped_ >> place & 1) != 0) on_snapshot(*venues_[place].image, now);
  }
  waiting_ = 0;
}

void MergeFeed::take(merge::Batch& batch) {
  for (u32 place = 0; place < venues_.size(); ++place) {
    Venue& venue = venues_[place];
    if (venue.unlisted.empty()) continue;
    for (const auto& [symbol, is_quoting] : std::exchange(venue.unlisted, {})) {
      batch_.listings.push_back({venue.rows.at(symbol), symbol, static_cast<u8>(place), is_quoting});
    }
  }
  batch_.row_count = static_cast<u32>(rows_.size());
  std::swap(batch, batch_);
  batch_.depths = batch.depths;
  batch_.trusted = batch.trusted;
  batch_.restarted = waiting_ = 0;
  batch_.listings.clear();
  batch_.runs.clear();
  batch_.deltas.clear();
  has_news_ = false;
}

}  // namespace depthwall
