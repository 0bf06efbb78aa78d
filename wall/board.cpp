#include "wall/board.hpp"

#include <algorithm>
#include <set>

#include "kernels/stage/layout.hpp"
#include "wall/scene_text.hpp"

namespace depthwall {
namespace {

using stage::PaneUpdate;

constexpr std::size_t kReceiptsMax = 65536;  // Later ones join the last, and so count as older than they are.

PaneUpdate level_update(std::size_t pane, std::size_t venue, const LevelDelta& delta) {
  PaneUpdate update{PaneUpdate::Kind::kLevel, static_cast<u8>(pane), static_cast<u8>(venue)};
  update.delta = delta;
  return update;
}

PaneUpdate bar_update(std::size_t pane, const Bar& bar, u32 width) {
  PaneUpdate update{PaneUpdate::Kind::kBar, static_cast<u8>(pane), 0, static_cast<u8>(width)};
  update.bar = bar;
  return update;
}

void add_symbol(std::vector<PaneUpdate>& updates, std::size_t pane, std::size_t venue, const SymbolImage& symbol) {
  for (const Side side : {kBid, kAsk}) {
    for (const Level& level : symbol.ladder(side)) {
      updates.push_back(level_update(pane, venue, {level.price, level.shares, level.orders, symbol.number, side, 0}));
    }
  }
  for (u32 i = 0; symbol.bars && i < symbol.bars->count; ++i) {
    updates.push_back(bar_update(pane, symbol.bars->bars[i], symbol.bars->width));
  }
}

}  // namespace

std::size_t Board::place_of(const VenueImage& image) const {
  const auto name = [](const VenueImage* venue) { return venue->info.venue; };
  return std::ranges::lower_bound(venues_, image.info.venue, {}, name) - venues_.begin();
}

void Board::on_snapshot(const VenueImage& image, Nanos now) {
  const std::size_t place = place_of(image);
  if (place < venues_.size() && venues_[place]->info.venue == image.info.venue) {
    venues_[place] = &image;
  } else {
    venues_.insert(venues_.begin() + static_cast<std::ptrdiff_t>(place), &image);
  }
  rates_.erase(image.info.venue);
  ages_.on_snapshot(image, now);
  messages_seen_[image.info.venue] = image.info.messages;
  needs_reload_ = true;
  reconsider();
}

void Board::note_receipt(const VenueImage& image, Nanos received_unix) {
  const u64 seen = std::exchange(messages_seen_[image.info.venue], image.info.messages);
  if (received_unix == 0 || image.info.messages <= seen) return;
  if (receipts_.size() < kReceiptsMax) receipts_.push_back({received_unix, 0});
  receipts_.back().messages += image.info.messages - seen;
}

void Board::on_update(const VenueImage& image, const FrameRecords& records, Nanos received_unix, Nanos now) {
  note_receipt(image, received_unix);
  ages_.on_update(image, records.symbols, now);
  // A shown symbol may have just appeared on this venue, and a break rewrites history.
  needs_reload_ |= !records.symbols.empty() || std::ranges::any_of(records.trades, [](const Trade& trade) {
    return trade.kind == TradeKind::kBreak;
  });
  if (needs_reload_) return;

  const std::size_t venue = place_of(image);
  const std::map<u16, u8>& panes = pane_of_symbol_[venue];
  updates_.clear();
  for (const LevelDelta& delta : records.deltas) {
    if (const auto pane = panes.find(delta.symbol); pane != panes.end()) {
      updates_.push_back(level_update(pane->second, venue, delta));
    }
  }
  for (const Trade& trade : records.trades) {
    if (const auto pane = panes.find(trade.symbol); pane != panes.end()) {
      updates_.push_back(bar_update(pane->second, bar_of(trade), 0));
    }
  }
  if (!updates_.empty()) stager_.apply(updates_);
}

void Board::reload_panes() {
  updates_.clear();
  pane_of_symbol_.assign(venues_.size(), {});
  for (std::size_t pane = 0; pane < panes_.size(); ++pane) {
    updates_.push_back({PaneUpdate::Kind::kClear, static_cast<u8>(pane)});
    for (std::size_t venue = 0; venue < venues_.size(); ++venue) {
      const auto symbol = venues_[venue]->by_name().find(panes_[pane].symbol);
      if ((panes_[pane].venues >> venue & 1) == 0 || symbol == venues_[venue]->by_name().end()) continue;
      pane_of_symbol_[venue][symbol->second->number] = static_cast<u8>(pane);
      add_symbol(updates_, pane, venue, *symbol->second);
    }
  }
  stager_.apply(updates_);
  needs_reload_ = false;
}

std::optional<u64> Board::measure_rate(const VenueImage& venue, Nanos now) {
  const u64 messages = venue.info.messages;
  Rate& rate = rates_.try_emplace(venue.info.venue, Rate{messages, now}).first->second;
  if (now - rate.since >= kSecond) {
    const auto fresh = static_cast<double>(messages - std::min(messages, rate.messages));
    rate = {messages, now, static_cast<u64>(fresh / to_seconds(now - rate.since))};
  }
  return rate.per_second;
}

void Board::show(std::vector<std::string> symbols) {
  wanted_ = std::move(symbols);
  unzoomed_.clear();  // The old choice has no claim on any place.
  reconsider();
}

void Board::zoom(std::string symbol) {
  zoomed_ = std::move(symbol);
  reconsider();
}

std::vector<std::string> Board::shown() const {
  std::vector<std::string> symbols(panes_.size());
  std::ranges::transform(panes_, symbols.begin(), &PaneChoice::symbol);
  return symbols;
}

std::vector<std::string> Board::symbols_starting(const std::string& prefix, std::size_t most) const {
  std::set<std::string> found;
  for (const VenueImage* venue : venues_) {
    auto entry = venue->by_name().lower_bound(prefix);
    for (std::size_t taken = 0; taken < most && entry != venue->by_name().end(); ++taken, ++entry) {
      if (entry->first.starts_with(prefix)) found.insert(entry->first);
    }
  }
  std::vector<std::string> symbols(found.begin(), found.end());
  symbols.resize(std::min(symbols.size(), most));
  return symbols;
}

void Board::choose(const stage::Scene& scene, Nanos now) {
  const bool ranks = wanted_.empty() || wanted_.size() > stage::kPanesMax;
  const std::size_t room = ranks ? stage::panes_for(scene.width, scene.height) : stage::kPanesMax;
  // Chosen behind a zoom too, so that its panes come back in the places that they had.
  unzoomed_ = choose_panes(venues_, wanted_, unzoomed_, room);
  std::vector<PaneChoice> chosen = is_zoomed() ? choose_panes(venues_, {zoomed_}, {}, room) : unzoomed_;
  needs_reload_ |= chosen != panes_;
  panes_ = std::move(chosen);
  choose_at_ = now + (panes_.empty() ? 100 * kMillisecond : kSecond);
}

stage::Scene Board::compose(Size canvas, Nanos now, bool still) {
  stage::Scene scene{.width = static_cast<float>(canvas.width), .height = static_cast<float>(canvas.height)};
  if (now >= choose_at_) choose(scene, now);
  if (needs_reload_) reload_panes();

  const Moment moment{ages_, now, still};
  caption_market(venues_, scene);
  for (const VenueImage* venue : venues_) {
    scene.venues[scene.venue_count++] = caption_venue(*venue, still ? std::nullopt : measure_rate(*venue, now), moment);
  }
  for (const PaneChoice& pane : panes_) scene.panes[scene.pane_count++] = caption_pane(pane, venues_, moment);
  if (panes_.empty()) {
    scene.message.add(wanted_.empty() && !is_zoomed() ? "no books yet" : "no venue quotes the chosen symbols");
  }
  return scene;
}

}  // namespace depthwall
