// The UDP sockets of a feed's lines. A line is a multicast group, reached through `interface`, or a unicast address.
#pragma once

#include <array>
#include <optional>

#include "common/base/bytes.hpp"
#include "common/base/clock.hpp"
#include "common/base/socket.hpp"

namespace depthwall {

inline constexpr int kSocketBufferBytes = 64 << 20;  // What each line asks for.

struct Datagram {
  std::span<u8> payload;
  Nanos received_unix;  // By the kernel, so it includes the wait in the socket's buffer.
  Address from;
};

// Bound and joined, with as large a buffer as the system allows.
Descriptor open_line(const Address& line, const Address& interface);

class LineReceiver {
 public:
  static constexpr std::size_t kBurst = 64;
  static constexpr std::size_t kSlotBytes = 1536;  // An Ethernet frame's worth.

  // Linux takes longer over a datagram whose sender is asked for.
  LineReceiver(const Address& line, const Address& interface, bool names_senders = true);

  // What is waiting, each in the next of kBurst slots. A longer one lies elsewhere, until this thread's next call.
  std::span<Datagram> receive(u8* slots);

  // Datagrams that the kernel dropped for a full buffer or a bad checksum. It takes a system call.
  [[nodiscard]] u64 overflows() const;

  [[nodiscard]] const Address& line() const { return line_; }
  [[nodiscard]] int socket() const { return socket_.get(); }

 private:
  struct Envelope {
    std::array<iovec, 2> parts;
    sockaddr_in from;
    alignas(cmsghdr) std::array<u8, CMSG_SPACE(sizeof(timespec))> control;
  };

  Address line_;
  Descriptor socket_;
  bool names_senders_;
  std::array<Envelope, kBurst> envelopes_{};
  std::array<mmsghdr, kBurst> headers_{};
  std::array<Datagram, kBurst> datagrams_{};
};

// Says which of many receivers have something waiting. Asking each would take longer than a packet may wait.
class ReadyReceivers {
 public:
  explicit ReadyReceivers(const std::vector<LineReceiver>& receivers);

  // Indexes, valid until the next call.
  std::span<const u32> find();

 private:
  Descriptor watcher_;  // None for a few, which are all asked each time.
  std::vector<u32> ready_;
};

class LineSender {
 public:
  // `lines` holds `addresses` for each line in turn.
  LineSender(std::vector<Address> lines, const Address& interface, const std::optional<Address>& interface_b = {},
             u32 addresses = 1);

  // To every line.
  void send(ByteView packet, u32 address = 0) const;
  void send(std::size_t line, ByteView packet, u32 address = 0) const;

 private:
  std::vector<Address> lines_;
  u32 addresses_;
  std::vector<Descriptor> sockets_;
};

}  // namespace depthwall
