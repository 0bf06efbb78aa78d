#include "tools/bench/wall/web_viewers.hpp"

#include <libwebsockets.h>

#include "common/base/error.hpp"
#include "wall/web/protocol.hpp"

namespace depthwall::bench {
namespace {

constexpr Nanos kConnectWaitMax = 30 * kSecond;

int on_event(lws* connection, lws_callback_reasons event, void* session, void* /*data*/, std::size_t /*size*/) {
  const bool has_frame = event == LWS_CALLBACK_CLIENT_RECEIVE && lws_is_final_fragment(connection) != 0;
  if (has_frame || event == LWS_CALLBACK_CLIENT_ESTABLISHED) lws_callback_on_writable(connection);
  if (event != LWS_CALLBACK_CLIENT_WRITEABLE) return 0;
  const bool has_asked = std::exchange(*static_cast<bool*>(session), true);
  const std::string_view ask = has_asked ? web::kNextAsk : web::kFirstAsk;
  std::array<u8, LWS_PRE + web::kAskBytesMax> padded{};
  std::memcpy(padded.data() + LWS_PRE, ask.data(), ask.size());
  return lws_write(connection, padded.data() + LWS_PRE, ask.size(), LWS_WRITE_TEXT) < 0 ? -1 : 0;
}

constexpr std::array<lws_protocols, 2> kProtocols{
    {{.name = "wall", .callback = on_event, .per_session_data_size = sizeof(bool), .rx_buffer_size = 1 << 18}}};

}  // namespace

WebViewers::WebViewers(const WebServer& server, u32 count) {
  lws_context_creation_info info{};
  info.port = CONTEXT_PORT_NO_LISTEN;
  info.protocols = kProtocols.data();
  info.uid = info.gid = -1;
  info.options = LWS_SERVER_OPTION_DISABLE_IPV6;
  info.fd_limit_per_thread = 2 * count + 8;
  info.http_proxy_address = "";  // Not the environment's.
  context_.reset(lws_create_context(&info), lws_context_destroy);
  if (!context_) throw Failure("cannot start the wall's viewers");

  const std::string host = server.address().host();
  lws_client_connect_info target{};
  target.context = context_.get();
  target.address = target.host = host.c_str();
  target.port = server.address().port;
  target.path = web::kFramesPath;
  for (u32 viewer = 0; viewer < count; ++viewer) lws_client_connect_via_info(&target);

  thread_ = std::jthread([this](const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { lws_cancel_service(context_.get()); });
    while (!stop.stop_requested() && lws_service(context_.get(), 0) >= 0) {
    }
  });
  for (const Nanos deadline = steady_now() + kConnectWaitMax; server.viewers() < count;) {
    if (steady_now() > deadline) throw Failure("only {} of {} viewers reached the wall", server.viewers(), count);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace depthwall::bench
