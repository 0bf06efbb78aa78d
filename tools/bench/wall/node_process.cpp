#include "tools/bench/wall/node_process.hpp"

#include "common/base/error.hpp"
#include "tools/bench/record_socket.hpp"

namespace depthwall::bench {
namespace {

// The child is sent this, answers with its Address, and is sent a Schedule.
struct Assignment {
  CyclicDayConfig day;
  NodeSetup setup;
};

class NodeProcess final : public FedNode {
 public:
  NodeProcess(const Backend& backend, const Assignment& assignment, bool over_tcp)
      : child_(kNodeProcessFlag, backend, over_tcp) {
    send_record(child_.socket.get(), assignment);
  }

  Address await_opening() override { return child_.await<Address>(kStartUpMax, "filling a node's books"); }
  void follow(const Schedule& schedule) override { send_record(child_.socket.get(), schedule); }
  void finish() override { child_.finish(); }
  [[nodiscard]] Metrics* metrics() const override { return nullptr; }

 private:
  TalkingChild child_;
};

}  // namespace

std::unique_ptr<FedNode> start_node_process(const Backend& backend, const NodeSetup& setup, const CyclicDay& day,
                                            bool over_tcp) {
  return std::make_unique<NodeProcess>(backend, Assignment{day.config(), setup}, over_tcp);
}

void serve_as_node(const Backend& backend) {
  const std::optional<Assignment> assignment = receive_record<Assignment>(STDIN_FILENO);
  if (!assignment) throw UsageError("{} is for the processes that wall-variants starts; run that", kNodeProcessFlag);
  const CyclicDay day(assignment->day);
  const std::unique_ptr<FedNode> node = start_node_thread(backend, assignment->setup, day);
  send_record(STDIN_FILENO, node->await_opening());
  if (const std::optional<Schedule> schedule = receive_record<Schedule>(STDIN_FILENO)) {
    node->follow(*schedule);
    receive_record<char>(STDIN_FILENO);  // Nothing more is sent, so this waits for the hang-up.
  }
  node->finish();
}

}  // namespace depthwall::bench
