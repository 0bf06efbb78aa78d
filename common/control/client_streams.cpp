#include "common/control/client_streams.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/market/market_text.hpp"
#include "common/market/merge_scope.hpp"
#include "common/market/spelling.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kTradesMax = 65536;  // Between two updates. Past it, clients get a snapshot in their place.

control::Trade trade_of(const std::string& symbol, const VenueImage& venue, const Trade& trade) {
  control::Trade entry;
  entry.set_symbol(symbol);
  entry.set_venue(venue.name());
  // Each sequence gets a session of its own, so that a client that knows no channels takes none for a repeat.
  entry.set_session(venue.session == 0 ? 0 : venue.session + u64{2} * trade.channel);
  if (has_channels(venue.info.feed)) entry.set_channel(trade.channel + 1);
  entry.set_sequence(trade.sequence);
  entry.set_id(trade.id);
  entry.set_time_ns(new_york_time_of_day(trade.time));
  if (venue.info.date != kNoDate) entry.set_time_unix_ns(trade.time);
  entry.set_odd_lot((trade.conditions & kOddLot) != 0);
  entry.set_extended_hours((trade.conditions & kExtendedHours) != 0);
  entry.set_price(to_millionths(trade.price));
  entry.set_shares(trade.shares);
  entry.set_kind(static_cast<control::Trade::Kind>(trade.kind));
  return entry;
}

void add_quote(const control::Book& book, control::Update& update) {
  control::Quote& quote = *update.add_quotes();
  quote.set_symbol(book.symbol());
  quote.set_state(book.state());
  quote.set_crossing(book.crossing());
  *quote.mutable_venues() = book.venues();
  *quote.mutable_as_of() = book.as_of();
  *quote.mutable_left_out() = book.left_out();
  for (const auto& [ladder, best] :
       {std::pair{&book.bids(), quote.mutable_bid()}, {&book.asks(), quote.mutable_ask()}}) {
    if (ladder->prices_size() == 0) continue;
    best->set_price(ladder->prices(0));
    best->set_shares(ladder->shares(0));
    for (int venue = 0; venue < book.venues_size(); ++venue) best->add_venue_shares(ladder->venue_shares(venue));
  }
}

void add_if_changed(control::Update& part, std::string& last, control::Update& update) {
  // Other symbols' messages move these on.
  control::Update unstamped = part;
  for (control::Quote& quote : *unstamped.mutable_quotes()) quote.clear_as_of();
  for (control::Book& book : *unstamped.mutable_books()) book.clear_as_of();
  std::string bytes = unstamped.SerializeAsString();
  if (bytes == last && !update.snapshot()) return;
  last = std::move(bytes);
  for (control::Quote& quote : *part.mutable_quotes()) *update.add_quotes() = std::move(quote);
  for (control::Book& book : *part.mutable_books()) *update.add_books() = std::move(book);
}

}  // namespace

ClientStreams::ClientStreams(ControlListener& control, Metrics& metrics)
    : control_(control),
      count_(metrics.gauge("stream_clients", "Programs that follow quotes, depth or trades.")),
      skipped_(metrics.counter("stream_stalls_total", "Times a slow program was moved to a new snapshot.")) {}

control::Reply ClientStreams::subscribe(const control::SubscribeRequest& request, const Market& market, Nanos now) {
  control::Reply reply;
  const Caller& caller = control_.caller();
  const auto is_name = [](const std::string& symbol) { return !symbol.empty() && symbol.size() <= sizeof(Name); };
  if (request.symbols_size() > kFollowedMax || !std::ranges::all_of(request.symbols(), is_name)) {
    reply.set_error(fmt::format("name up to {} symbols, of 1 to {} bytes each", kFollowedMax, sizeof(Name)));
  } else if (clients_.size() >= kClientsMax && !clients_.contains(caller.route)) {
    reply.set_error(fmt::format("already serving the limit of {} programs", kClientsMax));
  } else {
    note_states(market);  // So that a change back from the snapshot's state is seen.
    Client& client = clients_[caller.route] = {caller, request};
    for (const std::string& symbol : request.symbols()) {
      const std::string known = find_symbol(market, symbol);
      client.symbols[known.empty() ? common_spelling(symbol) : known];
    }
    watch_what_clients_want();
    control_.log(caller, "follows a stream");
    *reply.mutable_update() = compose(client, market, now);
  }
  return reply;
}

