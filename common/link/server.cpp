#include "common/link/server.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/core/text.hpp"

namespace depthwall {
namespace {

void fill_books(const control::BooksRequest& request, const Market& market, control::Reply& reply) {
  std::set<std::string> known;
  for (const VenueImage* venue : market.venues()) {
    for (const auto& [name, symbol] : venue->by_name()) known.insert(name);
  }
  const std::set<std::string> wanted(request.symbols().begin(), request.symbols().end());
  for (const std::string& symbol : wanted) {
    if (known.contains(symbol)) continue;
    reply.set_error(fmt::format("unknown symbol '{}' ({} are known)", printable(symbol), known.size()));
    return;
  }
  control::Books& books = *reply.mutable_books();
  for (const std::string& symbol : wanted.empty() ? known : wanted) {
    market.add_books(symbol, request.depth() == 0 ? kDepthMax : request.depth(), books);
  }
}

}  // namespace

void add_level(const Level& level, control::Ladder& ladder) {
  ladder.add_prices(level.price);
  ladder.add_shares(level.shares);
  ladder.add_orders(level.orders);
}

Server::Server(const Address& listen, u16 ucx_port, Metrics& metrics)
    : control_(listen), transport_(listen_with_ucx({listen.ip, ucx_port})), publisher_(*transport_, metrics) {}

int Server::step(const Market& market, Nanos now) {
  publisher_.set_lacks_sources(market.lacks_sources());
  int work = publisher_.step(now);
  if (now >= next_control_poll_) {
    next_control_poll_ = now + kMillisecond;  // A poll is a system call.
    work += control_.serve_one([&](const control::Request& request) { return answer(request, market, now); }) ? 1 : 0;
  }
  return work;
}

void Server::fill_status(const Market& market, control::Status& status) const {
  market.describe(status);
  status.set_subscribers(static_cast<u32>(publisher_.subscribers()));
  for (const VenueImage* image : market.venues()) {
    const VenueInfo& info = image->info;
    control::Venue& venue = *status.add_venues();
    venue.set_venue(image->name());
    venue.set_state(std::string(name_of(info.state)));
    venue.set_feed(std::string(name_of(info.feed)));
    venue.set_origin(std::string(name_of(info.origin)));
    venue.set_sequence(info.sequence);
    venue.set_messages(info.messages);
    venue.set_messages_lost(info.messages_lost);
    venue.set_symbols(static_cast<u32>(image->by_name().size()));
    venue.set_symbols_incomplete(image->incomplete_symbols());
    venue.set_depth(info.depth);
    venue.set_time_of_day_ns(info.time);
    venue.set_volume_partial(info.volume_partial != 0);
  }
}

void Server::greet(const control::HelloRequest& request, Nanos now, control::Reply& reply) {
  const u32 oldest = request.format_version();
  const u32 version = std::min<u32>(std::max(oldest, request.newest_format_version()), kLinkVersion);
  if (version < std::max<u32>(oldest, kOldestLinkVersion)) {
    reply.set_error(fmt::format("link format version {} was asked for, but this server speaks {} to {}", oldest,
                                kOldestLinkVersion, kLinkVersion));
  } else if (publisher_.subscribers() >= Publisher::kSubscribersMax) {
    reply.set_error(fmt::format("already serving the limit of {} subscribers", Publisher::kSubscribersMax));
  } else {
    control::Hello& hello = *reply.mutable_hello();
    hello.set_format_version(version);
    hello.set_ucx_port(transport_->listening_port());
    hello.set_token(publisher_.issue_token(now, static_cast<u16>(version)));
  }
}

control::Reply Server::answer(const control::Request& request, const Market& market, Nanos now) {
  control::Reply reply;
  if (request.has_status()) {
    fill_status(market, *reply.mutable_status());
  } else if (request.has_books()) {
    fill_books(request.books(), market, reply);
    if (reply.has_books()) fill_status(market, *reply.mutable_books()->mutable_status());
  } else if (request.has_wall()) {
    reply.set_error("this is a node or aggregator; give the --listen address of a wall");
  } else if (request.has_hello()) {
    greet(request.hello(), now, reply);
  } else {
    reply.set_error("not a request that this version knows");
  }
  return reply;
}

}  // namespace depthwall
