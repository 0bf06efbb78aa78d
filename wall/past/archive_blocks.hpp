// Heat that is read from files in the background, a ring's worth at a time, and kept for a while.
#pragma once

#include <future>
#include <list>
#include <thread>

#include "wall/past/archived_heat.hpp"

namespace depthwall {

class ArchiveBlocks {
 public:
  explicit ArchiveBlocks(ArchivedHeat read) : read_(std::move(read)) {}

  [[nodiscard]] bool has_files() const { return static_cast<bool>(read_); }

  // Null until it has been read. It is read now, unless another is on its way. Valid until the next step().
  const stage::HeatHistory* find(const HeatQuestion& question);

  // Gives up a read that nothing has asked for lately. True when one has ended.
  bool step(Nanos now);
  [[nodiscard]] bool is_reading() const { return answer_.valid(); }

 private:
  struct Entry {
    HeatQuestion question;
    std::unique_ptr<stage::HeatHistory> history;
  };

  ArchivedHeat read_;
  std::list<Entry> kept_;  // The last used first.
  HeatQuestion awaited_{};
  Nanos now_ = 0;
  Nanos wanted_at_ = 0;
  std::string logged_failure_;
  std::future<std::unique_ptr<stage::HeatHistory>> answer_;
  std::jthread reader_;
};

}  // namespace depthwall
