#include "common/control/market.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/market/market_text.hpp"
#include "common/market/merge_scope.hpp"
#include "common/market/spelling.hpp"

namespace depthwall {
namespace {

// Rounded once, as to_millionths() rounds.
Millionths average_of(Turnover turnover, u64 volume) {
  const Turnover divisor = Turnover{volume} * kMillionth;
  const auto size =
      static_cast<Millionths>(lesser<Turnover>((without_sign(turnover) + divisor / 2) / divisor, kMillionthsMax));
  return is_negative(turnover) ? -size : size;
}

}  // namespace

void describe_host(const std::string& role, const Backend& backend, control::Status& status) {
  status.set_role(role);
  status.set_backend(backend.is_gpu() ? "gpu" : "cpu");
  if (backend.is_gpu()) status.set_gpu(fmt::format("{} {} ({})", backend.gpu, backend.uuid, backend.name));
}

control::Reply Market::subscribe_to_records(const control::RecordsRequest& /*request*/, Nanos /*now*/) {
  control::Reply reply;
  reply.set_error("an aggregator has no records; give the --listen address of the venue's node");
  return reply;
}

control::Reply Market::inspect() {
  control::Reply reply;
  reply.set_error("an aggregator has no lines; give the --listen address of the venue's node");
  return reply;
}

void add_venue(const VenueImage& venue, const std::string& symbol, control::Book& book) {
  book.add_venues(venue.name());
  const auto listed = venue.by_name().find(symbol);
  const u32 channel = listed == venue.by_name().end() ? 0 : listed->second->channel;
  control::AsOf& as_of = *book.add_as_of();
  if (has_channels(venue.info.feed)) as_of.set_channel(channel + 1);
  as_of.set_sequence(channel < venue.channels.size() ? venue.channels[channel].sequence : venue.info.sequence);
  as_of.set_time_ns(new_york_time_of_day(venue.info.time));
  if (venue.info.date != kNoDate) as_of.set_time_unix_ns(venue.info.time);
  as_of.set_received_unix_ns(venue.info.received_unix);
}

void add_level(const Level& level, control::Ladder& ladder) {
  ladder.add_prices(to_millionths(level.price));
  ladder.add_shares(level.shares);
  ladder.add_orders(level.orders);
}

void complete_book(control::Book& book, u64 volume, Turnover turnover, const BarSeries* bars) {
  book.set_volume(volume);
  if (volume != 0) book.set_vwap(average_of(turnover, volume));
  if (book.bids().prices_size() != 0 && book.asks().prices_size() != 0) {
    book.set_crossing(static_cast<control::Crossing>(crossing_of(book.bids().prices(0), book.asks().prices(0))));
  }
  if (bars == nullptr || bars->count == 0) return;
  book.set_bar_interval_ns(bars->interval());
  std::optional<Bar> regular;
  for (Bar bar : std::span(bars->bars).first(bars->count)) {
    if (bar.sale == Sale::kRegular) {
      regular = bar;
    } else if (regular) {
      bar.open = bar.high = bar.low = bar.close = regular->close;
      bar.is_approximate = regular->is_approximate;
    }
    control::Bar& entry = *book.add_bars();
    const Nanos start = bars->column_of(bar) * bars->interval();
    entry.set_start_ns(new_york_time_of_day(start));
    if (is_dated(start)) entry.set_start_unix_ns(start);
    entry.set_open(to_millionths(bar.open));
    entry.set_high(to_millionths(bar.high));
    entry.set_low(to_millionths(bar.low));
    entry.set_close(to_millionths(bar.close));
    entry.set_volume(bar.volume);
    entry.set_unofficial(bar.sale != Sale::kRegular);
    entry.set_approximate(bar.is_approximate != 0);
  }
}

void add_venues(const Market& market, control::Status& status) {
  const std::vector<const VenueImage*> venues = market.venues();
  for (const VenueImage* image : venues) {
    const VenueInfo& info = image->info;
    control::Venue& venue = *status.add_venues();
    venue.set_venue(image->name());
    venue.set_state(std::string(name_of(info.worst_state())));
    venue.set_feed(std::string(name_of(info.feed)));
    venue.set_origin(std::string(name_of(info.origin)));
    venue.set_sequence(info.sequence);
    venue.set_messages(info.messages);
    venue.set_messages_lost(info.messages_lost);
    venue.set_symbols(static_cast<u32>(image->by_name().size()));
    venue.set_symbols_incomplete(image->incomplete_symbols());
    venue.set_depth(info.depth);
    venue.set_time_of_day_ns(new_york_time_of_day(info.time));
    if (info.date != kNoDate) venue.set_date(format_date(info.date));
    if (info.date != kNoDate) venue.set_time_unix_ns(info.time);
    venue.set_volume_partial(info.volume_partial != 0);
    venue.set_left_out(explain(outdated_among(venues, *image), info));
  }
}

std::string find_symbol(const Market& market, const std::string& symbol) {
  const std::vector<const VenueImage*> venues = market.venues();
  for (const std::string& name : {symbol, common_spelling(symbol)}) {
    if (std::ranges::any_of(venues, [&](const VenueImage* venue) { return venue->by_name().contains(name); }))
      return name;
  }
  return {};
}

void fill_books(const control::BooksRequest& request, const Market& market, control::Reply& reply,
                std::size_t bytes_max) {
  const auto every_symbol = [&] {
    std::set<std::string> known;
    for (const VenueImage* venue : market.venues()) {
      for (const auto& [name, symbol] : venue->by_name()) known.insert(name);
    }
    return known;
  };
  std::set<std::string> wanted;
  for (const std::string& symbol : request.symbols()) {
    if (!wanted.insert(find_symbol(market, symbol)).first->empty()) continue;
    constexpr std::size_t kQuotedBytesMax = 64;
    reply.set_error(fmt::format("unknown symbol '{}' ({} are known)", printable(symbol.substr(0, kQuotedBytesMax)),
                                every_symbol().size()));
    return;
  }
  if (wanted.empty()) wanted = every_symbol();
  control::Books& books = *reply.mutable_books();
  const u32 depth = request.depth() == 0 ? kDepthMax : request.depth();
  std::size_t bytes = 0;
  for (const std::string& symbol : wanted) {
    int next = books.books_size();
    market.add_books({symbol, depth, request.by_venue(), request.with_bars()}, books);
    for (; next < books.books_size(); ++next) bytes += books.books(next).ByteSizeLong();
    if (bytes <= bytes_max) continue;
    reply.set_error(fmt::format("the books come to over {} MiB; ask for fewer symbols or less depth", bytes_max >> 20));
    return;
  }
}

}  // namespace depthwall
