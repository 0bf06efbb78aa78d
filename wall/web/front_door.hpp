// Answers HTTP requests: with the page, with leave to open the WebSocket, or with the reason for neither.
#pragma once

#include "common/base/metrics.hpp"
#include "wall/web/web_config.hpp"

struct lws;

namespace depthwall::web {

// Server's thread only. Close a connection once it has been answered.
class FrontDoor {
 public:
  FrontDoor(const WebConfig& config, Meter& refusals);

  void answer(lws* connection);

  // If not, it has been answered.
  bool may_upgrade(lws* connection, std::string_view protocol);

 private:
  bool admits(lws* connection);
  void reply(lws* connection, unsigned status, const char* type, std::string_view body) const;
  void refuse(lws* connection, unsigned status, std::string_view reason) const;

  bool has_tls_;
  bool has_tokens_;
  std::string policy_;
  std::string page_;  // Made when it is first asked for.
  Meter& refusals_;
};

}  // namespace depthwall::web
