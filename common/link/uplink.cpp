#include "common/link/uplink.hpp"

#include <fmt/core.h>

#include <utility>

#include "common/base/interfaces.hpp"
#include "common/control/control_socket.hpp"
#include "common/link/encrypted_transport.hpp"
#include "common/link/link_address.hpp"
#include "common/market/frame.hpp"
#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

constexpr Nanos kRetryPause = 200 * kMillisecond;
constexpr Nanos kHelloWait = 2 * kSecond;
constexpr Nanos kSilenceMax = 10 * kSecond;  // Long enough for a large snapshot; books turn stale much sooner.
constexpr std::size_t kLandingBytes = std::size_t{64} << 20;  // When it is full, parts land in host memory.

class UcxUplink final : public Uplink {
 public:
  UcxUplink(const Endpoint& server, const LinkMemory& memory)
      : server_(server),
        memory_(memory),
        landing_(memory.offers_gpu
                     ? std::make_shared<BlockPool>(memory.backend, Placement::kDevice, kLandingBytes, kLandingBytes)
                     : nullptr) {
    open_towards(server.address);
  }

  std::optional<TransportEvent> receive(Nanos now) override {
    if (peer_ == 0) greet(now);
    while (std::optional<TransportEvent> event = transport_->poll()) {
      if (event->peer != peer_) continue;
      if (event->kind == TransportEvent::Kind::kClosed) {
        reconnect(
            problem_.empty() ? fmt::format("the connection closed ({})", event->cause) : why_unlinked(event->cause),
            now);
        continue;
      }
      problem_.clear();
      deadline_ = now + kSilenceMax;
      return event;
    }
    if (peer_ != 0 && now > deadline_)
      reconnect(problem_.empty() ? "no frames for 10 s" : why_unlinked("no frames for 10 s"), now);
    return {};
  }

  void send(const Bytes& message) override { transport_->send(peer_, std::make_shared<const Bytes>(message)); }

  void reconnect(const std::string& why, Nanos now) override {
    hang_up(why);
    deadline_ = now + kRetryPause;
  }

  void hang_up(const std::string& why) override {
    transport_->close(peer_);
    peer_ = 0;
    hello_.reset();
    problem_ = why;
    deadline_ = kNever;
  }

  [[nodiscard]] u64 connections() const override { return connections_; }
  [[nodiscard]] const std::string& problem() const override { return problem_; }
  [[nodiscard]] std::string name() const override { return server_.address.text(); }
  [[nodiscard]] bool uses_gpu_memory() const override { return uses_gpu_memory_; }
  [[nodiscard]] bool is_encrypted() const override { return server_.keys && !uses_gpu_memory_; }
  [[nodiscard]] std::string paths() const override { return transport_->paths_to(peer_); }

 private:
  // For a link that brought nothing, though the --listen port answered.
  [[nodiscard]] std::string why_unlinked(std::string_view cause) const {
    return fmt::format("it answers, but its link at {} failed ({}){}", link_.text(), cause,
                       link_.is_loopback() ? "" : "; open its UCX ports, and reach it at a NIC's first address");
  }

  // A transport keeps to one interface, and the link may lie another way than the greeting did.
  void open_towards(const Address& address) {
    const std::string interface = interface_towards(address);
    if (std::exchange(interface_, interface) == interface) return;
    transport_ = dial_with_ucx(address, landing_);
    if (server_.keys)
      transport_ = encrypt_dialer(std::move(transport_), [this] { return std::exchange(key_, {}).value(); });
  }

  void greet(Nanos now) {
    if (!hello_) {
      if (now < deadline_) return;
      control::Request request;
      request.mutable_hello()->set_format_version(kLinkVersion);
      if (memory_.offers_gpu) *request.mutable_hello()->mutable_gpu() = memory_.offer();
      hello_ = std::make_unique<ControlCall>(server_, request);
      deadline_ = now + kHelloWait;
    }
    const std::optional<control::Reply> reply = hello_->reply();
    if (!reply) {
      if (now > deadline_) reconnect("no answer", now);
    } else if (!reply->has_hello()) {
      reconnect("refused: " + printable(reply->error()), now);
    } else {
      join(reply->hello(), now);
    }
  }

  void join(const control::Hello& hello, Nanos now) {
    hello_.reset();
    uses_gpu_memory_ = hello.gpu_memory() && memory_.offers_gpu;
    key_ = LinkKey::from(hello.link_key(), uses_gpu_memory_);
    if (server_.keys && !key_) return reconnect("it does not encrypt its link; run one release on every host", now);
    link_ = link_address(server_.address, hello);
    open_towards(link_);
    peer_ = transport_->connect(link_);
    Bytes token(sizeof(u64));
    store_little<8>(token.data(), hello.token());
    send(token);
    ++connections_;
    deadline_ = now + kSilenceMax;
  }

  Endpoint server_;
  LinkMemory memory_;
  std::shared_ptr<BlockPool> landing_;
  std::optional<std::string> interface_;
  std::unique_ptr<Transport> transport_;
  std::unique_ptr<ControlCall> hello_;
  std::optional<LinkKey> key_;  // From the greeting until the connection.
  Address link_;
  PeerId peer_ = 0;
  u64 connections_ = 0;
  bool uses_gpu_memory_ = false;
  Nanos deadline_ = 0;
  std::string problem_ = "connecting";
};

}  // namespace

std::unique_ptr<Uplink> connect_uplink(const Endpoint& server, const LinkMemory& memory) {
  return std::make_unique<UcxUplink>(server, memory);
}

}  // namespace depthwall
