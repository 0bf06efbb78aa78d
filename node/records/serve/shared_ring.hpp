// Sends one program on this host its records through memory that no other can open. docs/formats.md has the protocol.
#pragma once

#include "common/base/descriptor.hpp"
#include "node/records/serve/reader.hpp"

namespace depthwall::records {

class SharedRing {
 public:
  static constexpr std::size_t kSlots = 8;
  static constexpr std::size_t kSlotBytes = 2 * kBlockBytes;

  // Null unless the program's mailbox is on this host, and took the memory.
  static std::unique_ptr<SharedRing> offer(const control::RecordsRequest::Mailbox& mailbox);

  SharedRing(Descriptor socket, std::shared_ptr<u8> memory, std::string password)
      : socket_(std::move(socket)), memory_(std::move(memory)), password_(std::move(password)) {}

  bool has_room();
  void send(const Message& message);
  [[nodiscard]] bool is_open() const { return is_open_; }

 private:
  Descriptor socket_;
  std::shared_ptr<u8> memory_;
  std::string password_;  // Empty once the program has given it.
  u64 sent_ = 0;
  u64 freed_ = 0;
  bool is_open_ = true;
};

}  // namespace depthwall::records
