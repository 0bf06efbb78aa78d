// Encodes several groups of rows at once, and writes them in order.
#pragma once

#include <deque>
#include <functional>
#include <future>

#include "common/service/output_file.hpp"
#include "tools/research/table/table.hpp"

namespace depthwall::table {

// What a file format supplies.
class Encoder {
 public:
  using Append = std::function<void(OutputFile&)>;

  virtual ~Encoder() = default;

  virtual void begin(OutputFile& /*file*/) {}
  // Runs on many threads at once, never with no rows. What it returns runs alone, in the groups' order.
  virtual Append encode(const Rows& group) = 0;
  virtual void end(OutputFile& /*file*/) {}
};

class GroupWriter final : public Writer {
 public:
  GroupWriter(const std::string& path, std::unique_ptr<Encoder> encoder);
  ~GroupWriter() override;

  void write(Rows rows) override;
  void close() override;

 private:
  void wait_until_running(std::size_t groups);

  OutputFile file_;
  std::unique_ptr<Encoder> encoder_;
  std::size_t running_max_;
  std::deque<std::shared_future<void>> running_;  // Oldest first. A failure passes to every later group.
};

}  // namespace depthwall::table
