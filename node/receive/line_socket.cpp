#include "node/receive/line_socket.hpp"

#include <linux/sock_diag.h>
#include <sys/epoll.h>

#include <atomic>
#include <numeric>

#include "common/base/error.hpp"
#include "common/market/records.hpp"
#include "common/service/log.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kDatagramBytesMax = 65536;

Nanos receive_time(const msghdr& header) {
  const cmsghdr* control = CMSG_FIRSTHDR(&header);
  if (control == nullptr || control->cmsg_type != SCM_TIMESTAMPNS) return unix_now();
  timespec stamp{};
  std::memcpy(&stamp, CMSG_DATA(control), sizeof stamp);
  return stamp.tv_sec * kSecond + stamp.tv_nsec;
}

}  // namespace

Descriptor open_line(const Address& line, const Address& interface) {
  Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const auto require = [&](int result, std::string_view doing) {
    if (result < 0) throw Failure("cannot {} for line {}: {}", doing, line.text(), errno_text());
  };
  const auto set = [&](int level, int option, const auto& value) {
    return setsockopt(socket.get(), level, option, &value, sizeof value);
  };
  require(socket.get(), "open a socket");

  const int granted = widen_receive_buffer(socket, kSocketBufferBytes);
  static std::atomic_flag has_warned;
  if (granted < kSocketBufferBytes && !has_warned.test_and_set()) {
    log_warning("line {} has a {} KiB socket buffer; to ride out bursts, run sysctl -w net.core.rmem_max={}",
                line.text(), granted / 1024, kSocketBufferBytes);
  }

  require(set(SOL_SOCKET, SO_TIMESTAMPNS, 1), "ask for receive times");
  if (line.is_multicast()) {
    require(set(SOL_SOCKET, SO_REUSEADDR, 1), "share the port");
    // Or it would also get the group from every interface on which any other socket has joined it.
    set(IPPROTO_IP, IP_MULTICAST_ALL, 0);
  }
  // Binding to the group, not to every address, keeps out other groups on the same port.
  const sockaddr_in where = line.socket_address();
  require(bind(socket.get(), reinterpret_cast<const sockaddr*>(&where), sizeof where), "bind the address");
  if (line.is_multicast()) {
    require(set(IPPROTO_IP, IP_ADD_MEMBERSHIP, ip_mreq{where.sin_addr, interface.socket_address().sin_addr}),
            fmt::format("join the group on --interface {}", interface.host()));
  }
  return socket;
}

LineReceiver::LineReceiver(const Address& line, const Address& interface, bool names_senders)
    : line_(line), socket_(open_line(line, interface)), names_senders_(names_senders) {}

std::span<Datagram> LineReceiver::receive(u8* slots) {
  thread_local Bytes long_datagrams(kBurst * kDatagramBytesMax);
  u8* const room = long_datagrams.data();
  const auto spill = [&](std::size_t index) { return room + index * kDatagramBytesMax; };
  for (std::size_t i = 0; i < kBurst; ++i) {
    Envelope& envelope = envelopes_[i];
    envelope.parts = {iovec{slots + i * kSlotBytes, kSlotBytes},
                      {spill(i) + kSlotBytes, kDatagramBytesMax - kSlotBytes}};
    headers_[i].msg_hdr = {.msg_name = names_senders_ ? &envelope.from : nullptr,
                           .msg_namelen = sizeof envelope.from,
                           .msg_iov = envelope.parts.data(),
                           .msg_iovlen = envelope.parts.size(),
                           .msg_control = envelope.control.data(),
                           .msg_controllen = envelope.control.size()};
  }
  const int count = recvmmsg(socket_.get(), headers_.data(), kBurst, 0, nullptr);
  if (count < 0 && errno != EAGAIN && errno != EINTR) throw Failure("cannot receive packets: {}", errno_text());
  for (int i = 0; i < count; ++i) {
    u8* start = slots + i * kSlotBytes;
    if (headers_[i].msg_len > kSlotBytes) start = static_cast<u8*>(std::memcpy(spill(i), start, kSlotBytes));
    const sockaddr_in& from = envelopes_[i].from;
    datagrams_[i] = {{start, headers_[i].msg_len},
                     receive_time(headers_[i].msg_hdr),
                     {ntohl(from.sin_addr.s_addr), ntohs(from.sin_port)}};
  }
  return std::span(datagrams_).first(std::max(count, 0));
}

u64 LineReceiver::overflows() const {
  std::array<u32, SK_MEMINFO_VARS> figures{};
  socklen_t size = sizeof figures;
  getsockopt(socket_.get(), SOL_SOCKET, SO_MEMINFO, figures.data(), &size);
  return figures[SK_MEMINFO_DROPS];
}

ReadyReceivers::ReadyReceivers(const std::vector<LineReceiver>& receivers) : ready_(receivers.size()) {
  std::iota(ready_.begin(), ready_.end(), 0);
  if (receivers.size() <= 2) return;
  watcher_ = Descriptor(epoll_create1(EPOLL_CLOEXEC));
  if (watcher_.get() < 0) throw Failure("cannot watch the lines: {}", errno_text());
  for (const u32 index : ready_) {
    epoll_event event{EPOLLIN, {.u32 = index}};
    if (epoll_ctl(watcher_.get(), EPOLL_CTL_ADD, receivers[index].socket(), &event) < 0) {
      throw Failure("cannot watch line {}: {}", receivers[index].line().text(), errno_text());
    }
  }
}

std::span<const u32> ReadyReceivers::find() {
  if (watcher_.get() < 0) return ready_;
  std::array<epoll_event, std::size_t{2} * kChannelsMax> events;
  const int count = std::max(epoll_wait(watcher_.get(), events.data(), events.size(), 0), 0);
  for (int i = 0; i < count; ++i) ready_[i] = events[i].data.u32;
  return std::span(ready_).first(count);
}

LineSender::LineSender(std::vector<Address> lines, const Address& interface, const std::optional<Address>& interface_b,
                       u32 addresses)
    : lines_(std::move(lines)), addresses_(addresses) {
  for (std::size_t line = 0; line < lines_.size() / addresses; ++line) {
    const Address own = line == 0 ? interface : interface_b.value_or(interface);
    const in_addr via = own.socket_address().sin_addr;
    const int socket = sockets_.emplace_back(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)).get();
    if (socket < 0 || setsockopt(socket, IPPROTO_IP, IP_MULTICAST_IF, &via, sizeof via) < 0) {
      throw Failure("cannot send from --interface {}: {}", own.host(), errno_text());
    }
  }
}

void LineSender::send(ByteView packet, u32 address) const {
  for (std::size_t line = 0; line < sockets_.size(); ++line) send(line, packet, address);
}

void LineSender::send(std::size_t line, ByteView packet, u32 address) const {
  const Address& destination = lines_[line * addresses_ + address];
  const sockaddr_in to = destination.socket_address();
  while (sendto(sockets_[line].get(), packet.data(), packet.size(), 0, reinterpret_cast<const sockaddr*>(&to),
                sizeof to) < 0) {
    if (errno != EINTR) throw Failure("cannot send to {}: {}", destination.text(), errno_text());
  }
}

}  // namespace depthwall
