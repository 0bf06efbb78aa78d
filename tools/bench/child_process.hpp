// This same program, run again as a child. It is killed when this goes.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "common/base/clock.hpp"
#include "common/gpu/backend.hpp"

namespace depthwall::bench {

class ChildProcess {
 public:
  // It is also given the backend's flags. `settings` (NAME=VALUE) override the environment's. A negative `input`
  // leaves standard input alone.
  ChildProcess(std::vector<std::string> arguments, const Backend& backend, std::vector<std::string> settings = {},
               int input = -1);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { reap(0); }

  // Kills a child that outlasts the wait. Returns its status.
  int reap(Nanos wait);

  void signal(int number) const;
  [[nodiscard]] double resident_mb() const;

 private:
  bool has_ended();

  pid_t id_ = 0;
  int status_ = 0;
};

}  // namespace depthwall::bench
