#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "common/gpu/gpu_memory.hpp"
#include "common/link/link_cipher.hpp"
#include "common/link/transport.hpp"
#include "common/link/ucx_context.hpp"
#include "common/market/frame.hpp"

namespace depthwall {
namespace {

constexpr unsigned kMessageId = 1;
constexpr unsigned kPartId = 2;
constexpr unsigned kGpuPartId = 3;
constexpr std::size_t kHostLandingBytes = std::size_t{256} << 20;  // At most. A part that finds no room gets its own.
constexpr std::size_t kSubscriberMessageBytesMax = (64 << 10) + LinkCipher::kOverheadBytes;
constexpr std::size_t kSubscriberBytesAheadMax = 4 << 20;
constexpr u64 kSubscriberMessagesAheadMax = 1024;
constexpr std::size_t kSendOverheadBytes = 512;  // A queued send costs UCX a request, however short it is.

using ucx::check;

class UcxTransport final : public Transport {
 public:
  UcxTransport(const Address& address, std::size_t message_bytes_max, int gpu, std::shared_ptr<BlockPool> pool)
      : gpu_(enter(gpu)),
        pool_(std::move(pool)),
        context_(ucx::open_context(address)),
        message_bytes_max_(message_bytes_max) {
    const ucp_worker_params_t parameters{.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                         .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    check(ucp_worker_create(context_.get(), &parameters, &worker_), "creating a worker");
    ucp_am_handler_param_t handler{.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                                                 UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
                                   .id = kMessageId,
                                   .flags = UCP_AM_FLAG_WHOLE_MSG,
                                   .cb = on_message<kMessageId>,
                                   .arg = this};
    check(ucp_worker_set_am_recv_handler(worker_, &handler), "setting a message handler");
    handler.id = kPartId;
    handler.cb = on_message<kPartId>;
    check(ucp_worker_set_am_recv_handler(worker_, &handler), "setting a message handler");
    handler.id = kGpuPartId;
    handler.cb = on_message<kGpuPartId>;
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
    send(id, kMessageId, std::shared_ptr<const void>(message, message->data()), message->size(), -1);
  }

  void send_part(PeerId id, const Block& part) override {
    send(id, part.gpu >= 0 ? kGpuPartId : kPartId, part.data, part.size, part.gpu);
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
    enter(gpu_);
    for (int rounds = 0; rounds < 64 && ucp_worker_progress(worker_) != 0;) ++rounds;
    return next_event();
  }

  [[nodiscard]] std::size_t backlog(PeerId id) const override {
    const auto found = peers_.find(id);
    return found == peers_.end() ? 0 : found->second->backlog;
  }

  [[nodiscard]] u16 listening_port() const override { return port_; }

  [[nodiscard]] std::string paths_to(PeerId id) const override {
    const auto found = peers_.find(id);
    return found == peers_.end() || found->second->has_failed() ? "" : ucx::paths_of(found->second->endpoint);
  }

 private:
  struct Peer {
    ucp_ep_h endpoint = nullptr;
    ucs_status_t status = UCS_OK;  // The first failure.
    std::size_t backlog = 0;
    std::size_t undelivered_bytes = 0;
    u64 sent = 0;
    u64 delivered = 0;
    std::map<u64, TransportEvent> arrived;  // Numbered, because a small message can overtake a large one.

    [[nodiscard]] bool has_failed() const { return status != UCS_OK; }
    void note(ucs_status_t outcome) {
      if (!has_failed()) status = outcome;
    }
  };

  // These two belong to UCX from the call until its callback.
  struct Sending {
    std::shared_ptr<Peer> peer;
    std::shared_ptr<const void> message;
    std::size_t bytes;
    u64 number;
  };

  struct Receiving {
    std::shared_ptr<Peer> peer;
    TransportEvent event;
    u64 number;
  };

  // UCX copies GPU memory in the calling thread's context.
  static int enter(int gpu) {
    thread_local int entered = -1;
    if (gpu >= 0 && std::exchange(entered, gpu) != gpu) use_gpu(gpu);
    return gpu;
  }

  static ucs_memory_type_t memory_type(int gpu) { return gpu >= 0 ? UCS_MEMORY_TYPE_CUDA : UCS_MEMORY_TYPE_HOST; }

  void send(PeerId id, unsigned kind, const std::shared_ptr<const void>& message, std::size_t bytes, int gpu) {
    const auto found = peers_.find(id);
    if (found == peers_.end() || found->second->has_failed()) return;
    Peer& peer = *found->second;
    auto sending = std::make_unique<Sending>(Sending{found->second, message, bytes, peer.sent++});
    // The first flag tells the receiver which peer this is. Without a rendezvous, a part would land in host memory.
    const u32 flags = UCP_AM_SEND_FLAG_REPLY | (kind == kGpuPartId ? UCP_AM_SEND_FLAG_RNDV : 0);
    const ucp_request_param_t parameters{.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA |
                                                         UCP_OP_ATTR_FIELD_FLAGS | UCP_OP_ATTR_FIELD_MEMORY_TYPE,
                                         .flags = flags,
                                         .cb = {.send = on_sent},
                                         .user_data = sending.get(),
                                         .memory_type = memory_type(enter(gpu))};
    ucs_status_ptr_t request = ucp_am_send_nbx(peer.endpoint, kind, &sending->number, sizeof sending->number,
                                               message.get(), bytes, &parameters);
    if (UCS_PTR_IS_PTR(request)) peer.backlog += sending.release()->bytes + kSendOverheadBytes;
    if (UCS_PTR_IS_ERR(request)) peer.note(UCS_PTR_STATUS(request));
  }

  PeerId open_peer(ucp_ep_params_t parameters) {
    parameters.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
    parameters.err_mode = UCP_ERR_HANDLING_MODE_PEER;
    parameters.err_handler = {[](void* self, ucp_ep_h endpoint, ucs_status_t status) {
                                if (auto peer = static_cast<UcxTransport*>(self)->peer_at(endpoint)) peer->note(status);
                              },
                              this};
    auto peer = std::make_shared<Peer>();
    peer->note(ucp_ep_create(worker_, &parameters, &peer->endpoint));
    if (peer->has_failed()) peer->endpoint = nullptr;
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
        peer->undelivered_bytes -= next.mapped().message.size() + next.mapped().part.size;
        next.mapped().peer = id;
        return std::move(next.mapped());
      }
      if (peer->has_failed()) {
        TransportEvent closed{
            .kind = TransportEvent::Kind::kClosed, .peer = id, .cause = ucs_status_string(peer->status)};
        close(closed.peer);
        return closed;
      }
    }
    return {};
  }

