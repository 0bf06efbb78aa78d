#include "wall/past/past_heat.hpp"

#include <list>
#include <ranges>

#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

using Past = control::History::Venue;

struct Moment {
  const control::History::Sample* sample;
  Nanos time;
  std::size_t venue;
  std::size_t order;  // Among those of one time.
};

std::vector<Level> levels_of(const control::Ladder& ladder) {
  std::vector<Level> levels;
  for (int i = 0; i < std::min({ladder.prices_size(), ladder.shares_size(), int{kDepthMax}}); ++i) {
    const Millionths price = ladder.prices(i);
    if (price >= -kMillionthsMax && price <= kMillionthsMax)
      levels.push_back({from_millionths(price), ladder.shares(i)});
  }
  return levels;
}

State state_named(const std::string& name) {
  for (const State state : {State::kLive, State::kClosed, State::kHalted, State::kRecovering, State::kIncomplete}) {
    if (name == name_of(state)) return state;
  }
  return State::kStale;
}

const Past* longest_of(std::span<const control::History> histories, const ShownVenue& venue) {
  const Past* longest = nullptr;
  for (const control::History& history : histories) {
    for (const Past& past : history.venues()) {
      if (past.venue() != text_of(venue.venue) || past.samples().empty() || !is_instant(past.until_ns())) continue;
      if (std::abs(past.until_ns() + venue.shift - venue.time) > kHour) continue;  // A standby on another day.
      if (longest == nullptr || past.samples(0).time_ns() < longest->samples(0).time_ns()) longest = &past;
    }
  }
  return longest;
}

// Samples have no trades, so this is what shows a book of stub quotes for what it is. Zero if there is none.
Price last_middle(std::span<const Moment> moments) {
  for (const Moment& moment : std::views::reverse(moments)) {
    const std::vector<Level> bids = levels_of(moment.sample->bids());
    const std::vector<Level> asks = levels_of(moment.sample->asks());
    if (!bids.empty() && !asks.empty() && stage::is_two_sided(bids[0].price, asks[0].price))
      return (bids[0].price + asks[0].price) / 2;
  }
  return 0;
}

}  // namespace

std::unique_ptr<stage::HeatHistory> heat_of(std::span<const control::History> histories, VenueInfos venues,
                                            Nanos span) {
  std::vector<Moment> moments;
  Nanos until = 0;
  for (std::size_t venue = 0; venue < venues.size(); ++venue) {
    const Past* past = longest_of(histories, venues[venue]);
    if (past == nullptr) continue;
    const Nanos shift = venues[venue].shift;
    until = std::max(until, past->until_ns() + shift);
    for (const auto& sample : past->samples()) {
      if (is_instant(sample.time_ns())) moments.push_back({&sample, sample.time_ns() + shift, venue, moments.size()});
    }
  }
  std::ranges::sort(moments, {}, [](const Moment& moment) { return std::pair(moment.time, moment.order); });

  struct Book {
    std::array<std::vector<Level>, 2> sides;
    State state;
  };
  std::map<std::size_t, Book> books;
  const auto track = std::make_unique<stage::HeatTrack>();
  track->history.interval = span / stage::kHeatColumns;
  stage::SerialExecutor executor;
  stage::SampleScratch scratch{};
  const Price middle = last_middle(moments);
  for (const auto& [given, time, venue, order] : moments) {
    books[venue] = {{levels_of(given->bids()), levels_of(given->asks())}, state_named(given->state())};
    std::vector<State> states;
    states.reserve(books.size());
    for (const auto& [place, book] : books) states.push_back(book.state);
    const SampledVenues sampled(states);
    stage::HeatSample sample{.state = sampled.state, .suspect = sampled.is_suspect, .last_trade = middle};
    for (const auto& [place, book] : books) {
      if (!sampled.includes(book.state)) continue;
      const auto& [bids, asks] = book.sides;
      sample.books[sample.count++] = {{bids.data(), asks.data()},
                                      {static_cast<u32>(bids.size()), static_cast<u32>(asks.size())},
                                      venues[place].depth};
    }
    stage::advance_heat(executor, *track, time, true);
    stage::add_sample(executor, *track, scratch, sample);
  }
  stage::advance_heat(executor, *track, until, true);
  return std::make_unique<stage::HeatHistory>(track->history);
}

std::vector<control::History> PastHeat::ask_all(const std::string& symbol) const {
  control::Request request;
  request.mutable_history()->set_symbol(symbol);
  std::list<ControlCall> calls;
  for (const Endpoint& server : servers_()) calls.emplace_back(server, request);
  std::vector<control::History> histories;
  // Once one has answered, the rest get little longer, so that a dead standby does not hold up every symbol.
  for (Nanos deadline = steady_now() + 5 * kSecond; !calls.empty() && !is_closing_ && steady_now() < deadline;) {
    std::erase_if(calls, [&](ControlCall& call) {
      std::optional<control::Reply> reply = call.reply(5 * kMillisecond);
      if (!reply) return false;
      histories.push_back(std::move(*reply->mutable_history()));
      deadline = std::min(deadline, steady_now() + kSecond / 2);
      return true;
    });
  }
  return histories;
}

void PastHeat::step(MarketView& market) {
  if (answer_.valid()) {
    if (answer_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    market.backfill(awaited_, *answer_.get());
  }
  if (!servers_) return;
  std::vector<Question> wanted;
  for (const auto& track : market.tracks()) wanted.push_back({track->choice(), market.heat_span()});
  std::erase_if(asked_, [&](const Question& old) { return std::ranges::count(wanted, old) == 0; });
  const auto next =
      std::ranges::find_if(wanted, [&](const Question& one) { return std::ranges::count(asked_, one) == 0; });
  if (next == wanted.end()) return;
  asked_.push_back(*next);
  awaited_ = next->choice;
  std::vector<ShownVenue> venues;
  for (std::size_t place = 0; place < market.infos().size(); ++place) {
    if (has_place(awaited_.venues, place)) venues.push_back(market.infos()[place]);
  }
  answer_ = std::async(std::launch::async, [this, question = *next, venues] {
    return heat_of(ask_all(question.choice.symbol), venues, question.span);
  });
}

}  // namespace depthwall
