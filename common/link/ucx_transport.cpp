#include <ucp/api/ucp.h>
#include <ucs/debug/log_def.h>

#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>

#include "common/core/error.hpp"
#include "common/link/frame.hpp"
#include "common/link/transport.hpp"

namespace depthwall {
namespace {

constexpr unsigned kMessageId = 1;
constexpr std::size_t kSubscriberMessageBytesMax = 1024;
constexpr std::size_t kSendOverheadBytes = 512;  // A queued send costs UCX a request, however short it is.

void check(ucs_status_t status, std::string_view doing) {
  if (status != UCS_OK) throw Failure("UCX failed while {}: {}", doing, ucs_status_string(status));
}

// UCX logs to standard output, which carries our results.
ucs_log_func_rc_t log_to_stderr(const char* /*file*/, unsigned /*line*/, const char* /*function*/,
                                ucs_log_level_t level, const ucs_log_component_config_t* component, const char* format,
                                va_list arguments) {
  if (level <= component->log_level) {
    std::array<char, 1024> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    std::fprintf(stderr, "ucx: %s\n", text.data());
  }
  return UCS_LOG_FUNC_RC_STOP;
}

// Lets a restarted listener have its port back. UCX 1.13 takes this only from the environment, which is safe to change
// only before any thread has started.
[[gnu::constructor]] void allow_port_reuse() { setenv("UCX_TCP_CM_REUSEADDR", "y", 0); }

using Context = std::unique_ptr<ucp_context, decltype(&ucp_cleanup)>;

Context open_context(const Address& address) {
  static std::once_flag redirected;
  std::call_once(redirected, [] { ucs_log_push_handler(log_to_stderr); });

  ucp_config_t* read = nullptr;
  check(ucp_config_read(nullptr, nullptr, &read), "reading its settings");
  const std::unique_ptr<ucp_config_t, decltype(&ucp_config_release)> config(read, ucp_config_release);
  const auto set_default = [&](const std::string& name, const char* value) {
    if (std::getenv(("UCX_" + name).c_str()) == nullptr) check(ucp_config_modify(read, name.c_str(), value), name);
  };
  set_default("MM_ERROR_HANDLING", "y");  // Otherwise, asking to hear of dead peers gives up shared memory.
  if (address.is_loopback()) {
    set_default("NET_DEVICES", "lo");  // UCX would listen on every interface.
    set_default("RNDV_THRESH", "1M");  // A rendezvous saves no copy here, and costs a round trip between busy threads.
  }

  const ucp_params_t parameters{.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_AM};
  ucp_context_h context = nullptr;
  check(ucp_init(&parameters, read, &context), "starting");
  return {context, ucp_cleanup};
}

class UcxTransport final : public Transport {
 public:
  UcxTransport(const Address& address, std::size_t message_bytes_max)
      : context_(open_context(address)), message_bytes_max_(message_bytes_max) {
    const ucp_worker_params_t parameters{.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                         .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    check(ucp_worker_create(context_.get(), &parameters, &worker_), "creating a worker");
    const ucp_am_handler_param_t handler{
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
        .id = kMessageId,
        .cb = on_message,
        .arg = this};
    check(ucp_worker_set_am_recv_handler(worker_, &handler), "setting a message handler");
  }

  UcxTransport(const UcxTransport&) = delete;
  UcxTransport& operator=(const UcxTransport&) = delete;

  ~UcxTransport() override {
    for (ucp_conn_request_h request : requests_) ucp_listener_reject(listener_, request);
    if (listener_ != nullptr) ucp_listener_destroy(listener_);
    while (!peers_.empty()) close(peers_.begin()->first);
    for (const Nanos deadline = steady_now() + kSecond; closing_ > 0 && steady_now() < deadline;) {
      ucp_worker_progress(worker_);
    }
    ucp_worker_destroy(worker_);
  }

  void listen(const Address& address) {
    const sockaddr_in where = address.socket_address();
    const ucp_listener_params_t parameters{
        .field_mask = UCP_LISTENER_PARAM_FIELD_SOCK_ADDR | UCP_LISTENER_PARAM_FIELD_CONN_HANDLER,
        .sockaddr = {reinterpret_cast<const sockaddr*>(&where), sizeof where},
        .conn_handler = {[](ucp_conn_request_h request, void* self) {
                           static_cast<UcxTransport*>(self)->requests_.push_back(request);
                         },
                         this}};
    check(ucp_listener_create(worker_, &parameters, &listener_), "listening on " + address.text());
    ucp_listener_attr_t bound{.field_mask = UCP_LISTENER_ATTR_FIELD_SOCKADDR};
    check(ucp_listener_query(listener_, &bound), "asking for its port");
    port_ = ntohs(reinterpret_cast<const sockaddr_in&>(bound.sockaddr).sin_port);
  }

  PeerId connect(const Address& address) override {
    const sockaddr_in where = address.socket_address();
    return open_peer({.field_mask = UCP_EP_PARAM_FIELD_FLAGS | UCP_EP_PARAM_FIELD_SOCK_ADDR,
                      .flags = UCP_EP_PARAMS_FLAGS_CLIENT_SERVER,
                      .sockaddr = {reinterpret_cast<const sockaddr*>(&where), sizeof where}});
  }

  void send(PeerId id, std::shared_ptr<const Bytes> message) override {
    const auto found = peers_.find(id);
    if (found == peers_.end() || found->second->failed) return;
    Peer& peer = *found->second;
    auto sending = std::make_unique<Sending>(Sending{found->second, std::move(message), peer.sent++});
    const ucp_request_param_t parameters{
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_FLAGS,
        .flags = UCP_AM_SEND_FLAG_REPLY,  // Tells the receiver which peer this is.
        .cb = {.send = on_sent},
        .user_data = sending.get()};
    ucs_status_ptr_t request = ucp_am_send_nbx(peer.endpoint, kMessageId, &sending->number, sizeof sending->number,
                                               sending->message->data(), sending->message->size(), &parameters);
    if (UCS_PTR_IS_PTR(request)) peer.backlog += sending.release()->message->size() + kSendOverheadBytes;
    if (UCS_PTR_IS_ERR(request)) peer.failed = true;
  }

  void close(PeerId id) override {
    const auto found = peers_.find(id);
    if (found == peers_.end()) return;
    const std::shared_ptr<Peer> peer = std::move(found->second);
    peers_.erase(found);
    if (peer->endpoint == nullptr) return;
    const ucp_request_param_t parameters{
        .op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS | UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
        .flags = UCP_EP_CLOSE_FLAG_FORCE,
        .cb = {.send =
                   [](void* request, ucs_status_t /*status*/, void* self) {
                     --static_cast<UcxTransport*>(self)->closing_;
                     ucp_request_free(request);
                   }},
        .user_data = this};
    if (UCS_PTR_IS_PTR(ucp_ep_close_nbx(peer->endpoint, &parameters))) ++closing_;
  }

  std::optional<TransportEvent> poll() override {
    if (auto event = next_event()) return event;
    for (int rounds = 0; rounds < 64 && ucp_worker_progress(worker_) != 0;) ++rounds;
    return next_event();
  }

  [[nodiscard]] std::size_t backlog(PeerId id) const override {
    const auto found = peers_.find(id);
    return found == peers_.end() ? 0 : found->second->backlog;
  }

  [[nodiscard]] u16 listening_port() const override { return port_; }

 private:
  struct Peer {
    ucp_ep_h endpoint = nullptr;
    bool failed = false;
    std::size_t backlog = 0;
    u64 sent = 0;
    u64 delivered = 0;
    std::map<u64, Bytes> arrived;  // Numbered, because a small message can overtake a large one.
  };

  // These two belong to UCX from the call until its callback.
  struct Sending {
    std::shared_ptr<Peer> peer;
    std::shared_ptr<const Bytes> message;
    u64 number;
  };

  struct Receiving {
    std::shared_ptr<Peer> peer;
    Bytes message;
    u64 number;
  };

  PeerId open_peer(ucp_ep_params_t parameters) {
    parameters.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
    parameters.err_mode = UCP_ERR_HANDLING_MODE_PEER;
    parameters.err_handler = {[](void* self, ucp_ep_h endpoint, ucs_status_t /*status*/) {
                                if (auto peer = static_cast<UcxTransport*>(self)->peer_at(endpoint))
                                  peer->failed = true;
                              },
                              this};
    auto peer = std::make_shared<Peer>();
    if (ucp_ep_create(worker_, &parameters, &peer->endpoint) != UCS_OK) *peer = {.failed = true};
    peers_[++last_peer_] = std::move(peer);
    return last_peer_;
  }

  std::shared_ptr<Peer> peer_at(ucp_ep_h endpoint) const {
    for (const auto& [id, peer] : peers_) {
      if (peer->endpoint == endpoint) return peer;
    }
    return nullptr;
  }

  std::optional<TransportEvent> next_event() {
    if (!requests_.empty()) {
      ucp_conn_request_h request = requests_.front();
      requests_.pop_front();
      return TransportEvent{TransportEvent::Kind::kAccepted,
                            open_peer({.field_mask = UCP_EP_PARAM_FIELD_CONN_REQUEST, .conn_request = request})};
    }
    for (const auto& [id, peer] : peers_) {
      if (auto next = peer->arrived.extract(peer->delivered)) {
        ++peer->delivered;
        return TransportEvent{TransportEvent::Kind::kMessage, id, std::move(next.mapped())};
      }
      if (peer->failed) {
        const PeerId failed = id;
        close(failed);
        return TransportEvent{TransportEvent::Kind::kClosed, failed};
      }
    }
    return {};
  }

  static void on_sent(void* request, ucs_status_t status, void* data) {
    const std::unique_ptr<Sending> sending(static_cast<Sending*>(data));
    sending->peer->backlog -= sending->message->size() + kSendOverheadBytes;
    sending->peer->failed |= status != UCS_OK;
    ucp_request_free(request);
  }

  static void finish(Receiving& receiving, ucs_status_t status) {
    receiving.peer->failed |= status != UCS_OK;
    if (status == UCS_OK) receiving.peer->arrived[receiving.number] = std::move(receiving.message);
  }

  static void on_received(void* request, ucs_status_t status, std::size_t /*length*/, void* data) {
    const std::unique_ptr<Receiving> receiving(static_cast<Receiving*>(data));
    finish(*receiving, status);
    ucp_request_free(request);
  }

  static ucs_status_t on_message(void* argument, const void* header, std::size_t header_length, void* data,
                                 std::size_t length, const ucp_am_recv_param_t* details) {
    const auto& self = *static_cast<UcxTransport*>(argument);
    const bool has_sender = (details->recv_attr & UCP_AM_RECV_ATTR_FIELD_REPLY_EP) != 0;
    const std::shared_ptr<Peer> peer = has_sender ? self.peer_at(details->reply_ep) : nullptr;
    if (!peer) return UCS_OK;
    if (header_length != sizeof(u64) || length > self.message_bytes_max_) {
      peer->failed = true;
      return UCS_OK;
    }
    const u64 number = load_little<8>(static_cast<const u8*>(header));
    if ((details->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) == 0) {
      peer->arrived[number] = Bytes(static_cast<const u8*>(data), static_cast<const u8*>(data) + length);
      return UCS_OK;
    }
    auto* receiving = new Receiving{peer, Bytes(length), number};
    const ucp_request_param_t parameters{.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
                                         .cb = {.recv_am = on_received},
                                         .user_data = receiving};
    ucs_status_ptr_t request = ucp_am_recv_data_nbx(self.worker_, data, receiving->message.data(), length, &parameters);
    if (!UCS_PTR_IS_PTR(request)) finish(*std::unique_ptr<Receiving>(receiving), UCS_PTR_STATUS(request));
    return UCS_INPROGRESS;
  }

  Context context_;
  std::size_t message_bytes_max_;
  ucp_worker_h worker_ = nullptr;
  ucp_listener_h listener_ = nullptr;
  u16 port_ = 0;
  std::deque<ucp_conn_request_h> requests_;
  std::map<PeerId, std::shared_ptr<Peer>> peers_;
  PeerId last_peer_ = 0;
  int closing_ = 0;
};

}  // namespace

std::unique_ptr<Transport> listen_with_ucx(const Address& address) {
  auto transport = std::make_unique<UcxTransport>(address, kSubscriberMessageBytesMax);
  transport->listen(address);
  return transport;
}

std::unique_ptr<Transport> dial_with_ucx(const Address& remote) {
  return std::make_unique<UcxTransport>(remote, kFrameBytesMax);
}

}  // namespace depthwall
