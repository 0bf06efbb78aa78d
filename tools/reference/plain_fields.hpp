// The reference's own reading of a message's fields.
#pragma once

#include "tools/reference/reference_book.hpp"

namespace depthwall::reference {

inline u64 big(ByteView message, std::size_t at, std::size_t bytes) {
  u64 value = 0;
  for (const u8 byte : message.subspan(at, bytes)) value = value * 256 + byte;
  return value;
}

inline u64 little(ByteView message, std::size_t at, std::size_t bytes) {
  u64 value = 0;
  for (std::size_t i = bytes; i-- > 0;) value = value * 256 + message[at + i];
  return value;
}

inline bool is_among(u8 type, std::string_view types) {
  return types.find(static_cast<char>(type)) != std::string_view::npos;
}

inline Price dollars_e4(u64 value) { return static_cast<Price>(value) * 100'000; }

inline void name_book(ReferenceBook::Book& book, ByteView message, std::size_t at, std::size_t letters = 8) {
  std::string name(reinterpret_cast<const char*>(&message[at]), letters);
  name.erase(name.find_last_not_of(std::string_view(" \0", 2)) + 1);
  if (book.name.empty()) book.name = name;
  if (!name.empty() && name != book.name) book.incomplete = true;
}

}  // namespace depthwall::reference
