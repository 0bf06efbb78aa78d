#include "wall/web/web_server.hpp"

#include <libwebsockets.h>

#include "common/base/socket.hpp"
#include "wall/web/audience.hpp"
#include "wall/web/certificate.hpp"
#include "wall/web/front_door.hpp"

namespace depthwall {
namespace {

constexpr u32 kStrangersMax = 512;       // Connections besides the viewers'. More wait in the system's backlog.
constexpr u32 kRequestBytesMax = 16384;  // Cookies that other servers on the host have set come here too.
constexpr std::size_t kSendBytesMax = 1 << 20;
constexpr lws_usec_t kTokenPollUs = 100'000;

}  // namespace

class WebServer::Loop {
 public:
  Loop(const WebConfig& config, const FrameStore& store, Metrics& metrics)
      : config_(config),
        slot_(store, metrics),
        door_(config, web::refusals_for("site", metrics)),
        audience_(config, metrics) {
    listen();
    if (!config.tokens.empty()) poll_tokens_later();
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  void offer(const PanelFrame& frame, Size canvas, Nanos staged_at) {
    if (slot_.put(frame, canvas, staged_at)) lws_cancel_service(context_.get());
  }

  [[nodiscard]] const Address& address() const { return config_.address; }
  [[nodiscard]] u64 viewers() const { return audience_.viewers(); }

 private:
  struct Timer {
    lws_sorted_usec_list_t entry;
    Loop* loop;
  };

  void listen() {
    if (config_.has_tls()) require_certificate(config_.certificate, config_.key);
    try {
      bind_socket(config_.address, SOCK_STREAM);  // The library would not say why it cannot.
    } catch (const Failure& failure) {
      throw Failure("--web: {}", failure.what());
    }
    lws_set_log_level(0, nullptr);
    lws_context_creation_info info{};
    info.user = this;
    info.protocols = protocols_.data();
    info.iface = host_.c_str();
    info.port = config_.address.port;
    info.uid = info.gid = -1;
    info.options =
        LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_DISABLE_IPV6 | LWS_SERVER_OPTION_FAIL_UPON_UNABLE_TO_BIND;
    info.fd_limit_per_thread = config_.viewers_max + kStrangersMax;
    info.max_http_header_data = kRequestBytesMax;
    info.timeout_secs = info.timeout_secs_ah_idle = web::kPatienceSeconds;
    info.alpn = "http/1.1";
    if (config_.has_tls()) {
      info.options |= LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT;
      info.ssl_cert_filepath = config_.certificate.c_str();
      info.ssl_private_key_filepath = config_.key.c_str();
      info.ssl_options_set = SSL_OP_NO_TLSv1 | SSL_OP_NO_TLSv1_1 | SSL_OP_NO_RENEGOTIATION;
    }
    context_.reset(lws_create_context(&info));
    lws_vhost* const listener = context_ ? lws_create_vhost(context_.get(), &info) : nullptr;
    if (listener == nullptr) throw Failure("--web: cannot listen on {}", config_.address.text());
    config_.address.port = static_cast<u16>(lws_get_vhost_listen_port(listener));
  }

  void run(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "web");
    const std::stop_callback wake(stop, [this] { lws_cancel_service(context_.get()); });
    web::CopiedFrame frame;
    while (!stop.stop_requested() && lws_service(context_.get(), 0) >= 0) {
      survive([&] {
        if (slot_.take(frame)) audience_.publish(frame);
        return true;
      });
      slot_.want(audience_.wants_frame());
    }
    if (!stop.stop_requested()) log_warning("--web has stopped serving: {}", errno_text());
  }

  // The wall matters more than its viewers, and no exception may pass through the library.
  template <class Work>
  static bool survive(const Work& work) {
    try {
      return work();
    } catch (const std::exception& error) {
      log_warning("--web: {}", error.what());
      return false;
    }
  }

  void poll_tokens_later() {
    const auto poll = [](lws_sorted_usec_list_t* entry) {
      Loop& loop = *reinterpret_cast<Timer*>(entry)->loop;
      survive([&] {
        loop.audience_.follow_tokens(steady_now());
        return true;
      });
      loop.poll_tokens_later();
    };
    lws_sul_schedule(context_.get(), 0, &timer_.entry, poll, kTokenPollUs);
  }

  // False closes the connection, once what was written to it has gone.
  bool handle(lws* connection, lws_callback_reasons event, const char* data, std::size_t size) {
    switch (event) {
      case LWS_CALLBACK_HTTP: door_.answer(connection); return false;
      case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return door_.may_upgrade(connection, data);
      case LWS_CALLBACK_RAW_ADOPT:  // What the library makes of CONNECT.
        return false;
      case LWS_CALLBACK_ESTABLISHED: audience_.join(connection); return true;
      case LWS_CALLBACK_RECEIVE: audience_.hear(connection, {data, size}, steady_now()); return true;
      case LWS_CALLBACK_SERVER_WRITEABLE: return audience_.write(connection);
      case LWS_CALLBACK_CLOSED:
      case LWS_CALLBACK_WSI_DESTROY: audience_.leave(connection); return true;
      default: return true;
    }
  }

  static int on_event(lws* connection, lws_callback_reasons event, void* /*session*/, void* data, std::size_t size) {
    if (connection == nullptr) return 0;
    auto* const loop = static_cast<Loop*>(lws_context_user(lws_get_context(connection)));
    return survive([&] { return loop->handle(connection, event, static_cast<const char*>(data), size); }) ? 0 : -1;
  }

  WebConfig config_;
  std::string host_ = config_.address.host();
  web::FrameSlot slot_;
  web::FrontDoor door_;
  web::Audience audience_;
  Timer timer_{{}, this};
  std::array<lws_protocols, 2> protocols_{{{.name = "wall", .callback = on_event, .tx_packet_size = kSendBytesMax}}};
  std::unique_ptr<lws_context, decltype(&lws_context_destroy)> context_{nullptr, lws_context_destroy};
  std::jthread thread_;
};

WebServer::WebServer(const WebConfig& config, const FrameStore& store, Metrics& metrics)
    : loop_(std::make_unique<Loop>(config, store, metrics)) {
  log_info("a browser can watch the wall at {}://{}/{}", config.has_tls() ? "https" : "http", address().text(),
           config.tokens.empty() ? "" : "#token=TOKEN");
}

WebServer::~WebServer() = default;

void WebServer::offer(const PanelFrame& frame, Size canvas, Nanos staged_at) { loop_->offer(frame, canvas, staged_at); }

const Address& WebServer::address() const { return loop_->address(); }

u64 WebServer::viewers() const { return loop_->viewers(); }

}  // namespace depthwall
