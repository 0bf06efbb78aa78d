#include "common/control/server.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/link/link_address.hpp"
#include "common/link/link_listener.hpp"

namespace depthwall {

namespace {

constexpr Nanos kBooksKept = kMinute;  // After a request for them, since it is likely to be repeated.

}  // namespace

Server::Server(const Address& listen, u16 ucx_port, Metrics& metrics, const ServerOptions& options)
    : memory_(options.memory),
      control_(listen, options.access),
      transport_(
          with_background_sends(listen_for_links({listen.ip, ucx_port}, memory_.offers_gpu ? memory_.backend.gpu : -1,
                                                 control_.has_keys() ? &link_keys_ : nullptr))),
      publisher_(transport_.get(), metrics),
      streams_(control_, metrics) {}

void Server::on_snapshot(const VenueImage& image, Nanos now) { streams_.on_snapshot(image, now); }

void Server::on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix, Nanos now) {
  streams_.on_update(image, changes, received_unix, now);
}

void Server::dismiss_the_revoked() {
  publisher_.roster().dismiss_if([&](const Admission& admission) {
    const Caller caller{.host = admission.host, .key = admission.key};
    if (control_.role_of(caller) != Role::kNone) return false;
    control_.log(caller, "is cut off", true);
    return true;
  });
}

// A whole market's books take long to give. The caller's loop then gets as long for itself, or a program that asked
// again and again would leave it one step between answers.
int Server::serve_request(Market& market, Nanos now) {
  if (now < next_request_at_) return 0;
  const Nanos began = steady_now();
  bool is_costly = false;
  const bool has_served = control_.serve_one([&](const control::Request& request) {
    is_costly = request.has_books() || request.has_history() || request.has_inspect();
    return answer(request, market, now);
  });
  if (is_costly) next_request_at_ = now + 2 * (steady_now() - began);
  return has_served ? 1 : 0;
}

int Server::step(Market& market, Nanos now) {
  if (now < next_control_poll_) return 0;
  next_control_poll_ = now + kMillisecond;  // A poll is a system call.
  const int work = serve_request(market, now);
  streams_.step(market, now);
  history_.step(market, now);
  ClientNeeds needs = streams_.needs();
  needs.bars = now < bars_until_;
  needs.all_depth = needs.quotes || now < books_until_;
  needs.symbols = history_.symbols();
  if (std::exchange(needs_, needs) != needs) market.refresh(needs_);
  if (control_.has_keys() && now >= next_key_check_) {
    next_key_check_ = now + 100 * kMillisecond;
    dismiss_the_revoked();
  }
  return work;
}

void Server::fill_status(const Market& market, control::Status& status) {
  add_venues(market, status);
  status.set_subscribers(static_cast<u32>(publisher_.roster().links().size()));
  status.set_clients(static_cast<u32>(streams_.clients()));
  status.set_why_host_memory(memory_.why_host);
  for (const Roster::Link& link : publisher_.roster().links()) {
    control::Link& entry = *status.add_links();
    entry.set_peer(link.admission.host);
    entry.set_memory(link.admission.takes_gpu_memory ? "device" : "host");
    entry.set_transports(link.paths);
    entry.set_encrypted(control_.has_keys() && !link.admission.takes_gpu_memory);
  }
  market.describe(status);
}

void Server::greet(const control::HelloRequest& request, Nanos now, control::Reply& reply) {
  if (request.format_version() != kLinkVersion) {
    reply.set_error(
        fmt::format("this server speaks link version {} and no other; run one release on every host", kLinkVersion));
  } else if (publisher_.roster().links().size() >= Roster::kSubscribersMax) {
    reply.set_error(fmt::format("already serving the limit of {} subscribers", Roster::kSubscribersMax));
  } else {
    const Caller& caller = control_.caller();
    control::Hello& hello = *reply.mutable_hello();
    hello.set_format_version(kLinkVersion);
    announce_link(address(), transport_->listening_port(), hello);
    hello.set_gpu_memory(request.has_gpu() && memory_.accepts(request.gpu()));
    hello.set_token(publisher_.roster().issue_token(now, {hello.gpu_memory(), caller.host, caller.key}));
    if (control_.has_keys()) link_keys_.issue(*hello.mutable_link_key(), now, hello.gpu_memory());
    control_.log(caller, "subscribes");
  }
}

control::Reply Server::answer(const control::Request& request, Market& market, Nanos now) {
  control::Reply reply;
  needs_.quotes |= request.has_subscribe();
  if (request.books().with_bars()) bars_until_ = now + kBooksKept;
  if (request.has_books()) books_until_ = now + kBooksKept;
  needs_.all_depth |= request.has_books() || request.has_subscribe();
  needs_.bars = now < bars_until_;
  needs_.trades |= request.subscribe().trades();
  if (request.has_status() || request.has_books() || request.has_subscribe()) market.refresh(needs_);
  if (request.has_status()) {
    fill_status(market, *reply.mutable_status());
  } else if (request.has_books()) {
    fill_books(request.books(), market, reply);
    if (reply.has_books()) fill_status(market, *reply.mutable_books()->mutable_status());
  } else if (request.has_subscribe()) {
    reply = streams_.subscribe(request.subscribe(), market, now);
  } else if (request.has_records()) {
    reply = market.subscribe_to_records(request.records(), now);
  } else if (request.has_inspect()) {
    market.refresh(needs_);
    reply = market.inspect();
    if (reply.has_inspection()) fill_status(market, *reply.mutable_inspection()->mutable_status());
  } else if (request.has_history()) {
    history_.fill(find_symbol(market, request.history().symbol()), *reply.mutable_history());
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
