// SoupBinTCP 3.0's packets: a big-endian length, a type and a payload.
#pragma once

#include <fmt/core.h>

#include <charconv>
#include <optional>
#include <string_view>

#include "common/base/bytes.hpp"
#include "feeds/repair/credentials.hpp"

namespace depthwall::soup {

inline constexpr std::size_t kSessionLetters = 10;
inline constexpr std::size_t kNumberDigits = 20;

struct Packet {
  char type;  // Zero when the length leaves no room for one.
  std::string_view payload;
  std::size_t bytes;
};

// Empty until the whole packet is there.
inline std::optional<Packet> first_packet(ByteView stream) {
  if (stream.size() < 2 || stream.size() < 2 + load_big<2>(stream.data())) return {};
  const std::string_view body(reinterpret_cast<const char*>(stream.data()) + 2, load_big<2>(stream.data()));
  if (body.empty()) return Packet{0, {}, 2};
  return Packet{body[0], body.substr(1), 2 + body.size()};
}

inline Bytes packet(char type, std::string_view payload = {}) {
  Bytes bytes(3 + payload.size());
  store_big<2>(bytes.data(), 1 + payload.size());
  bytes[2] = type;
  payload.copy(reinterpret_cast<char*>(bytes.data()) + 3, payload.size());
  return bytes;
}

inline std::string padded(const Credentials& credentials) {
  return fmt::format("{:<{}}{:<{}}", credentials.user, Credentials::kUserLetters, credentials.password,
                     Credentials::kPasswordLetters);
}

inline std::string number_field(u64 number) { return fmt::format("{:>{}}", number, kNumberDigits); }

// Servers differ in which side they pad.
inline std::optional<u64> read_number(std::string_view field) {
  const std::size_t first = field.find_first_not_of(' ');
  if (field.size() < kNumberDigits || first >= kNumberDigits) return {};
  field = field.substr(first, field.find_last_not_of(' ', kNumberDigits - 1) + 1 - first);
  u64 number = 0;
  const auto [stop, error] = std::from_chars(field.begin(), field.end(), number);
  return error == std::errc{} && stop == field.end() ? std::optional(number) : std::nullopt;
}

}  // namespace depthwall::soup
