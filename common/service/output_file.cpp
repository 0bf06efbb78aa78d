#include "common/service/output_file.hpp"

#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <filesystem>
#include <vector>

namespace depthwall {
namespace {

namespace fs = std::filesystem;

std::array<char, PATH_MAX> newest_part;

void remove_part_and_die(int signal) {
  unlink(newest_part.data());
  std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::raise(signal);
  _exit(128 + signal);  // A container's first process outlives a signal that it does not handle.
}

bool can_replace(const std::string& path) {
  if (path == "-") return false;
  std::error_code absent;
  const fs::file_status status = fs::symlink_status(path, absent);
  if (fs::exists(status) && (!fs::is_regular_file(status) || access(path.c_str(), W_OK) != 0)) return false;
  return access(fs::absolute(path, absent).parent_path().c_str(), W_OK) == 0;
}

}  // namespace

// The name that is written to meanwhile. It is removed on destruction, or by a stop signal that nothing else handles.
class OutputFile::Part {
 public:
  explicit Part(const std::string& whole) : path_(fmt::format("{}.{}.part", whole, getpid())) {
    newest_part[path_.copy(newest_part.data(), newest_part.size() - 1)] = '\0';
    for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
      struct sigaction action{};
      if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
      action.sa_handler = remove_part_and_die;
      taken_signals_.push_back(signal);
      sigaction(signal, &action, nullptr);
    }
  }
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  ~Part() {
    unlink(path_.c_str());
    for (const int signal : taken_signals_) std::signal(signal, SIG_DFL);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::vector<int> taken_signals_;
};

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (can_replace(path_)) part_ = std::make_unique<Part>(path_);
  const std::string& opened = part_ ? part_->path() : path_;
  file_.reset(path_ == "-" ? fdopen(dup(STDOUT_FILENO), "wb") : std::fopen(opened.c_str(), "wb"));
  require(file_ != nullptr);
  std::error_code absent;
  const fs::file_status old = fs::status(path_, absent);
  if (part_ && !absent) fs::permissions(opened, old.permissions(), absent);
}

OutputFile::~OutputFile() = default;

void OutputFile::close() {
  require(std::fclose(file_.release()) == 0);
  if (part_ && std::rename(part_->path().c_str(), path_.c_str()) != 0) copy_part();
  part_.reset();
}

// A file that is mounted by itself, as into a container, can be written but not replaced; so can another user's in
// /tmp.
void OutputFile::copy_part() {
  const std::unique_ptr<std::FILE, Closer> part(std::fopen(part_->path().c_str(), "rb"));
  require(part != nullptr);
  file_.reset(std::fopen(path_.c_str(), "wb"));
  require(file_ != nullptr);
  for (std::vector<char> block(std::size_t{1} << 20); std::feof(part.get()) == 0;) {
    write(block.data(), std::fread(block.data(), 1, block.size(), part.get()));
    require(std::ferror(part.get()) == 0);
  }
  require(std::fclose(file_.release()) == 0);
}

}  // namespace depthwall
