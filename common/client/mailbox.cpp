#include "common/client/mailbox.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

namespace depthwall::client {
namespace {

constexpr std::size_t kSlots = 8;
constexpr std::size_t kSlotBytes = 2 << 20;
constexpr std::size_t kSecretBytes = 16;
constexpr std::chrono::microseconds kPollTime{50};  // Waking from sleep would take longer than the rest of the way.

std::string random_text(std::size_t length, int least, int most) {
  std::random_device entropy;
  std::string text(length, 0);
  std::ranges::generate(text, [&] { return static_cast<char>(std::uniform_int_distribution(least, most)(entropy)); });
  return text;
}

}  // namespace

// If it cannot be bound, the node finds no mailbox and uses TCP.
Mailbox::Mailbox() : socket_(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
  address_.set_name(random_text(32, 'a', 'z'));
  address_.set_greeting(random_text(kSecretBytes, 0, 255));
  address_.set_password(random_text(kSecretBytes, 0, 255));
  const std::string name = std::string(1, '\0') + "depthwall-records-" + address_.name();
  sockaddr_un where{.sun_family = AF_UNIX};
  std::ranges::copy(name, where.sun_path);
  if (bind(socket_, reinterpret_cast<const sockaddr*>(&where), offsetof(sockaddr_un, sun_path) + name.size()) != 0)
    address_.Clear();
}

Mailbox::~Mailbox() {
  if (socket_ >= 0) close(socket_);
  if (memory_ != nullptr) munmap(const_cast<char*>(memory_), kSlots * kSlotBytes);
}

// Any program on the host can write to the mailbox, but only the node knows the greeting.
bool Mailbox::open() {
  for (;;) {
    std::array<char, kSecretBytes> greeting{};
    std::array descriptors{-1, -1};
    iovec content{greeting.data(), greeting.size()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptors)> rights{};
    msghdr message{nullptr, 0, &content, 1, rights.data(), rights.size()};
    if (recvmsg(socket_, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0) return false;
    if (const cmsghdr* header = CMSG_FIRSTHDR(&message))
      std::memcpy(descriptors.data(), CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0));
    if (std::ranges::equal(greeting, address_.greeting())) {
      const void* mapped = mmap(nullptr, kSlots * kSlotBytes, PROT_READ, MAP_SHARED, descriptors[0], 0);
      if (mapped != MAP_FAILED) memory_ = static_cast<const char*>(mapped);
      std::swap(socket_, descriptors[1]);
    }
    for (const int descriptor : descriptors) {
      if (descriptor >= 0) close(descriptor);
    }
    if (memory_ != nullptr) return send(socket_, address_.password().data(), kSecretBytes, MSG_NOSIGNAL) > 0;
  }
}

std::optional<control::Reply> Mailbox::receive(Clock::time_point deadline, std::span<const char>& cells) {
  if (std::exchange(holds_slot_, false)) send(socket_, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
  std::array<std::uint32_t, 2> lengths{};
  const Clock::time_point sleep_at = Clock::now() + kPollTime;
  for (ssize_t bytes = 0; (bytes = recv(socket_, lengths.data(), sizeof lengths, MSG_DONTWAIT)) != sizeof lengths;) {
    // A node that closes with receipts unread resets the socket, but what it sent can still be read after that.
    has_hung_up_ = bytes >= 0 || (errno != EAGAIN && errno != EINTR && errno != ECONNRESET);
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (has_hung_up_ || left.count() <= 0) return {};
    if (Clock::now() < sleep_at) continue;
    pollfd waiting{socket_, POLLIN};
    poll(&waiting, 1, static_cast<int>(left.count()));
  }
  holds_slot_ = true;
  const char* slot = memory_ + received_++ % kSlots * kSlotBytes;
  control::Reply reply;
  if (std::uint64_t{lengths[0]} + lengths[1] <= kSlotBytes &&
      reply.ParseFromArray(slot + lengths[0], static_cast<int>(lengths[1]))) {
    cells = {slot, lengths[0]};
  } else {
    reply.set_error("the answer is not a Depthwall reply");
  }
  return reply;
}

}  // namespace depthwall::client
