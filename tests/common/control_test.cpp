// Requests at a --listen address: their limits, and the bytes in them.
#include <thread>

#include "common/base/error.hpp"
#include "common/control/server.hpp"
#include "common/control/zmq_socket.hpp"
#include "tests/support/images.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

control::Reply reply_to(ControlCall& call, const std::function<void()>& serve) {
  std::optional<control::Reply> reply;
  EXPECT_TRUE(eventually([&] {
    serve();
    reply = call.reply();
    return reply.has_value();
  }));
  return reply.value_or(control::Reply{});
}

TEST(ZmqSocket, LosesNoMessageToAQueueThatWasFullAMomentAgo) {
  zmq::context_t context;
  ZmqSocket sender(context, zmq::socket_type::pair);
  ZmqSocket reader(context, zmq::socket_type::pair);
  sender.socket.set(zmq::sockopt::sndhwm, 1);
  reader.socket.set(zmq::sockopt::rcvhwm, 1);
  reader.socket.bind("inproc://queue");
  sender.socket.connect("inproc://queue");
  for (int sent = 0; sent < 1000; ++sent) {
    sender.send(parts_of({"route", "reply"}));
    ASSERT_EQ(reader.receive().size(), 2U) << "message " << sent;
  }
}

struct OpenGate final : Gate {
  [[nodiscard]] Visitor visitor(const Key& /*key*/) const override { return {Role::kRead}; }
  void log(bool /*warning*/, const std::string& line) const override { lines += line + '\n'; }

  mutable std::string lines;
};

class ControlWithKeys : public testing::Test {
 protected:
  // Each answer is an error that quotes the start of the layout.
  void serve() {
    listener.serve_one([](const control::Request& request) {
      control::Reply reply;
      reply.set_error("not " + request.wall().layout().substr(0, 4));
      return reply;
    });
  }

  void expect_logged(const Endpoint& server, const std::string& words) {
    const ControlCall call(server, {});
    EXPECT_TRUE(eventually([&] {
      serve();
      return gate->lines.find(words) != std::string::npos;
    })) << gate->lines;
  }

  KeyPair keys = new_key_pair();
  std::shared_ptr<OpenGate> gate = std::make_shared<OpenGate>();
  ControlListener listener{Address{}, Access{shared_key(keys), gate}};
  Endpoint endpoint{listener.address(), shared_key(keys)};
};

TEST_F(ControlWithKeys, AClientWithNoKeyOrTheWrongServerKeyIsLogged) {
  expect_logged(listener.address(), "it may have no key");
  expect_logged({listener.address(), shared_key(new_key_pair())}, "a client has the wrong server key");
}

TEST_F(ControlWithKeys, AnErrorThatQuotesAnyBytesArrivesAsText) {
  control::Request request;
  request.mutable_wall()->set_layout("\xFF\x1B\",");
  ControlCall call(endpoint, request);
  EXPECT_EQ(reply_to(call, [&] { serve(); }).error(), R"(not \xFF\x1B",)");
}

TEST_F(ControlWithKeys, ARequestAtTheLimitIsAnsweredAndALargerOneIsRefusedAtOnce) {
  control::Request request;
  std::string& layout = *request.mutable_wall()->mutable_layout();
  layout.assign(kRequestBytesMax - 8, 'x');
  ASSERT_EQ(request.ByteSizeLong(), kRequestBytesMax);
  ControlCall call(endpoint, request);
  EXPECT_EQ(reply_to(call, [&] { serve(); }).error(), "not xxxx");
  layout += 'x';
  EXPECT_THAT([&] { ask(endpoint, request); }, testing::ThrowsMessage<Failure>(HasSubstr("limit of 2 MiB")));
}

class BookRequests : public testing::Test, public Market {
 protected:
  static constexpr Nanos kCost = 10 * kMillisecond;

  void SetUp() override {
    source.apply(Changes().symbol(1, "ABC").symbol(2, odd_name));
    request.mutable_books();
  }

  [[nodiscard]] std::vector<const VenueImage*> venues() const override { return {&source}; }
  void describe(control::Status& /*status*/) const override {}
  void add_books(const BookQuery& query, control::Books& books) const override {
    books.add_books()->set_symbol(query.symbol);
    asked_at.push_back(now);
    std::this_thread::sleep_for(std::chrono::nanoseconds(kCost));
  }

  const std::string odd_name = "=\"\xFF\x01,";
  Nanos now = kHour;
  TestVenue source = venue_named("XNAS");
  control::Request request;
  mutable std::vector<Nanos> asked_at;
};

TEST_F(BookRequests, KeepASymbolsBytesAndLeaveTheLoopAsMuchTimeAsTheyTake) {
  Metrics metrics;
  Server server({}, 0, metrics);
  request.mutable_books()->add_symbols(odd_name);
  ControlCall first(server.address(), request);
  ControlCall second(server.address(), request);
  for (ControlCall* call : {&first, &second}) {
    const control::Reply reply = reply_to(*call, [&] { server.step(*this, now += kMillisecond); });
    ASSERT_EQ(reply.books().books_size(), 1);
    EXPECT_EQ(reply.books().books(0).symbol(), odd_name);
  }
  EXPECT_GE(asked_at.at(1) - asked_at.at(0), 2 * kCost);
}

TEST_F(BookRequests, StopAtTheLimitOfAReply) {
  control::Reply reply;
  fill_books(request.books(), *this, reply, 1);
  EXPECT_THAT(reply.error(), HasSubstr("ask for fewer symbols"));
  EXPECT_EQ(asked_at.size(), 1);
}

}  // namespace
}  // namespace depthwall::test
