#include "tools/bench/node_process.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <thread>

#include "common/core/descriptor.hpp"
#include "common/core/error.hpp"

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

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

pid_t spawn_node(const Backend& backend, int input) {
  std::vector<std::string> words{std::filesystem::read_symlink("/proc/self/exe"), "bench", kNodeProcessFlag,
                                 "--backend", backend.is_gpu() ? "gpu" : "cpu"};
  if (backend.is_gpu()) words.insert(words.end(), {"--gpu", std::to_string(backend.gpu)});
  // Without the last two, UCX warns that the link's setting for shared memory has no use.
  std::vector<std::string> settings{"UCX_TLS=tcp", "UCX_MM_ERROR_HANDLING=y", "UCX_WARN_UNUSED_ENV_VARS=n"};
  for (char** setting = environ; *setting != nullptr; ++setting) {
    if (!std::string_view(*setting).starts_with("UCX_TLS=")) settings.emplace_back(*setting);
  }

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, words[0].c_str(), &files, nullptr, pointers_to(words).data(), pointers_to(settings).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw Failure("cannot start a node's process: {}", std::generic_category().message(error));
  return child;
}

class NodeProcess final : public FedNode {
 public:
  NodeProcess(const Backend& backend, const Assignment& assignment) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw Failure("cannot make a socket for a node's process: {}", errno_text());
    }
    socket_ = Descriptor(ends[0]);
    const Descriptor childs_end(ends[1]);
    send_record(socket_.get(), assignment);
    child_ = spawn_node(backend, childs_end.get());
  }

  NodeProcess(const NodeProcess&) = delete;
  NodeProcess& operator=(const NodeProcess&) = delete;
  ~NodeProcess() override { reap(0); }

  Address await_opening() override {
    const auto address = has_news(socket_.get(), kStartUpMax) ? receive_record<Address>(socket_.get()) : std::nullopt;
    if (!address) throw Failure("a node's process did not fill its books");
    return *address;
  }

  void follow(const Schedule& schedule) override { send_record(socket_.get(), schedule); }

  void finish() override {
    socket_ = Descriptor();
    if (reap(kExitWaitMax) != 0) throw Failure("a node's process failed");
  }

  [[nodiscard]] const Metrics* metrics() const override { return nullptr; }

 private:
  // Kills a child that outlasts the wait. Returns its status.
  int reap(Nanos wait) {
    int status = 0;
    for (const Nanos deadline = steady_now() + wait; child_ != 0 && waitpid(child_, &status, WNOHANG) == 0;) {
      if (steady_now() >= deadline) kill(child_, SIGKILL);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    child_ = 0;
    return status;
  }

  Descriptor socket_;
  pid_t child_ = 0;
};

}  // namespace

std::unique_ptr<FedNode> start_node_process(const Backend& backend, const EngineConfig& engine, const CyclicDay& day) {
  return std::make_unique<NodeProcess>(backend, Assignment{day.config(), engine});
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
