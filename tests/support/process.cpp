#include "tests/support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <thread>

#include "common/base/clock.hpp"
#include "tools/bench/http_get.hpp"

namespace depthwall::test {

std::string depthwall_program() { return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "depthwall"; }

Process::Process(const Words& arguments, const std::string& program) {
  Words words{program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, 1, folder_.path("out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, 2, folder_.path("err").c_str(), O_WRONLY | O_CREAT, 0600);
  const int error = posix_spawnp(&id_, program.c_str(), &files, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + program);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

Outcome Process::wait(Nanos limit) {
  int status = 0;
  if (!eventually([&] { return waitpid(id_, &status, WNOHANG) == id_; }, limit)) {
    throw std::runtime_error("the process did not end:\n" + log());
  }
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_text(folder_.path("out")), log()};
}

void Process::signal(int number) const {
  if (id_ != 0) kill(id_, number);
}

Outcome Process::stop() {
  signal(SIGTERM);
  return wait();
}

std::string Process::logged(const std::string& lead) const {
  std::string text;
  if (!eventually([&] {
        text = log();
        return text.find('\n', text.find(lead)) != std::string::npos;
      })) {
    throw std::runtime_error("'" + lead + "' was never logged:\n" + text);
  }
  const std::size_t start = text.find(lead) + lead.size();
  return text.substr(start, text.find('\n', start) - start);
}

std::string Process::get(const std::string& path) const {
  return bench::http_get(Address::parse(logged("metrics on "), ""), path);
}

Outcome run(const Words& arguments) { return Process(arguments).wait(); }

std::string memory_cap(int megabytes) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  // A sanitizer maps terabytes, so it must watch what is used.
  return fmt::format("export ASAN_OPTIONS=$ASAN_OPTIONS:{0} TSAN_OPTIONS=$TSAN_OPTIONS:{0}",
                     fmt::format("hard_rss_limit_mb={}", megabytes));
#else
  return fmt::format("ulimit -d {}", megabytes * 1000);
#endif
}

bool has_programs(const Words& names) {
  return Process(Words{"-c", R"(for name; do command -v "$name" || exit; done)", "sh"} + names, "sh").wait().code == 0;
}

bool eventually(const std::function<bool()>& condition, Nanos limit) {
  for (const Nanos deadline = steady_now() + limit; steady_now() < deadline;) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

}  // namespace depthwall::test
