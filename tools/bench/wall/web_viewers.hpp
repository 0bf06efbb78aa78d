// Stand-ins for browsers: from one thread, they ask a wall for frames as its page does, and draw nothing.
#pragma once

#include <thread>

#include "wall/web/web_server.hpp"

struct lws_context;

namespace depthwall::bench {

class WebViewers {
 public:
  // Returns once all are watching. The server must have neither TLS nor tokens.
  WebViewers(const WebServer& server, u32 count);

 private:
  std::shared_ptr<lws_context> context_;
  std::jthread thread_;
};

}  // namespace depthwall::bench
