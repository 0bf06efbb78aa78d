#include "common/service/connection_limits.hpp"

#include <fcntl.h>
#include <linux/tcp.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <mutex>

#include "common/base/clock.hpp"
#include "common/base/retired_listener.hpp"
#include "common/base/socket.hpp"
#include "common/service/log.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kIdleMax = 256;  // Room for every subscriber to connect at once.
constexpr std::size_t kConnectionsAPortMax = 1000;
constexpr u64 kGreetingBytesLeast = 8;  // UCX, ZeroMQ, NCCL and HTTP all open with as many.
constexpr rlim_t kSpareFiles = 32;      // For the feed, recordings and connections to sources.

rlim_t files_allowed() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return files.rlim_cur;
}

// Unlike a descriptor's number, it is never used again. Zero for what is not a socket.
u64 cookie_of(int socket) {
  u64 cookie = 0;
  socklen_t size = sizeof cookie;
  getsockopt(socket, SOL_SOCKET, SO_COOKIE, &cookie, &size);
  return cookie;
}

// A library owns it, and may close it at any time.
struct Connection {
  u64 listener;  // Its cookie, since one port may have several descriptors.
  int socket;
  u64 cookie;
  bool is_idle = true;

  [[nodiscard]] bool is_closed() const { return cookie_of(socket) != cookie; }

  [[nodiscard]] bool has_spoken() const {
    tcp_info info{};
    socklen_t size = sizeof info;
    return getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size) != 0 ||
           info.tcpi_bytes_received >= kGreetingBytesLeast;
  }

  // Its owner then sees the end of the stream. The copy cannot turn into another connection after the check.
  void hang_up() {
    const Descriptor copy(fcntl(socket, F_DUPFD_CLOEXEC, 0));
    if (cookie_of(copy.get()) != cookie) return;
    shutdown(copy.get(), SHUT_RDWR);
    is_idle = false;
  }
};

class Connections {
 public:
  // `socket` is negative when there was no file for it.
  bool admit(u64 listener, int socket) {
    const rlim_t files = files_allowed();
    // The system gives out the lowest free number.
    const bool lacks_files = socket < 0 || socket + kSpareFiles >= files;
    const std::scoped_lock lock(mutex_);
    if (lacks_files || open_.size() >= kIdleMax) make_room(lacks_files);
    if (lacks_files) {
      warn(refused_at_,
           fmt::format("refusing connections: nearly all of the {} open files allowed (ulimit -n) are in use", files));
      return false;
    }
    if (std::ranges::count(open_, listener, &Connection::listener) >= std::ptrdiff_t{kConnectionsAPortMax}) {
      warn(refused_at_, fmt::format("refusing connections: a port has its limit of {}", kConnectionsAPortMax));
      return false;
    }
    open_.push_back({listener, socket, cookie_of(socket)});
    return true;
  }

 private:
  void make_room(bool lacks_files) {
    std::erase_if(open_, [](const Connection& connection) { return connection.is_closed(); });
    std::vector<Connection*> idle;
    for (Connection& connection : open_) {
      connection.is_idle = connection.is_idle && !connection.has_spoken();
      if (connection.is_idle) idle.push_back(&connection);
    }
    if (idle.empty() || (!lacks_files && idle.size() < kIdleMax)) return;
    idle.resize((idle.size() + 1) / 2);  // The newer may yet speak.
    for (Connection* connection : idle) connection->hang_up();
    warn(hung_up_at_, "closing idle connections to make room for others");
  }

  static void warn(Nanos& last, std::string_view line) {
    const Nanos now = steady_now();
    if (last != 0 && now - last < kMinute) return;
    last = now;
    write_log(true, line);
  }

  std::mutex mutex_;
  std::vector<Connection> open_;  // Oldest first.
  Nanos refused_at_ = 0;
  Nanos hung_up_at_ = 0;
};

Connections& connections() {
  static auto* const all = new Connections;  // Never freed: libraries accept while the process exits.
  return *all;
}

}  // namespace

void require_room_for_connections() {
  constexpr rlim_t kFilesLeast = 4 * kSpareFiles;
  if (files_allowed() < kFilesLeast)
    throw Failure("too few open files are allowed; raise ulimit -n to {} or more", kFilesLeast);
}

int accept_within_limits(int listener, sockaddr* peer, socklen_t* peer_size, int flags) noexcept {
  if (RetiredListener::includes(listener)) {
    errno = EAGAIN;
    return -1;
  }
  const int socket = static_cast<int>(syscall(SYS_accept4, listener, peer, peer_size, flags));
  if (socket < 0 && errno != EMFILE && errno != ENFILE) return -1;
  if (connections().admit(cookie_of(listener), socket)) return socket;
  if (socket >= 0) close(socket);
  errno = EAGAIN;
  return -1;
}

}  // namespace depthwall
