// Runs a test in network namespaces of its own, where it may wire interfaces and filter packets without privilege.
#pragma once

#include "tests/support/services.hpp"

namespace depthwall::test {

// The test program starts itself again in new namespaces, for this test alone. It is not root there but keeps every
// capability, since tcpdump as root changes its groups, which such a namespace forbids.
void in_own_network(const std::function<void()>& test);

// Its standard output. The command must succeed.
std::string shell(const std::string& command);

// Another namespace, by default at 192.0.2.1 with a cable to the interface `near` of the test's own.
class FarHost {
 public:
  static constexpr const char* kIp = "192.0.2.1";
  static constexpr const char* kNearIp = "192.0.2.2";

  FarHost();

  // On a port of the switch that `near` has been made into.
  explicit FarHost(int number);
  static void make_switch();

  // Frames then vanish, with no sign at either end.
  void set_plugged(bool is_plugged) const;

  const std::string ip = kIp;

  [[nodiscard]] Process start(Words arguments, const std::string& program = depthwall_program()) const;

 private:
  void lay_cable(const std::string& near_setting) const;

  std::string port_ = "near";
  Process holder_{{"--net", "sh", "-c", "echo 'ready now' >&2; exec sleep 300"}, "unshare"};
};

}  // namespace depthwall::test