void ClientStreams::watch_what_clients_want() {
  std::map<std::string, Watched> before = std::exchange(watched_, {});
  for (const auto& [route, client] : clients_) {
    for (const auto& [symbol, sent] : client.symbols) {
      if (!watched_.contains(symbol)) watched_[symbol] = std::move(before[symbol]);
    }
  }
  for (auto& [name, venue] : venues_) venue.watched.clear();
  count_.set(clients_.size());
}

ClientNeeds ClientStreams::needs() const {
  return {!clients_.empty(),
          std::ranges::any_of(clients_, [](const auto& entry) { return entry.second.request.trades(); })};
}

void ClientStreams::index(const VenueImage& image, Venue& venue) {
  venue.watched.assign(kSymbolsMax, nullptr);
  for (auto& entry : watched_) {
    for (auto [at, end] = image.by_name().equal_range(entry.first); at != end; ++at) {
      venue.watched[at->second->symbol] = &entry;
    }
  }
}

void ClientStreams::on_snapshot(const VenueImage& image, Nanos /*now*/) {
  venues_[image.info.venue].watched.clear();
  for (auto& [route, client] : clients_) client.needs_snapshot = true;
}

void ClientStreams::on_update(const VenueImage& image, const VenueChanges& changes, Nanos /*received*/, Nanos /*now*/) {
  Venue& venue = venues_[image.info.venue];
  const std::span<const Trade> trades = venue.trades.pass(image, changes.trades);
  const bool has_missed_trades = std::exchange(venue.log_gaps, image.log_gaps) != image.log_gaps;
  if (clients_.empty()) return;
  if (venue.watched.empty()) index(image, venue);
  for (const Listing& update : changes.symbols) {
    const auto found = watched_.find(text_of(update.name));
    if (found != watched_.end()) venue.watched[update.symbol] = &*found;
    if (auto* entry = venue.watched[update.symbol]) ++entry->second.changes;
  }
  const auto note = [&](const auto& rows) {
    for (const auto& [address, row] : rows) {
      if (auto* entry = venue.watched[address.symbol]) ++entry->second.changes;
    }
  };
  note(changes.rows.levels);
  note(changes.rows.totals);
  for (const Trade& trade : trades) {
    auto* entry = venue.watched[trade.symbol];
    if (entry == nullptr) continue;
    ++entry->second.changes;
    if (++trades_ <= kTradesMax) entry->second.trades.push_back(trade_of(entry->first, image, trade));
  }
  if (trades_ <= kTradesMax && !has_missed_trades) return;
  for (auto& [route, client] : clients_) client.needs_snapshot |= client.request.trades();
}

void ClientStreams::note_states(const Market& market) {
  if (std::exchange(lacks_sources_, market.lacks_sources()) != market.lacks_sources()) ++state_changes_;
  const std::vector<const VenueImage*> images = market.venues();
  for (const VenueImage* image : images) {
    const std::tuple states(image->info.state, image->info.worst_state(),
                            outdated_among(images, *image) != Outdated::kNo, image->is_all_deep());
    if (std::exchange(venues_[image->info.venue].states, states) != states) ++state_changes_;
  }
}

