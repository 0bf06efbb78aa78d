#include "tools/bench/wall/node_process.hpp"

#include <poll.h>
#include <sys/socket.h>

#include "common/base/descriptor.hpp"
#include "common/base/error.hpp"
#include "tools/bench/child_process.hpp"

namespace depthwall::bench {
namespace {

// The child is sent this, answers with its Address, and is sent a Schedule. Both ends are one program, so records
// travel as they lie in memory.
struct Assignment {
  CyclicDayConfig day;
  EngineConfig engine;
};

constexpr Nanos kExitWaitMax = 10 * kSecond;

template <class Record>
void send_record(int socket, const Record& record) {
  static_assert(std::is_trivially_copyable_v<Record>);
  if (send(socket, &record, sizeof record, MSG_NOSIGNAL) < 0) {
    throw Failure("lost touch between the benchmark and a node's process: {}", errno_text());
  }
}

// Empty once the other end has gone.
template <class Record>
std::optional<Record> receive_record(int socket) {
  Record record{};
  ssize_t got = 0;
  while ((got = recv(socket, &record, sizeof record, 0)) < 0 && errno == EINTR) {
  }
  return got == sizeof record ? std::optional(record) : std::nullopt;
}

bool has_news(int socket, Nanos wait) {
  pollfd watched{socket, POLLIN, 0};
  return poll(&watched, 1, static_cast<int>(wait / kMillisecond)) > 0;
}

class NodeProcess final : public FedNode {
 public:
  NodeProcess(const Backend& backend, const Assignment& assignment, bool over_tcp) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw Failure("cannot make a socket for a node's process: {}", errno_text());
    }
    socket_ = Descriptor(ends[0]);
    const Descriptor childs_end(ends[1]);
    send_record(socket_.get(), assignment);
    // Without the last two, UCX warns that the link's setting for shared memory has no use.
    const std::vector<std::string> settings{"UCX_TLS=tcp", "UCX_MM_ERROR_HANDLING=y", "UCX_WARN_UNUSED_ENV_VARS=n"};
    child_ = std::make_unique<ChildProcess>(std::vector<std::string>{"bench", kNodeProcessFlag}, backend,
                                            over_tcp ? settings : std::vector<std::string>{}, childs_end.get());
  }

  Address await_opening() override {
    const auto address = has_news(socket_.get(), kStartUpMax) ? receive_record<Address>(socket_.get()) : std::nullopt;
    if (!address) throw Failure("a node's process did not fill its books");
    return *address;
  }

  void follow(const Schedule& schedule) override { send_record(socket_.get(), schedule); }

  void finish() override {
    socket_ = Descriptor();
    if (child_->reap(kExitWaitMax) != 0) throw Failure("a node's process failed");
  }

  [[nodiscard]] Metrics* metrics() const override { return nullptr; }

 private:
  Descriptor socket_;
  std::unique_ptr<ChildProcess> child_;
};

}  // namespace

std::unique_ptr<FedNode> start_node_process(const Backend& backend, const EngineConfig& engine, const CyclicDay& day,
                                            bool over_tcp) {
  return std::make_unique<NodeProcess>(backend, Assignment{day.config(), engine}, over_tcp);
}

void serve_as_node(const Backend& backend) {
  const std::optional<Assignment> assignment = receive_record<Assignment>(STDIN_FILENO);
  if (!assignment) throw UsageError("{} is for the processes that wall-variants starts; run that", kNodeProcessFlag);
  const CyclicDay day(assignment->day);
  const std::unique_ptr<FedNode> node = start_node_thread(backend, assignment->engine, day);
  send_record(STDIN_FILENO, node->await_opening());
  if (const std::optional<Schedule> schedule = receive_record<Schedule>(STDIN_FILENO)) {
    node->follow(*schedule);
    receive_record<char>(STDIN_FILENO);  // Nothing more is sent, so this waits for the hang-up.
  }
  node->finish();
}

}  // namespace depthwall::bench
