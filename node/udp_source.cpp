#include "node/udp_source.hpp"

#include <sys/socket.h>

#include "common/core/descriptor.hpp"
#include "common/core/error.hpp"
#include "common/service/log.hpp"

namespace depthwall {
namespace {

constexpr int kSocketBufferBytes = 64 << 20;

Descriptor open_line(const Address& line, const Address& interface) {
  Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const auto require = [&](int result, std::string_view doing) {
    if (result < 0) throw Failure("cannot {} for line {}: {}", doing, line.text(), errno_text());
  };
  const auto set = [&](int level, int option, const auto& value) {
    return setsockopt(socket.get(), level, option, &value, sizeof value);
  };
  require(socket.get(), "open a socket");

  if (set(SOL_SOCKET, SO_RCVBUFFORCE, kSocketBufferBytes) < 0) set(SOL_SOCKET, SO_RCVBUF, kSocketBufferBytes);
  int granted = 0;
  socklen_t size = sizeof granted;
  getsockopt(socket.get(), SOL_SOCKET, SO_RCVBUF, &granted, &size);
  if (granted / 2 < kSocketBufferBytes) {  // Linux reports double.
    log_warning("line {} has a {} KiB socket buffer; to ride out bursts, run sysctl -w net.core.rmem_max={}",
                line.text(), granted / 2048, kSocketBufferBytes);
  }

  if (line.is_multicast()) require(set(SOL_SOCKET, SO_REUSEADDR, 1), "share the port");
  // Binding to the group, not to every address, keeps out other groups on the same port.
  const sockaddr_in where = line.socket_address();
  require(bind(socket.get(), reinterpret_cast<const sockaddr*>(&where), sizeof where), "bind the address");
  if (line.is_multicast()) {
    require(set(IPPROTO_IP, IP_ADD_MEMBERSHIP, ip_mreq{where.sin_addr, interface.socket_address().sin_addr}),
            fmt::format("join the group on --interface {}", interface.host()));
  }
  return socket;
}

class UdpSource final : public PacketSource {
 public:
  UdpSource(Feed feed, const std::vector<Address>& lines, const Address& interface) : feed_(feed) {
    for (const Address& line : lines) sockets_.push_back(open_line(line, interface));
  }

  int step(Sequencer& sequencer, Nanos /*now*/) override {
    int packets = 0;
    for (std::size_t line = 0; line < sockets_.size(); ++line) packets += receive(static_cast<Line>(line), sequencer);
    return packets;
  }

  [[nodiscard]] Feed feed() const override { return feed_; }
  [[nodiscard]] Origin origin() const override { return Origin::kNetwork; }

 private:
  static constexpr std::size_t kBurst = 64;
  static constexpr std::size_t kSlotBytes = 1536;  // An Ethernet frame's worth. Anything longer spills over.
  static constexpr std::size_t kDatagramBytesMax = 65536;

  int receive(Line line, Sequencer& sequencer) {
    u8* slots = sequencer.room() < kBurst ? nullptr : sequencer.reserve(kBurst * kSlotBytes);
    if (slots == nullptr) return 0;
    for (std::size_t i = 0; i < kBurst; ++i) {
      parts_[i] = {iovec{slots + i * kSlotBytes, kSlotBytes}, {spill(i) + kSlotBytes, kDatagramBytesMax - kSlotBytes}};
      headers_[i] = {.msg_hdr = {.msg_iov = parts_[i].data(), .msg_iovlen = parts_[i].size()}};
    }
    const int count = recvmmsg(sockets_[line].get(), headers_.data(), kBurst, 0, nullptr);
    if (count < 0 && errno != EAGAIN && errno != EINTR) throw Failure("cannot receive packets: {}", errno_text());
    if (count <= 0) return 0;
    sequencer.keep(count * kSlotBytes);
    const Nanos received = unix_now();
    for (int i = 0; i < count; ++i) {
      const std::size_t length = headers_[i].msg_len;
      u8* slot = slots + i * kSlotBytes;
      if (length <= kSlotBytes) {
        sequencer.offer(line, {slot, length}, received);
      } else {
        std::memcpy(spill(i), slot, kSlotBytes);
        sequencer.offer_copy(line, {spill(i), length}, received);
      }
    }
    return count;
  }

  u8* spill(std::size_t index) { return spill_.data() + index * kDatagramBytesMax; }

  Feed feed_;
  std::vector<Descriptor> sockets_;
  std::array<std::array<iovec, 2>, kBurst> parts_{};
  std::array<mmsghdr, kBurst> headers_{};
  Bytes spill_ = Bytes(kBurst * kDatagramBytesMax);
};

}  // namespace

std::unique_ptr<PacketSource> open_lines(Feed feed, const std::vector<Address>& lines, const Address& interface) {
  return std::make_unique<UdpSource>(feed, lines, interface);
}

}  // namespace depthwall