  static void on_sent(void* request, ucs_status_t status, void* data) {
    const std::unique_ptr<Sending> sending(static_cast<Sending*>(data));
    sending->peer->backlog -= sending->bytes + kSendOverheadBytes;
    sending->peer->note(status);
    ucp_request_free(request);
  }

  static void finish(Receiving& receiving, ucs_status_t status) {
    receiving.peer->note(status);
    if (status == UCS_OK) receiving.peer->arrived[receiving.number] = std::move(receiving.event);
  }

  static void on_received(void* request, ucs_status_t status, std::size_t /*length*/, void* data) {
    const std::unique_ptr<Receiving> receiving(static_cast<Receiving*>(data));
    finish(*receiving, status);
    ucp_request_free(request);
  }

  // A refusal is not passed back to UCX, which allows that only for a rendezvous. The peer is closed instead.
  template <unsigned Id>
  static ucs_status_t on_message(void* argument, const void* header, std::size_t header_length, void* data,
                                 std::size_t length, const ucp_am_recv_param_t* details) {
    const auto& self = *static_cast<UcxTransport*>(argument);
    const bool has_sender = (details->recv_attr & UCP_AM_RECV_ATTR_FIELD_REPLY_EP) != 0;
    const std::shared_ptr<Peer> peer = has_sender ? self.peer_at(details->reply_ep) : nullptr;
    if (!peer) return UCS_OK;
    if (header_length != sizeof(u64) || length > self.message_bytes_max_) {
      peer->note(header_length != sizeof(u64) ? UCS_ERR_INVALID_PARAM : UCS_ERR_EXCEEDS_LIMIT);
      return UCS_OK;
    }
    const u64 number = load_little<8>(static_cast<const u8*>(header));
    peer->undelivered_bytes += length;
    // A listener's peers may be strangers, and have little to say.
    if (self.listener_ != nullptr && (number - peer->delivered > kSubscriberMessagesAheadMax ||
                                      peer->undelivered_bytes > kSubscriberBytesAheadMax)) {
      peer->note(UCS_ERR_EXCEEDS_LIMIT);
      return UCS_OK;
    }
    try {
      if ((details->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) != 0) {
        self.fetch(peer, Id, number, data, length);
        return UCS_INPROGRESS;
      }
      TransportEvent event = self.make_room(Id, length);
      std::copy_n(static_cast<const u8*>(data), length, room_of(event));
      peer->arrived[number] = std::move(event);
    } catch (const std::exception&) {  // It must not unwind through UCX.
      peer->note(UCS_ERR_NO_MEMORY);
    }
    return UCS_OK;
  }

