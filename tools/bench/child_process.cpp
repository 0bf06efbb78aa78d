#include "tools/bench/child_process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "common/base/error.hpp"

namespace depthwall::bench {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> arguments, const Backend& backend,
                           std::vector<std::string> settings, int input) {
  arguments.insert(arguments.begin(), std::filesystem::read_symlink("/proc/self/exe"));
  arguments.insert(arguments.end(), {"--backend", backend.is_gpu() ? "gpu" : "cpu"});
  if (backend.is_gpu()) arguments.insert(arguments.end(), {"--gpu", std::to_string(backend.gpu)});
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view setting = *inherited;
    const auto overrides = [&](const std::string& own) {
      return own.starts_with(setting.substr(0, setting.find('=') + 1));
    };
    if (std::ranges::none_of(settings, overrides)) settings.emplace_back(setting);
  }

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (input >= 0) posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  const int error = posix_spawn(&id_, arguments[0].c_str(), &files, nullptr, pointers_to(arguments).data(),
                                pointers_to(settings).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw Failure("cannot start a process: {}", std::generic_category().message(error));
}

void ChildProcess::signal(int number) const {
  if (id_ != 0) kill(id_, number);
}

double ChildProcess::resident_mb() const {
  double pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", id_)) >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

bool ChildProcess::has_ended() {
  if (id_ != 0 && waitpid(id_, &status_, WNOHANG) != 0) id_ = 0;
  return id_ == 0;
}

int ChildProcess::reap(Nanos wait) {
  for (const Nanos deadline = steady_now() + wait; !has_ended();) {
    if (steady_now() >= deadline) kill(id_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return status_;
}

}  // namespace depthwall::bench
