#include "wall/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "common/service/log.hpp"

namespace depthwall {
namespace {

constexpr Nanos kCheckInterval = 5 * kSecond;  // Long enough for a venue's directory to arrive.

}  // namespace

Selection::Selection(Board& board, std::vector<std::string> symbols, const std::string& watchlist)
    : board_(board), symbols_(std::move(symbols)) {
  if (!watchlist.empty()) watchlist_.emplace(watchlist);
  board_.show(configured());
}

const std::vector<std::string>& Selection::configured() const { return watchlist_ ? watchlist_->symbols() : symbols_; }

void Selection::step(Nanos now) {
  if (watchlist_ && watchlist_->reload(now) && !overridden_) board_.show(configured());
  if (now < check_at_) return;
  if (check_at_ != 0) log_unknown();
  check_at_ = now + kCheckInterval;
}

void Selection::log_unknown() {
  if (!watchlist_ || board_.symbols_starting("", 1).empty()) return;
  std::vector<std::string> unknown = configured();
  std::erase_if(unknown, [&](const std::string& symbol) { return board_.knows(symbol); });
  if (std::ranges::all_of(unknown,
                          [&](const auto& symbol) { return std::ranges::binary_search(logged_unknown_, symbol); }))
    return;
  const std::span named = std::span(unknown).first(std::min<std::size_t>(unknown.size(), 20));
  log_warning("no venue has {} of the watchlist's symbols: {}{}", unknown.size(), fmt::join(named, ", "),
              named.size() < unknown.size() ? " and more" : "");
  std::ranges::sort(unknown);
  logged_unknown_ = std::move(unknown);
}

void Selection::override_with(const std::vector<std::string>& symbols) {
  if (symbols.size() > stage::kPanesMax) throw Failure("a wall has {} panes; give fewer symbols", stage::kPanesMax);
  std::vector<std::string> spelled;
  for (const std::string& typed : symbols) {
    std::string symbol = board_.knows(typed) ? typed : in_capitals(typed);
    if (!board_.knows(symbol)) throw Failure("unknown symbol '{}'", printable(typed));
    if (std::ranges::find(spelled, symbol) == spelled.end()) spelled.push_back(std::move(symbol));
  }
  overridden_ = !spelled.empty();
  board_.show(overridden_ ? spelled : configured());
  board_.zoom("");
}

}  // namespace depthwall
