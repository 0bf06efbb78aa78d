// Serves the wall to browsers from one thread of its own. docs/web.md is the manual.
#pragma once

#include <memory>

#include "common/base/metrics.hpp"
#include "wall/panels/panel_message.hpp"
#include "wall/web/web_config.hpp"

namespace depthwall {

class WebServer {
 public:
  // Throws UsageError for a bad certificate or list of tokens, and Failure when it cannot listen.
  WebServer(const WebConfig& config, const FrameStore& store, Metrics& metrics);
  ~WebServer();

  // Drawing thread, while the frame lies in the store. It never waits, and copies only what a viewer has asked for.
  void offer(const PanelFrame& frame, Size canvas, Nanos staged_at);

  // Any thread.
  [[nodiscard]] const Address& address() const;
  [[nodiscard]] u64 viewers() const;

 private:
  class Loop;

  std::unique_ptr<Loop> loop_;
};

}  // namespace depthwall
