#include <csignal>

#include "common/control/control_socket.hpp"
#include "common/link/transport.hpp"
#include "tests/support/follower.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using Kind = TransportEvent::Kind;

TEST(UcxTransport, CarriesSmallAndLargeMessagesInOrderAndReportsAClosedPeer) {
  const std::unique_ptr<Transport> server = listen_with_ucx({});
  std::unique_ptr<Transport> client = dial_with_ucx({});
  client->send(client->connect({.port = server->listening_port()}), std::make_shared<const Bytes>(8, 1));

  std::vector<Bytes> sent;
  for (const std::size_t size : {120, 20 << 20, 120, 70'000, 120})
    sent.emplace_back(size, static_cast<u8>(sent.size()));
  std::vector<Bytes> received;
  PeerId subscriber = 0;
  ASSERT_TRUE(eventually([&] {
    for (int round = 0; round < 1000; ++round) {
      if (const auto event = server->poll(); event && event->kind == Kind::kMessage) {
        subscriber = event->peer;
        for (const Bytes& message : sent) server->send(subscriber, std::make_shared<const Bytes>(message));
      }
      if (auto event = client->poll()) received.push_back(std::move(event->message));
    }
    return received.size() >= sent.size() && server->backlog(subscriber) == 0;
  }));
  EXPECT_TRUE(received == sent);

  client.reset();
  EXPECT_TRUE(eventually([&] {
    const auto event = server->poll();
    return event && event->kind == Kind::kClosed && event->peer == subscriber;
  }));
}

TEST(UcxTransport, AListenerClosesAPeerThatSaysTooMuch) {
  const std::unique_ptr<Transport> server = listen_with_ucx({});
  const std::unique_ptr<Transport> client = dial_with_ucx({});
  client->send(client->connect({.port = server->listening_port()}), std::make_shared<const Bytes>(66'000, 1));
  std::string cause;
  ASSERT_TRUE(eventually([&] {
    client->poll();
    const auto event = server->poll();
    if (event) cause = event->cause;
    return event && event->kind != Kind::kAccepted;
  }));
  EXPECT_THAT(cause, testing::HasSubstr("limit"));
}

TEST(Uplink, NamesALinkThatFailsBehindAPortThatAnswers) {
  ControlListener listener(Address{});
  const std::unique_ptr<Transport> link = listen_with_ucx({});
  Follower follower(listener.address());
  const std::string expected = "its link at 127.0.0.1:" + std::to_string(link->listening_port()) + " failed (";
  EXPECT_TRUE(eventually([&] {
    listener.serve_one([&](const control::Request& /*request*/) {
      control::Reply reply;
      reply.mutable_hello()->set_ucx_port(link->listening_port());
      return reply;
    });
    if (const auto event = link->poll(); event && event->kind == Kind::kMessage) link->close(event->peer);
    follower.step(steady_now());
    return follower.subscriber.uplink().problem().find(expected) != std::string::npos;
  }));
}

TEST(UcxSignals, AServiceUnderNohupOutlivesAHangUp) {
  const Process service({depthwall_program(), "aggregator", "--from", ":1", "--listen", ":0", "--backend", "cpu"},
                        "nohup");
  ASSERT_NE(service.address(), "");
  const std::string facts = read_text("/proc/" + std::to_string(service.id()) + "/status");
  const u64 ignored = std::stoull(facts.substr(facts.find("SigIgn:") + std::size("SigIgn:"), 16), nullptr, 16);
  EXPECT_EQ(ignored >> (SIGHUP - 1) & 1, 1);
}

}  // namespace
}  // namespace depthwall::test
