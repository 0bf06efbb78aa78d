#include "common/link/encrypted_transport.hpp"

#include <deque>
#include <numeric>

#include "common/link/link_listener.hpp"
#include "common/link/link_memory.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using Kind = TransportEvent::Kind;
using Wire = std::deque<TransportEvent>;

constexpr PeerId kPeer = 1;

struct WireEnd final : Transport {
  WireEnd(Wire& from, Wire& to) : in(from), out(to) {}

  PeerId connect(const Address& /*address*/) override { return kPeer; }
  void send(PeerId peer, std::shared_ptr<const Bytes> message) override {
    out.push_back({Kind::kMessage, peer, *message});
  }
  void send_part(PeerId peer, const Block& part) override { out.push_back({Kind::kPart, peer, {}, part}); }
  void close(PeerId peer) override {
    in.clear();
    out.push_back({Kind::kClosed, peer});
  }
  std::optional<TransportEvent> poll() override {
    if (in.empty()) return {};
    TransportEvent event = std::move(in.front());
    in.pop_front();
    return event;
  }
  [[nodiscard]] std::size_t backlog(PeerId /*peer*/) const override { return 0; }
  [[nodiscard]] u16 listening_port() const override { return 0; }

  Wire& in;
  Wire& out;
};

LinkKey issue(LinkKeys& keys, bool allows_gpu_parts = false) {
  control::LinkKey sent;
  keys.issue(sent, steady_now(), allows_gpu_parts);
  return LinkKey::from(sent, allows_gpu_parts).value_or(LinkKey{});
}

std::shared_ptr<Bytes> counting(std::size_t size) {
  auto bytes = std::make_shared<Bytes>(size);
  std::iota(bytes->begin(), bytes->end(), u8{0});
  return bytes;
}

Block block_of(const std::shared_ptr<Bytes>& bytes, int gpu = -1) {
  return {{bytes, bytes->data()}, bytes->size(), gpu};
}

TransportEvent next(Transport& transport) { return transport.poll().value_or(TransportEvent{Kind::kAccepted}); }

// Two ends that have exchanged the key's id, and the wires between them.
struct Link {
  explicit Link(bool allows_gpu_parts = false) : key(issue(keys, allows_gpu_parts)) {
    dialer->connect({});
    opening = up.front();
    EXPECT_FALSE(listener->poll());
  }

  // The dialer must hang up, and deliver nothing more.
  void expect_cut_off() {
    const TransportEvent event = next(*dialer);
    EXPECT_EQ(event.kind, Kind::kClosed);
    EXPECT_EQ(event.cause, "a message failed authentication");
    EXPECT_EQ(event.message, Bytes{});
    EXPECT_EQ(next(*listener).kind, Kind::kClosed);
  }

  Wire up;
  Wire down;
  LinkKeys keys;
  LinkKey key;
  TransportEvent opening{};
  std::unique_ptr<Transport> listener = encrypt_listener(std::make_unique<WireEnd>(up, down), keys);
  std::unique_ptr<Transport> dialer = encrypt_dialer(std::make_unique<WireEnd>(down, up), [this] { return key; });
};

TEST(EncryptedTransport, TheSameBytesNeverLookTheSameOnTheWire) {
  Link link;
  Link other;
  const auto message = counting(32);
  link.listener->send(kPeer, message);
  link.listener->send(kPeer, message);
  link.listener->send_part(kPeer, block_of(message));
  link.dialer->send(kPeer, message);
  other.listener->send(kPeer, message);
  std::set<Bytes> seen{*message};
  for (const Wire& wire : {link.up, link.down, other.down}) {
    for (const TransportEvent& event : wire) seen.emplace(event.message.begin(), event.message.begin() + 32);
  }
  EXPECT_EQ(seen.size(), 6);
}

TEST(EncryptedTransport, AChangeToAnyByteOrToTheLengthClosesTheLink) {
  constexpr std::size_t kWireBytes = 20 + LinkCipher::kOverheadBytes;
  for (std::size_t at = 0; at < 2 * kWireBytes; ++at) {
    Link link;
    link.listener->send(kPeer, counting(20));
    Bytes& sent = link.down.front().message;
    ASSERT_EQ(sent.size(), kWireBytes);
    if (at < kWireBytes) {
      sent[at] ^= 3;  // Which also turns a message's label into a part's.
    } else {
      sent.resize(at - kWireBytes);
    }
    link.expect_cut_off();
  }
}

