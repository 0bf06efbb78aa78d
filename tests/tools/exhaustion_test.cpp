// Services that run out of files, threads or memory.
#include <fmt/core.h>
#include <sys/resource.h>

#include <csignal>

#include "common/base/socket.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/services.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

// Of a process: --listen, the metrics, the link's, and those that UCX opens for data.
std::vector<Address> ports_of(const Process& service) {
  std::vector<Address> ports;
  std::istringstream lines(Process({"-4ltnpH"}, "ss").wait().out);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(fmt::format("pid={},", service.id())) == std::string::npos) continue;
    ports.push_back({.port = static_cast<u16>(std::stoi(line.substr(line.find(':') + 1)))});
  }
  return ports;
}

// Returns when the service has taken or refused each, so that none waits in the system's queue.
std::vector<Descriptor> connect_idly(const Address& address, int count) {
  const std::string port = fmt::format(":{}", address.port);
  std::vector<Descriptor> sockets;
  for (int made = 1; made <= count; ++made) {
    const sockaddr_in where = address.socket_address();
    const Descriptor& socket = sockets.emplace_back(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    EXPECT_EQ(connect(socket.get(), reinterpret_cast<const sockaddr*>(&where), sizeof where), 0) << errno_text();
    if (made % 50 != 0 && made != count) continue;
    EXPECT_TRUE(
        eventually([&] { return Process({"-4ltnH", "sport", "=", port}, "ss").wait().out.starts_with("LISTEN 0 "); }));
  }
  return sockets;
}

class Exhaustion : public testing::TestWithParam<std::string> {
 protected:
  [[nodiscard]] Words node() const { return Words{"node", "--venue", "XNAS", "--listen", ":0"} + day; }

  [[nodiscard]] Words service(const Process& source) const {
    if (GetParam() == "node") return node();
    const Words from{GetParam(), "--from", source.address(), "--listen", ":0", "--backend", "cpu"};
    return GetParam() == "aggregator" ? from : from + Words{"--headless", "--size", "640x360", "--fps", "5"};
  }

  // Raises a limit until the service has its books. Each try before that must exit 1 and name the cause.
  void climb(const Words& launcher, const std::string& limit, u64 first, u64 step, const std::string& cause) const {
    const Process source(node());
    int failures = 0;
    for (u64 value = first;; value += step, ++failures) {
      ASSERT_LT(failures, 200);
      Process limited(
          launcher + Words{"prlimit", fmt::format("--{}={}", limit, value), depthwall_program()} + service(source),
          "env");
      ASSERT_TRUE(eventually([&] { return has_ended(limited) || has_books(limited); })) << value << limited.log();
      const Outcome outcome = limited.stop();
      if (outcome.code == 0) break;
      EXPECT_EQ(outcome.code, 1) << value << outcome.err;
      EXPECT_THAT(outcome.err, testing::ContainsRegex(cause)) << value;
    }
    EXPECT_GT(failures, 0);
  }

  static bool has_books(const Process& process) { return process.log().find("XNAS is closed") != std::string::npos; }
  static bool has_ended(const Process& process) {
    return read_text(fmt::format("/proc/{}/stat", process.id())).find(") Z ") != std::string::npos;
  }

  TempFolder folder;
  Words day{"--file",       folder.write("day", binary_file(Messages{Itch().add(1, 'B', 100, 10'000)})),
            "--max-orders", "1000",
            "--backend",    "cpu"};
};

// The first limit runs out before the connections do. Under the second, UCX's own would.
TEST_P(Exhaustion, IdleConnectionsAndADyingPeerShutNoOneOut) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  if (files.rlim_max < 8192 || setrlimit(RLIMIT_NOFILE, &files) != 0) GTEST_SKIP() << "needs 8,192 open files";
  const Process source(node());
  for (const char* limit : {"--nofile=200", "--nofile=4096"}) {
    Process limited(Words{limit, depthwall_program()} + service(source), "prlimit");
    ASSERT_TRUE(eventually([&] { return has_books(limited); }));
    const bool is_wall = GetParam() == "wall";
    const std::string address = is_wall ? limited.logged("takes ctl on ") : limited.address();
    const Words subscribe{"aggregator", "--from", address, "--listen", ":0"};
    std::optional<Process> dying;
    if (!is_wall) {
      ASSERT_TRUE(reaches(dying.emplace(subscribe), "XNAS closed"));
    }

    std::vector<std::vector<Descriptor>> strangers;
    for (const Address& port : ports_of(limited)) {
      const bool is_metrics = port.text() == limited.logged("metrics on ");  // It takes only 64 a second.
      strangers.push_back(connect_idly(port, is_metrics ? 100 : 1050));
    }
    ASSERT_GE(strangers.size(), 3);
    EXPECT_THAT(limited.log() + (dying ? dying->log() : ""), testing::Not(HasSubstr("the connection closed")));
    dying.reset();

    EXPECT_THAT(limited.log(), HasSubstr("closing idle connections"));
    EXPECT_TRUE(is_wall ? eventually([&] { return run({"ctl", "--to", address}).out == "ABC\n"; })
                        : reaches(Process(subscribe), "XNAS closed"));
    EXPECT_TRUE(exports(limited, "depthwall_"));
    const Outcome outcome = limited.stop();
    EXPECT_EQ(outcome.code, 0) << outcome.err;
  }
}

TEST_P(Exhaustion, TooFewFilesAreNamed) { climb({}, "nofile", 8, 40, "open files"); }

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // A sanitizer would run out first.
TEST_P(Exhaustion, TooLittleMemoryIsNamed) { climb({}, "data", 20 << 20, 32 << 20, "memory"); }

// Root has no such limit, and anyone else shares it with their other processes unless in a namespace of their own.
TEST_P(Exhaustion, TooFewThreadsAreNamed) {
  const Words alone = getuid() == 0 ? Words{"setpriv", fmt::format("--reuid={}", 50'000 + getpid() % 10'000),
                                            "--inh-caps=+dac_override", "--ambient-caps=+dac_override"}
                                    : Words{"unshare", "--map-current-user"};
  if (Process(alone + Words{"true"}, "env").wait().code != 0) GTEST_SKIP() << "needs a user of its own";
  climb(Words{"LP_NUM_THREADS=0"} + alone, "nproc", 1, 2, "out of threads");  // Mesa hangs if its own do not start.
}
#endif

INSTANTIATE_TEST_SUITE_P(, Exhaustion, testing::Values("node", "aggregator", "wall"),
                         [](const auto& info) { return info.param; });

TEST(Crash, IsStillACrashWhenNothingIsLacking) {
  Process service({"aggregator", "--from", ":1", "--listen", ":0"});
  std::ignore = service.address();
  service.signal(SIGABRT);
  EXPECT_EQ(service.wait().code, -SIGABRT);
}

}  // namespace
}  // namespace depthwall::test
