// A node, aggregator or wall in a process of its own, on free loopback ports.
#pragma once

#include "common/base/socket.hpp"
#include "tools/bench/child_process.hpp"

namespace depthwall::bench {

// Free a moment ago, and all different.
std::vector<Address> free_udp_addresses(std::size_t count);

// One scrape of a service.
class Exported {
 public:
  explicit Exported(std::string text) : text_(std::move(text)) {}

  // Over all labels. Throws when there is no such series.
  [[nodiscard]] double sum(std::string_view name) const;

 private:
  std::string text_;
};

class ServiceProcess {
 public:
  explicit ServiceProcess(std::vector<std::string> arguments, const Backend& backend = {});

  [[nodiscard]] const Address& address() const { return listen_.address; }
  [[nodiscard]] const ChildProcess& process() const { return process_; }
  [[nodiscard]] Exported scrape() const;

  // Until /healthz or /readyz passes.
  void await(const std::string& path) const;

  // Throws unless it ends well.
  void stop();

 private:
  ReservedPort listen_;
  ReservedPort metrics_;
  ChildProcess process_;
};

}  // namespace depthwall::bench
