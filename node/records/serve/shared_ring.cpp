#include "node/records/serve/shared_ring.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>

#include "common/base/error.hpp"

namespace depthwall::records {
namespace {

constexpr std::size_t kSecretBytes = 16;

// The prefix keeps a program from having this one write to any other kind of socket.
bool send_to_mailbox(const control::RecordsRequest::Mailbox& mailbox, std::array<int, 2> descriptors) {
  const std::string name = std::string(1, '\0') + "depthwall-records-" + mailbox.name();
  sockaddr_un address{.sun_family = AF_UNIX};
  if (name.size() > sizeof address.sun_path) return false;
  std::ranges::copy(name, address.sun_path);
  std::string greeting = mailbox.greeting();
  iovec content{greeting.data(), greeting.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptors)> rights{};
  msghdr message{&address,      static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + name.size()),
                 &content,      1,
                 rights.data(), rights.size()};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  *header = {CMSG_LEN(sizeof descriptors), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), descriptors.data(), sizeof descriptors);
  const Descriptor sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  return sendmsg(sender.get(), &message, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}

}  // namespace

std::unique_ptr<SharedRing> SharedRing::offer(const control::RecordsRequest::Mailbox& mailbox) {
  constexpr std::size_t kBytes = kSlots * kSlotBytes;
  if (mailbox.greeting().size() != kSecretBytes || mailbox.password().size() != kSecretBytes) return {};
  const Descriptor file(memfd_create("depthwall-records", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  // Sealed, because writing to a file that the program had shortened would kill this process.
  if (ftruncate(file.get(), kBytes) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
    return {};
  void* mapped = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (mapped == MAP_FAILED) return {};
  std::shared_ptr<u8> memory(static_cast<u8*>(mapped), [](u8* bytes) { munmap(bytes, kBytes); });
  std::array ends{-1, -1};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return {};
  Descriptor own(ends[0]);
  const Descriptor theirs(ends[1]);
  if (!send_to_mailbox(mailbox, {file.get(), theirs.get()})) return {};
  return std::make_unique<SharedRing>(std::move(own), std::move(memory), mailbox.password());
}

// Whoever took over a dead program's mailbox would not know its password.
bool SharedRing::has_room() {
  while (is_open_ && (!password_.empty() || sent_ - freed_ == kSlots)) {
    std::array<char, kSecretBytes> heard{};
    const ssize_t bytes = recv(socket_.get(), heard.data(), heard.size(), MSG_DONTWAIT);
    if (bytes < 0 && (errno == EAGAIN || errno == EINTR)) return false;
    is_open_ = bytes > 0 && (password_.empty() || std::string_view(heard.data(), bytes) == password_);
    password_.empty() ? void(++freed_) : password_.clear();
  }
  return is_open_;
}

void SharedRing::send(const Message& message) {
  u8* const slot = memory_.get() + sent_++ % kSlots * kSlotBytes;
  u8* end = slot;
  for (const std::span<const i64> cells : message.part.cells)
    end = static_cast<u8*>(mempcpy(end, cells.data(), cells.size_bytes()));
  const std::array lengths{static_cast<u32>(end - slot), static_cast<u32>(message.reply.ByteSizeLong())};
  is_open_ = message.reply.SerializeToArray(end, static_cast<int>(kSlotBytes - lengths[0])) &&
             ::send(socket_.get(), lengths.data(), sizeof lengths, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

}  // namespace depthwall::records