TEST(EncryptedTransport, ARepeatedMessageClosesTheLink) {
  Link link;
  link.listener->send(kPeer, counting(20));
  link.down.push_back(link.down.front());
  EXPECT_EQ(next(*link.dialer).message, *counting(20));
  link.expect_cut_off();
}

TEST(EncryptedTransport, AMessageOutOfOrderClosesTheLink) {
  Link link;
  link.listener->send(kPeer, counting(20));
  link.listener->send(kPeer, counting(20));
  std::swap(link.down[0], link.down[1]);
  link.expect_cut_off();
}

TEST(EncryptedTransport, AMessageSentBackToItsSenderClosesTheLink) {
  Link link;
  link.dialer->send(kPeer, counting(20));
  std::swap(link.up, link.down);
  link.expect_cut_off();
}

TEST(EncryptedTransport, AKeyIsGoodOnceAndForTenSeconds) {
  Link link;
  link.opening.peer = 2;
  link.up.push_back(link.opening);
  link.listener->send(2, counting(20));
  EXPECT_TRUE(link.down.empty());
  const TransportEvent event = next(*link.listener);
  EXPECT_EQ(std::tie(event.kind, event.peer), std::tuple(Kind::kClosed, 2));

  const u64 id = issue(link.keys).id;
  EXPECT_FALSE(link.keys.redeem(id, steady_now() + kTokenLife + 1));
}

TEST(EncryptedTransport, GpuPartsPassOnlyWhereTheyWereAgreed) {
  const Block on_gpu = block_of(counting(20), 0);
  Link trusting(true);
  trusting.listener->send_part(kPeer, on_gpu);
  EXPECT_EQ(next(*trusting.dialer).part.data, on_gpu.data);

  Link sending;
  sending.listener->send_part(kPeer, on_gpu);
  EXPECT_EQ(next(*sending.listener).cause, "GPU memory cannot be encrypted");
  EXPECT_EQ(sending.down.front().kind, Kind::kClosed);

  Link receiving;
  receiving.down.push_back({Kind::kPart, kPeer, *counting(20)});
  receiving.expect_cut_off();
}

TEST(EncryptedTransport, KeysKeepALinkInHostMemoryAndSayWhy) {
  const LinkMemory memory = LinkMemory::choose("device", {.gpu = 0}, true);
  EXPECT_FALSE(memory.offers_gpu);
  EXPECT_THAT(memory.why_host, testing::HasSubstr("--trusted-fabric"));
}

TEST(EncryptedTransport, CarriesMessagesAndHostPartsInOrderOverUcx) {
  LinkKeys keys;
  const std::unique_ptr<Transport> server = with_background_sends(listen_for_links({}, -1, &keys));
  const std::unique_ptr<Transport> client = encrypt_dialer(dial_with_ucx({}), [&] { return issue(keys); });
  const auto request = counting(64 << 10);
  client->send(client->connect({.port = server->listening_port()}), request);

  const std::vector<std::pair<Kind, Bytes>> sent{{Kind::kPart, *counting(20 << 20)},
                                                 {Kind::kMessage, {}},
                                                 {Kind::kPart, *counting(1)},
                                                 {Kind::kMessage, *counting(70'000)}};
  const auto answer = [&](PeerId peer) {
    for (const auto& [kind, bytes] : sent) {
      const auto shared = std::make_shared<Bytes>(bytes);
      kind == Kind::kPart ? server->send_part(peer, block_of(shared)) : server->send(peer, shared);
    }
  };
  std::vector<std::pair<Kind, Bytes>> received;
  ASSERT_TRUE(eventually([&] {
    for (int round = 0; round < 1000; ++round) {
      if (const auto event = server->poll(); event && event->message == *request) answer(event->peer);
      if (auto event = client->poll()) received.emplace_back(event->kind, std::move(event->message));
    }
    return received.size() >= sent.size();
  }));
  EXPECT_TRUE(received == sent);
}

}  // namespace
}  // namespace depthwall::test
