#include "feeds/itch/file_framing.hpp"

#include <array>
#include <string_view>

#include "feeds/itch/decoder.hpp"
#include "feeds/itch/soup.hpp"

namespace depthwall {
namespace {

using Kind = FileBlock::Kind;

constexpr int kBlocksToTell = 16;

// Zero for an unknown type.
std::size_t known_bytes(ByteView message) { return message.size() < 2 ? 0 : itch::whole_bytes(message[0], message[1]); }

FileBlock message_after(std::size_t prefix, std::size_t length, ByteView input) {
  if (input.size() < prefix + length) return {Kind::kNeedsBytes};
  return {Kind::kMessage, prefix + length, input.subspan(prefix, length)};
}

FileBlock soup_block(ByteView input) {
  const std::optional<soup::Packet> packet = soup::first_packet(input);
  if (!packet) return {Kind::kNeedsBytes};
  if (packet->type == 0) return {Kind::kEndMarker};
  const ByteView payload = input.subspan(3, packet->payload.size());
  if (packet->type == 'S' && !payload.empty()) return {Kind::kMessage, packet->bytes, payload};
  if (packet->type == 'A' && payload.size() == soup::kSessionLetters + soup::kNumberDigits &&
      soup::read_number(packet->payload.substr(soup::kSessionLetters))) {
    return {Kind::kLogin, packet->bytes, payload};
  }
  const bool is_empty = payload.empty() && std::string_view("SHZRO").find(packet->type) != std::string_view::npos;
  const bool is_talk = std::string_view("+LJ").find(packet->type) != std::string_view::npos;
  return {is_empty || is_talk ? Kind::kFiller : Kind::kUnknownType, packet->bytes};
}

// Without lengths, any byte that is a type begins a message, so its stamp must be a time of day too.
bool is_plausible(FileFraming framing, ByteView message) {
  constexpr std::size_t kExtensionMax = 64;
  const std::size_t expected = known_bytes(message);
  if (expected == 0 || message.size() < expected || message.size() > expected + kExtensionMax) return false;
  return framing != FileFraming::kNoLengths ||
         itch::stamp_of(message.data(), static_cast<u32>(message.size())) < 2 * kDay;
}

bool starts_with(FileFraming framing, ByteView start) {
  int known = 0;
  int others = 0;
  while (known + others < kBlocksToTell) {
    const FileBlock block = first_block(framing, start, true);
    if (block.kind == Kind::kLogin) return true;
    if (block.kind == Kind::kUnknownType) return known >= 3;
    if (block.bytes == 0) break;
    if (block.kind == Kind::kMessage) ++(is_plausible(framing, block.body) ? known : others);
    start = start.subspan(block.bytes);
  }
  return known > 0 && (framing == FileFraming::kNoLengths ? others == 0 : 2 * known >= others);
}

}  // namespace

FileBlock first_block(FileFraming framing, ByteView input, bool is_last) {
  if (input.size() < 2) return {Kind::kNeedsBytes};
  if (framing == FileFraming::kSoupBinTcp) return soup_block(input);
  const std::size_t prefix = load_big<2>(input.data());
  if (framing == FileFraming::kNoLengths) {
    if (known_bytes(input) != 0) return message_after(0, known_bytes(input), input);
    return {prefix == 0 ? Kind::kEndMarker : Kind::kUnknownType};
  }
  if (prefix != 0) return message_after(2, prefix, input);
  if (framing == FileFraming::kLengths) return {Kind::kEndMarker};
  if (input.size() < 4) return {is_last && input.back() == 0 ? Kind::kEndMarker : Kind::kNeedsBytes};
  const std::size_t length = known_bytes(input.subspan(2));
  return length == 0 ? FileBlock{Kind::kEndMarker} : message_after(2, length, input);
}

std::optional<FileFraming> framing_of(ByteView start) {
  // SoupBinTCP's packets would also pass for a BinaryFILE's system events.
  for (const FileFraming framing :
       {FileFraming::kSoupBinTcp, FileFraming::kLengths, FileFraming::kZeroLengths, FileFraming::kNoLengths}) {
    if (starts_with(framing, start)) return framing;
  }
  return {};
}

bool is_itch_4(ByteView message) {
  constexpr std::string_view kTypes = "TSRHYLAFECXDUPQBIN";
  constexpr std::array<u8, kTypes.size()> kLengths{5,  6,  20, 19, 14, 20, 30, 34, 25,
                                                   30, 17, 13, 29, 38, 34, 13, 44, 14};
  const std::size_t type = message.empty() ? std::string_view::npos : kTypes.find(static_cast<char>(message[0]));
  return type != std::string_view::npos && message.size() == kLengths[type];
}

bool is_itch_4_file(ByteView start) {
  for (const FileFraming framing : {FileFraming::kLengths, FileFraming::kSoupBinTcp}) {
    ByteView rest = start;
    FileBlock block = first_block(framing, rest, true);
    for (; block.kind == Kind::kLogin || block.kind == Kind::kFiller; block = first_block(framing, rest, true))
      rest = rest.subspan(block.bytes);
    if (is_itch_4(block.body)) return true;
  }
  return false;
}

}  // namespace depthwall
