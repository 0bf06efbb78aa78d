#include "common/service/exhaustion.hpp"

#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "common/service/log.hpp"

namespace depthwall {
namespace {

constexpr const char* kNoMemory = "out of memory";
constexpr const char* kNoFiles = "out of open files; raise ulimit -n";
constexpr const char* kNoThreads =
    "out of threads, or of memory for their stacks; raise ulimit -u or the limit on tasks";

std::terminate_handler former_terminate = nullptr;
std::array<struct sigaction, NSIG> former_actions{};

const char* shortage_behind(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return kNoMemory;
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  if (system == nullptr) return nullptr;
  if (system->code() == std::errc::resource_unavailable_try_again) return kNoThreads;
  return system->code() == std::errc::too_many_files_open ? kNoFiles : nullptr;
}

// The next three make only system calls, since a signal handler runs them, and leave the process fit only to end.
bool lacks_memory() {
  constexpr std::size_t kProbeBytes = std::size_t{64} << 20;  // More than a library asks for at once.
  return mmap(nullptr, kProbeBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
}

bool lacks_files() {
  for (int spare = 0; spare < 4; ++spare) {  // A call that needed several has given back those that it got.
    if (eventfd(0, 0) < 0) return true;
  }
  return false;
}

// A child counts against the same limits as a thread.
bool lacks_threads() {
  const long child = syscall(SYS_clone, SIGCHLD, nullptr, nullptr, nullptr, nullptr);
  if (child == 0) syscall(SYS_exit_group, 0);
  if (child > 0) waitpid(static_cast<pid_t>(child), nullptr, 0);
  return child < 0 && errno == EAGAIN;
}

[[noreturn]] void exit_with(const char* cause) {
  log_last_words(cause);
  _exit(1);
}

void on_crash(int signal, siginfo_t* info, void* /*context*/) {
  if (lacks_memory()) exit_with(kNoMemory);
  if (lacks_files()) exit_with(kNoFiles);
  if (lacks_threads()) exit_with(kNoThreads);
  sigaction(signal, &former_actions[signal], nullptr);
  if (info->si_code <= 0) raise(signal);  // It was sent. A fault comes again by itself.
}

void on_terminate() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::exception& error) {
    if (const char* shortage = shortage_behind(error)) exit_with(shortage);
  } catch (...) {
    former_terminate();
  }
  former_terminate();
}

}  // namespace

std::string cause_of(const std::exception& error) {
  const char* shortage = shortage_behind(error);
  return shortage == nullptr ? error.what() : shortage;
}

void exit_on_exhaustion() {
  former_terminate = std::set_terminate(on_terminate);
  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_ONSTACK | SA_SIGINFO;
  for (const int signal : {SIGABRT, SIGSEGV}) sigaction(signal, &action, &former_actions[signal]);
}

}  // namespace depthwall
