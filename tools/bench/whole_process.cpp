#include "tools/bench/whole_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "common/base/clock.hpp"
#include "common/base/error.hpp"
#include "node/capture/input_stream.hpp"

namespace depthwall::bench {

double time_reading(const std::string& file) {
  const Nanos start = steady_now();
  InputStream stream(file);
  while (!stream.ended()) stream.consume(stream.peek_waiting(1).size());
  return to_seconds(steady_now() - start);
}

ProcessCost time_command(const std::string& command, const std::string& file) {
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  const std::array<const char*, 6> words{"sh", "-c", command.c_str(), self.c_str(), file.c_str(), nullptr};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, file.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const Nanos start = steady_now();
  pid_t child = 0;
  errno = posix_spawnp(&child, "sh", &files, nullptr, const_cast<char* const*>(words.data()), environ);
  posix_spawn_file_actions_destroy(&files);
  int status = 0;
  rusage usage{};
  if (errno != 0 || wait4(child, &status, 0, &usage) < 0)
    throw Failure("cannot run `{}` on {}: {}", command, file, errno_text());

  const double seconds = to_seconds(steady_now() - start);
  const auto used = [](const timeval& time) { return to_seconds(time.tv_sec * kSecond + time.tv_usec * kMicrosecond); };
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), seconds,
          (used(usage.ru_utime) + used(usage.ru_stime)) / seconds, static_cast<double>(usage.ru_maxrss) * 1024 / 1e9};
}

}  // namespace depthwall::bench
