// Control requests, sent over loopback to an aggregator, and a lead panel's handover.
#include "aggregator/aggregator_service.hpp"
#include "common/control/zmq_socket.hpp"
#include "tests/fuzz/fuzz_target.hpp"
#include "tests/fuzz/sample_market.hpp"
#include "tests/support/staging.hpp"
#include "wall/panels/handover.hpp"

namespace depthwall::test {
namespace {

constexpr u8 kRequest = 0;
constexpr u8 kHandover = 0xFF;

class Conversation {
 public:
  Conversation() {
    for (const VenueImage& venue : venues_) service_.market().on_snapshot(venue, now_);
  }

  void ask(const Bytes& request) {
    client_->send(parts_of({{reinterpret_cast<const char*>(request.data()), request.size()}}));
    for (const Nanos deadline = steady_now() + kMinute; steady_now() < deadline;) {
      const bool is_idle = service_.step(now_ += 10 * kMillisecond) == 0;
      next_reply(*follower_);
      if (const std::optional<control::Reply> reply = next_reply(*client_)) {
        // On this fast clock a stream's updates could crowd out the next answer.
        if (reply->has_update()) follower_ = std::exchange(client_, connect());
        return;
      }
      if (is_idle) std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
    require(false, "every request is answered");
  }

 private:
  std::unique_ptr<ZmqSocket> connect() {
    auto client = std::make_unique<ZmqSocket>(context_, zmq::socket_type::dealer);
    client->socket.connect("tcp://" + service_.address().text());
    return client;
  }

  static std::optional<control::Reply> next_reply(ZmqSocket& client) {
    const Parts parts = client.receive();
    if (parts.empty()) return {};
    control::Reply reply;
    require(parse(parts.back(), reply) && reply.kind_case() != control::Reply::KIND_NOT_SET, "a reply can be read");
    return reply;
  }

  Nanos now_ = kHour;
  std::array<SampleVenue, 2> venues_{SampleVenue("ONE"), SampleVenue("TWO")};
  Metrics metrics_;
  AggregatorService service_{{}, Address{}, 0, metrics_};
  zmq::context_t context_;
  std::unique_ptr<ZmqSocket> client_ = connect();
  std::unique_ptr<ZmqSocket> follower_ = connect();
};

struct Panel {
  Panel() { staging.join(venue); }

  SampleVenue venue{"ONE"};
  Staging staging{{}};
  Selection selection{staging.board, {}};
};

void take_over(const Bytes& handover) {
  Panel panel;
  take_handover(handover, panel.staging.board, panel.selection);
  panel.staging.board.refresh(0);
  panel.staging.update(panel.venue, Changes().trade(1, 100, 1));
  panel.staging.draw();
}

std::vector<Bytes> control_seeds() {
  std::array<control::Request, 6> requests;
  requests[0].mutable_status();
  requests[1].mutable_hello()->set_format_version(kLinkVersion);
  requests[1].mutable_hello()->mutable_gpu()->set_host("host");
  requests[2].mutable_books()->add_symbols("BRK A");
  requests[2].mutable_books()->set_depth(2);
  requests[2].mutable_books()->set_by_venue(true);
  requests[2].mutable_books()->set_with_bars(true);
  requests[3].mutable_subscribe()->add_symbols("ABC");
  requests[3].mutable_subscribe()->set_depth(2);
  requests[3].mutable_subscribe()->set_trades(true);
  requests[4].mutable_history()->set_symbol("ABC");
  requests[5].mutable_wall()->set_screenshot(true);
  std::vector<Bytes> seeds;
  seeds.reserve(requests.size() + 1);
  for (const control::Request& request : requests)
    seeds.push_back(join_records({{kRequest, bytes_of(request.SerializeAsString())}}));
  Panel lead;
  lead.selection.override_with({"ABC"});
  lead.staging.board.refresh(0);
  lead.staging.draw();
  seeds.push_back(join_records({{kHandover, bytes_of(write_handover(lead.staging.board, lead.selection))}}));
  return seeds;
}

}  // namespace

FuzzTarget control_target() {
  const auto run = [conversation = std::shared_ptr<Conversation>()](ByteView input) mutable {
    if (!conversation) conversation = std::make_shared<Conversation>();
    for (const auto& [kind, bytes] : split_records(input))
      kind == kHandover ? take_over(bytes) : conversation->ask(bytes);
  };
  return {"control-requests", run, control_seeds};
}

}  // namespace depthwall::test
