#include "wall/input/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"

namespace depthwall {
namespace {

constexpr Nanos kCheckInterval = 5 * kSecond;  // Long enough for a venue's directory to arrive.

}  // namespace

Selection::Selection(Board& board, SelectionConfig config) : board_(board), config_(std::move(config)) {
  if (!config_.watchlist.empty()) watchlist_.emplace(config_.watchlist);
  if (!config_.prior_closes.empty()) {
    board_.market().set_prior_closes(
        prior_closes_.emplace(config_.prior_closes, "--prior-closes", parse_prior_closes).value());
  }
  if (!config_.reference.empty())
    board_.overview().set_reference(reference_.emplace(config_.reference, "--reference", parse_reference).value());
  if (config_.layout != "auto" && preset_named(config_.layout) == nullptr) {
    require_layout_file(config_.layout);
    layout_file_.emplace(config_.layout, "--layout", parse_layout);
  }
  apply_layout();
  board_.show(configured());
}

void Selection::apply_layout() {
  const Layout* layout = layout_file_ ? &layout_file_->value() : preset_named(config_.layout);
  if (overrides_.layout) layout = &*overrides_.layout;
  board_.use_layout(layout == nullptr ? std::nullopt : std::optional(*layout));
}

void Selection::override_layout(std::optional<Layout> layout) {
  overrides_.layout = std::move(layout);
  apply_layout();
  board_.zoom("");
}

void Selection::next_layout() {
  const auto* shown =
      std::ranges::find(kPresetNames, overrides_.layout ? overrides_.layout->name : board_.layout_name());
  const auto* next = shown == kPresetNames.end() ? kPresetNames.begin() : shown + 1;
  if (next == kPresetNames.end() && !(layout_file_ && overrides_.layout)) next = kPresetNames.begin();
  override_layout(next == kPresetNames.end() ? std::nullopt : std::optional(*preset_named(*next)));
}

void Selection::adopt(Overrides overrides) {
  overrides_ = std::move(overrides);
  apply_layout();
  board_.show(overrides_.symbols.empty() ? configured() : overrides_.symbols);
}

const std::vector<std::string>& Selection::configured() const {
  return watchlist_ ? watchlist_->symbols() : config_.symbols;
}

void Selection::step(Nanos now) {
  if (watchlist_ && watchlist_->reload(now) && overrides_.symbols.empty()) board_.show(configured());
  if (prior_closes_ && prior_closes_->reload(now)) board_.market().set_prior_closes(prior_closes_->value());
  if (reference_ && reference_->reload(now)) board_.overview().set_reference(reference_->value());
  if (layout_file_ && layout_file_->reload(now)) apply_layout();
  if (now < check_at_) return;
  if (check_at_ != 0) log_unknown();
  check_at_ = now + kCheckInterval;
}

void Selection::log_unknown() {
  if (board_.symbols_starting("", 1).empty()) return;
  std::vector<std::string> unknown = board_.layout().pinned;
  if (watchlist_) unknown.insert(unknown.end(), configured().begin(), configured().end());
  std::erase_if(unknown, [&](const std::string& symbol) { return board_.knows(symbol); });
  if (std::ranges::all_of(unknown,
                          [&](const auto& symbol) { return std::ranges::binary_search(logged_unknown_, symbol); }))
    return;
  const std::span named = std::span(unknown).first(std::min<std::size_t>(unknown.size(), 20));
  log_warning("no venue has {} of the {} symbols: {}{}", unknown.size(),
              board_.layout().pinned.empty() ? "watchlist's" : "named", fmt::join(named, ", "),
              named.size() < unknown.size() ? " and more" : "");
  std::ranges::sort(unknown);
  logged_unknown_ = std::move(unknown);
}

void Selection::override_with(const std::vector<std::string>& symbols) {
  if (symbols.size() > stage::kSymbolsShownMax)
    throw Failure("a wall shows up to {} symbols; give fewer", stage::kSymbolsShownMax);
  for (const std::string& symbol : symbols) {
    if (!board_.knows(symbol)) throw Failure("unknown symbol '{}'", printable(symbol));
  }
  overrides_.symbols = board_.market().table().names_for(symbols);
  board_.show(symbols.empty() ? configured() : overrides_.symbols);
  board_.zoom("");
}

}  // namespace depthwall