  // Large parts come again and again, and fresh memory would cost a page fault for every 4 KiB.
  [[nodiscard]] TransportEvent make_room(unsigned id, std::size_t length, bool may_be_on_gpu = false) const {
    if (id == kMessageId) return {TransportEvent::Kind::kMessage, 0, Bytes(length)};
    Block block = id == kGpuPartId && may_be_on_gpu && pool_ ? pool_->take(length) : Block{};
    if (!block) block = host_pool_->take(length);
    return {TransportEvent::Kind::kPart, 0, Bytes(block ? 0 : length), block};
  }

  static u8* room_of(TransportEvent& event) { return event.part ? event.part.data.get() : event.message.data(); }

  void fetch(const std::shared_ptr<Peer>& peer, unsigned id, u64 number, void* rendezvous, std::size_t length) const {
    auto* receiving = new Receiving{peer, make_room(id, length, true), number};
    u8* into = room_of(receiving->event);
    const ucp_request_param_t parameters{
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_MEMORY_TYPE,
        .cb = {.recv_am = on_received},
        .user_data = receiving,
        .memory_type = memory_type(receiving->event.part.gpu)};
    ucs_status_ptr_t request = ucp_am_recv_data_nbx(worker_, rendezvous, into, length, &parameters);
    if (!UCS_PTR_IS_PTR(request)) finish(*std::unique_ptr<Receiving>(receiving), UCS_PTR_STATUS(request));
  }

  int gpu_;
  std::shared_ptr<BlockPool> pool_;
  std::shared_ptr<BlockPool> host_pool_ =
      std::make_shared<BlockPool>(Backend{}, Placement::kPinned, kHostLandingBytes / 64, kHostLandingBytes);
  ucx::Context context_;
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

std::unique_ptr<Transport> listen_with_ucx(const Address& address, int gpu) {
  auto transport = std::make_unique<UcxTransport>(address, kSubscriberMessageBytesMax, gpu, nullptr);
  transport->listen(address);
  return transport;
}

std::unique_ptr<Transport> dial_with_ucx(const Address& remote, std::shared_ptr<BlockPool> pool) {
  const int gpu = pool ? pool->gpu() : -1;
  return std::make_unique<UcxTransport>(remote, kFrameBytesMax + LinkCipher::kOverheadBytes, gpu, std::move(pool));
}

}  // namespace depthwall
