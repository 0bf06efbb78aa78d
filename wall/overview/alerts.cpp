#include "wall/overview/alerts.hpp"

#include <utility>

#include "common/base/text.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"

namespace depthwall {
namespace {

using namespace stage;

constexpr Nanos kLookEvery = 100 * kMillisecond;
constexpr Nanos kAtOnce = 2 * kSecond;
constexpr Nanos kLagMax = kSecond;
constexpr Nanos kFastest = 12;  // Times real time, at which a summary's usual lag is still within kAtOnce.

std::string text_in(const Label& label) { return {label.letters.data(), label.length}; }

AlertList::Row row_for(const Alert& alert) {
  AlertList::Row row{.time = alert.time, .colour = colour_of(alert.side)};
  Label& words = row.words;
  const char* size = alert.side == kBid ? "bid " : "offer ";
  const auto shares = static_cast<u64>(alert.amount);
  switch (alert.kind) {
    case AlertKind::kHalted:
    case AlertKind::kResumed:
      words.add(alert.kind == AlertKind::kHalted ? "HALTED" : "RESUMED");
      row.colour = kInk;
      if (alert.price != 0) words.add(" last=").add(price_label(alert.price));
      return row;
    case AlertKind::kMove:
      words.add(listed_change(alert.amount));
      row.colour = colour_of_change(alert.amount);
      break;
    case AlertKind::kImbalance:
      words.add(alert.side == kBid ? "BUY" : "SELL").add(" imbalance ").add_quantity(shares);
      break;
    case AlertKind::kCrossed:
      words.add(alert.amount == 0 ? "LOCKED" : "CROSSED");
      row.colour = kWarning;
      break;
    case AlertKind::kTraded:
      words.add("traded ").add_quantity(shares);
      row.colour = kTrend;
      break;
    case AlertKind::kArrived: words.add("new ").add(size).add_quantity(shares); break;
    case AlertKind::kPulled: words.add("pulled ").add(size).add_quantity(shares); break;
  }
  words.add(" @").add(price_label(alert.price));
  return row;
}

}  // namespace

// Those of another day, or of what a replay has gone back before.
void Alerts::forget_other_times(Nanos time, bool is_other_day) {
  const auto is_gone = [&](const AlertList::Row& row) { return is_other_day || row.time > time; };
  for (AlertList& list : lists_)
    list.count -= std::ranges::remove_if(std::span(list.rows).first(list.count), is_gone).size();
  known_ = 0;
  show();
}

void Alerts::show() {
  for (u32 scope = 0; scope < kScopes; ++scope) stager_.send(CommandKind::kShowAlerts, lists_[scope], scope);
}

// Notes a look, and says whether it and the last are prompt.
bool Alerts::keeps_pace(Nanos time, bool may_lag, Nanos now) {
  const Nanos span = time - std::exchange(time_, time);
  const Nanos last = std::exchange(looked_at_, now);
  if (may_lag && follows_on_ && span > kFastest * std::max(now - last, kLookEvery / 2)) lags_until_ = now + kLagMax;
  return span <= kAtOnce && last >= lags_until_;
}

void Alerts::add(const Alert& alert, bool logs) {
  AlertList::Row row = row_for(alert);
  row.name = instruments_.name_of(alert.instrument);
  row.is_rough = alert.is_rough;
  for (AlertList& list : std::span(lists_).first(instruments_.is_asked_for(alert.instrument) ? 2 : 1)) {
    list.count = std::min<u64>(list.count + 1, list.rows.size());
    std::shift_right(list.rows.data(), list.rows.data() + list.count, 1);
    list.rows[0] = row;
  }
  if (!logs) return;
  log_info("alert {} {}: {} {}", alert.is_rough ? "by" : "at", text_in(Label().add_time(row.time, true)),
           printable(text_of(row.name)), text_in(row.words));
}

void Alerts::watch(VenueInfos infos, const Sources& sources, const Layout& layout, bool logs, Nanos now) {
  const std::vector<u32> axes = time_axes(infos);
  u32 venues = axes.empty() ? 0 : axes.front() & current_venues(infos);
  for (std::size_t place = 0; place < infos.size(); ++place)
    venues &= is_trusted(infos[place].state) ? ~0U : ~(1U << place);
  const Nanos time = latest_time(infos, venues);
  if (time == 0) return start_over();
  if (follows_on_ && now - looked_at_ < kLookEvery && std::abs(time - time_) < kSecond) return;
  const Date date = trading_date(infos, venues);
  if (const bool is_other_day = std::exchange(date_, date) != date; is_other_day || (!follows_on_ && time < time_))
    forget_other_times(time, is_other_day);
  if (std::exchange(venue_count_, infos.size()) != infos.size()) known_ = 0;  // Their places have changed.
  const bool is_prompt = keeps_pace(time, !infos[0].is_in_step, now);

  const Instrument* instruments = instruments_.current();
  const u32 count = instruments_.count();
  if (count * sizeof(Watched) > watched_.size) {
    instruments_.lend<Watched>(watched_, count + count / 2);
    known_ = 0;
  }
  Block found;
  auto* alerts = instruments_.lend<Alert>(found, std::size_t{kAlertsToALook} * count, true);
  stager_.send(CommandKind::kWatch, Watch{sources,
                                          {venues, true, time},
                                          layout.alerts,
                                          layout.movers_floor,
                                          count,
                                          std::exchange(known_, count),
                                          std::exchange(follows_on_, true),
                                          is_prompt,
                                          instruments,
                                          reinterpret_cast<Watched*>(watched_.data.get()),
                                          alerts});
  stager_.finish();

  const std::span fresh(alerts, stager_.replies().alerts);
  // The gravest last, so that they end at the top.
  std::ranges::sort(fresh, std::greater(),
                    [](const Alert& one) { return std::tuple(one.kind, one.instrument, one.side); });
  for (const Alert& alert : fresh) add(alert, logs);
  if (!fresh.empty()) show();
}

}  // namespace depthwall