control::Update ClientStreams::compose(Client& client, const Market& market, Nanos now) {
  control::Update update;
  update.set_snapshot(std::exchange(client.needs_snapshot, false));
  const control::SubscribeRequest& request = client.request;
  const bool has_new_state = std::exchange(client.state_changes, state_changes_) != state_changes_;
  for (auto& [symbol, sent] : client.symbols) {
    const Watched& watched = watched_.at(symbol);
    const auto unsent =
        watched.trades.begin() + static_cast<std::ptrdiff_t>(std::exchange(sent.trades, watched.trades.size()));
    if (client.number != 0 && request.trades()) update.mutable_trades()->Add(unsent, watched.trades.end());
    const bool has_changed = std::exchange(sent.changes, watched.changes) != watched.changes;
    if (!update.snapshot() && !has_new_state && !has_changed) continue;
    if (find_symbol(market, symbol) != symbol) {
      if (update.snapshot()) update.add_unknown(symbol);
      continue;
    }
    control::Books books;
    market.add_books({symbol, std::max(request.depth(), 1U), true}, books);
    control::Update quotes;
    for (const control::Book& book : books.books()) add_quote(book, quotes);
    add_if_changed(quotes, sent.quotes, update);
    if (request.depth() == 0) continue;
    control::Update depth;
    depth.mutable_books()->Swap(books.mutable_books());
    add_if_changed(depth, sent.books, update);
  }
  // A client can then tell repeats by their sequence alone.
  std::sort(update.mutable_trades()->pointer_begin(), update.mutable_trades()->pointer_end(),
            [](const control::Trade* one, const control::Trade* other) { return one->sequence() < other->sequence(); });
  if (update.snapshot() || has_new_state || now >= client.beat_at) {
    add_venues(market, *update.mutable_status());
    update.set_lacks_sources(market.lacks_sources());
    client.beat_at = now + kHeartbeat;
  }
  if (update.ByteSizeLong() != 0) update.set_number(++client.number);
  return update;
}

// False when it has gone, or may no longer read.
bool ClientStreams::serve(Client& client, const Market& market, Nanos now) {
  control::Reply reply;
  if (control_.role_of(client.caller) == Role::kNone) {
    reply.set_error("this key is no longer allowed");
    control_.push(client.caller, [&] { return reply; });
    control_.log(client.caller, "is cut off", true);
    return false;
  }
  // A stalled client is owed a snapshot, which is costly and so is composed only once there is room.
  if (!client.is_stalled) {
    *reply.mutable_update() = compose(client, market, now);
    if (reply.update().number() == 0) return true;
  }
  const ControlListener::Delivery delivery = control_.push(client.caller, [&] {
    if (client.is_stalled) *reply.mutable_update() = compose(client, market, now);
    return std::move(reply);
  });
  const bool is_full = delivery == ControlListener::Delivery::kFull;
  if (is_full && !client.is_stalled) skipped_.add();
  client.needs_snapshot = client.is_stalled = is_full;
  return delivery != ControlListener::Delivery::kGone;
}

void ClientStreams::begin_round() {
  for (const auto& [route, client] : clients_) unserved_.push_back(route);
  for (auto& [symbol, watched] : watched_) watched.trades_before_round = watched.trades.size();
}

// Every client has now been offered the trades from before the round.
void ClientStreams::end_round() {
  for (auto& [route, client] : clients_) {
    for (auto& [symbol, sent] : client.symbols) {
      if (sent.trades != 0) sent.trades -= std::min(sent.trades, watched_.at(symbol).trades_before_round);
    }
  }
  trades_ = 0;
  for (auto& [symbol, watched] : watched_) {
    watched.trades.erase(watched.trades.begin(),
                         watched.trades.begin() + static_cast<std::ptrdiff_t>(watched.trades_before_round));
    trades_ += watched.trades.size();
  }
}

void ClientStreams::step(const Market& market, Nanos now) {
  if ((clients_.empty() && unserved_.empty()) || now < send_at_) return;
  const Nanos began = steady_now();
  const std::size_t before = clients_.size();
  if (unserved_.empty()) begin_round();
  note_states(market);
  Nanos served = 0;
  for (; !unserved_.empty() && (served == 0 || steady_now() - began < kMillisecond); ++served, unserved_.pop_back()) {
    const auto found = clients_.find(unserved_.back());
    if (found != clients_.end() && !serve(found->second, market, now)) clients_.erase(found);
  }
  if (unserved_.empty()) end_round();
  if (clients_.size() != before) watch_what_clients_want();
  // Clients get a fortieth of the thread's time, until that would let them think that it had died.
  const Nanos share_of_round = 4 * kHeartbeat * served / std::max<Nanos>(static_cast<Nanos>(before), 1);
  send_at_ = now + std::min(40 * (steady_now() - began), share_of_round);
}

}  // namespace depthwall
