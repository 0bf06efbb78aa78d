#include "node/capture/pcap_reader.hpp"

#include <fmt/core.h>

#include "node/receive/packet_source.hpp"

namespace depthwall {
namespace {

constexpr u32 kMicrosecondMagic = 0xA1B2C3D4;
constexpr u32 kNanosecondMagic = 0xA1B23C4D;
constexpr u32 kSectionBlock = 0x0A0D0D0A;
constexpr u32 kByteOrderMagic = 0x1A2B3C4D;
constexpr u32 kInterfaceBlock = 1;
constexpr u32 kSimplePacketBlock = 3;
constexpr u32 kEnhancedPacketBlock = 6;
constexpr std::size_t kInterfacesMax = 65536;

bool is_pcap_magic(u64 magic) { return magic == kMicrosecondMagic || magic == kNanosecondMagic; }

// As where a recording's parts were joined with cat. The magic and version 2.4 are no time that a record would have.
bool begins_file(const u8* record) {
  return (is_pcap_magic(load_little<4>(record)) && load_big<4>(record + 4) == 0x02000400) ||
         (is_pcap_magic(load_big<4>(record)) && load_big<4>(record + 4) == 0x00020004);
}

}  // namespace

bool is_packet_capture(ByteView start) {
  if (start.size() < 4) return false;
  const u64 magic = load_little<4>(start.data());
  return magic == kSectionBlock || is_pcap_magic(magic) || is_pcap_magic(load_big<4>(start.data()));
}

u32 PcapReader::half(const u8* at) const {
  return static_cast<u32>(big_endian_ ? load_big<2>(at) : load_little<2>(at));
}
u32 PcapReader::word(const u8* at) const {
  return static_cast<u32>(big_endian_ ? load_big<4>(at) : load_little<4>(at));
}

void PcapReader::finish(const std::string& damage) {
  if (damage_.empty() && !stream_.damage().empty())
    damage_ = fmt::format("{}; read up to {}", stream_.damage(), stream_.where());
  if (damage_.empty() && !damage.empty()) damage_ = fmt::format("{} at {}", damage, stream_.where());
  finished_ = true;
}

void PcapReader::skip_part() {
  if (!stream_.next_part()) return;
  finished_ = false;
  format_ = Format::kUnread;
  front_bytes_ = filler_bytes_ = 0;
}

u64 PcapReader::layout() const {
  u64 digest = static_cast<u64>(format_) * 2 + (big_endian_ ? 1 : 0);
  for (const Interface& one : interfaces_)
    digest = scramble(scramble(scramble(digest + one.link_type) + one.ticks_per_second) + one.offset_seconds);
  return digest;
}

std::optional<SourcePlace> PcapReader::place(bool is_after_front) const {
  if (finished_ || format_ == Format::kUnread) return {};
  return SourcePlace{stream_.part(), stream_.offset() + (is_after_front ? front_bytes_ : 0), 0, layout()};
}

// A part's first frame comes after what says how to read the rest. What has been read ahead may be past the place.
bool PcapReader::resume_at(const SourcePlace& place) {
  if (stream_.is_shared() || stream_.part() > place.part) return false;
  while (stream_.part() < place.part && stream_.has_next_part()) skip_part();
  while (!finished_ && !front()) stream_.peek_waiting(stream_.peek(0).size() + 1);
  if (stream_.part() != place.part || finished_ || stream_.offset() > place.offset || layout() != place.layout)
    return false;
  front_bytes_ = 0;
  stream_.skip_to(place.offset);
  return true;
}

const u8* PcapReader::need(std::size_t bytes) {
  if (bytes > InputStream::kPeekMax) {
    finish("the capture is damaged: a record has an impossible length");
    return nullptr;
  }
  const ByteView input = stream_.peek(bytes);
  if (input.size() >= bytes) return input.data();
  if (stream_.ended()) finish(input.empty() && !stream_.overran() ? "" : "the capture is cut short in the record");
  return nullptr;
}

// Other cores wrote these bytes, and each record's place waits for the length of the one before. So as many as are
// passed are fetched, some records ahead. Of packets that will not be copied only the headers are needed, and among
// full ones their place can be guessed.
void PcapReader::fetch_ahead() {
  constexpr std::size_t kAheadBytes = 4096;
  constexpr std::size_t kFullBytes = 1024;
  constexpr std::size_t kHeadersBytes = 128;  // With the first message.
  constexpr std::size_t kSlackBytes = 64;
  const std::size_t before = std::exchange(last_bytes_, front_bytes_);
  const bool guesses = stream_.is_shared() && std::min(before, front_bytes_) >= kFullBytes;
  const std::size_t begin = guesses ? 2 * (before + front_bytes_) - kSlackBytes : kAheadBytes;
  const ByteView unread = stream_.peek(0);
  const std::size_t end = std::min(unread.size(), begin + (guesses ? kHeadersBytes + 3 * kSlackBytes : front_bytes_));
  for (std::size_t at = begin; at < end; at += 64) __builtin_prefetch(unread.data() + at);
}

void PcapReader::pop() {
  if (front_bytes_ == 0) return;
  fetch_ahead();
  filler_bytes_ = 0;
  stream_.consume(std::exchange(front_bytes_, 0));
}

bool PcapReader::skip(std::size_t bytes) {
  constexpr u64 kBytesInATurn = 1 << 20;
  stream_.consume(bytes);
  const u64 before = std::exchange(filler_bytes_, filler_bytes_ + bytes);
  if (stream_.seems_endless(filler_bytes_)) {
    finish(
        fmt::format("over {} MiB of the capture hold no packet; reading stopped", InputStream::kFillerBytesMax >> 20));
  }
  return !finished_ && before / kBytesInATurn == filler_bytes_ / kBytesInATurn;
}

bool PcapReader::read_file_header() {
  const u8* header = need(24);
  if (header == nullptr) return false;
  if (!is_packet_capture({header, 24})) {
    finish("a part of the recording is not a capture");
    return false;
  }
  if (load_little<4>(header) == kSectionBlock) {
    format_ = Format::kPcapng;
    return true;
  }
  format_ = Format::kPcap;
  big_endian_ = is_pcap_magic(load_big<4>(header));
  interfaces_ = {{word(header + 20) & 0xFFFF, word(header) == kNanosecondMagic ? 1'000'000'000U : 1'000'000U}};
  return skip(24);
}

std::optional<CapturedFrame> PcapReader::front() {
  if (finished_) skip_part();
  if (finished_ || (format_ == Format::kUnread && !read_file_header())) return {};
  return format_ == Format::kPcap ? next_record() : next_block();
}

std::optional<CapturedFrame> PcapReader::next_record() {
  const u8* record = need(16);
  while (record != nullptr && (begins_file(record) || word(record + 8) == 0)) {
    const bool goes_on = begins_file(record) ? read_file_header() : skip(16);
    record = goes_on ? need(16) : nullptr;
  }
  const std::size_t length = record == nullptr ? 0 : word(record + 8);
  if (record != nullptr) record = need(16 + length);
  if (record == nullptr) return {};
  front_bytes_ = 16 + length;
  const Interface& interface = interfaces_.front();
  const Nanos tick = kSecond / static_cast<Nanos>(interface.ticks_per_second);
  return CapturedFrame{interface.link_type,
                       word(record) * kSecond + word(record + 4) * tick,
                       {record + 16, length},
                       word(record + 12) > length};
}

void PcapReader::add_interface(ByteView block) {
  constexpr u32 kResolutionOption = 9;
  constexpr u32 kOffsetOption = 14;
  if (interfaces_.size() == kInterfacesMax) {
    finish(fmt::format("the capture has more than {} interfaces", kInterfacesMax));
    return;
  }
  Interface interface{half(block.data() + 8), 1'000'000};
  for (std::size_t at = 16; at + 8 <= block.size(); at += 4 + (half(block.data() + at + 2) + 3) / 4 * 4) {
    if (half(block.data() + at) == kOffsetOption && at + 12 <= block.size())
      interface.offset_seconds = big_endian_ ? load_big<8>(&block[at + 4]) : load_little<8>(&block[at + 4]);
    if (half(block.data() + at) != kResolutionOption) continue;
    const u8 resolution = block[at + 4];
    interface.ticks_per_second = 1;
    for (int i = 0; i < (resolution & 0x7F) && interface.ticks_per_second < u64{1} << 60; ++i) {
      interface.ticks_per_second *= resolution >= 0x80 ? 2 : 10;
    }
  }
  interfaces_.push_back(interface);
}

std::optional<CapturedFrame> PcapReader::packet_in(u32 type, ByteView block) {
  const u8* bytes = block.data();
  if (type == kSimplePacketBlock && block.size() >= 16 && !interfaces_.empty()) {
    const ByteView frame = block.subspan(12, block.size() - 16);
    return CapturedFrame{interfaces_[0].link_type, last_time_, frame, word(bytes + 8) > frame.size()};
  }
  if (type == kSimplePacketBlock || block.size() < 32 || word(bytes + 8) >= interfaces_.size() ||
      word(bytes + 20) > block.size() - 32) {
    finish("the capture is damaged: a packet block is malformed");
    return {};
  }
  const Interface& interface = interfaces_[word(bytes + 8)];
  const u64 ticks = u64{word(bytes + 12)} << 32 | word(bytes + 16);
  const auto time = static_cast<u64>(static_cast<__uint128_t>(ticks) * kSecond / interface.ticks_per_second);
  last_time_ = static_cast<Nanos>((time + interface.offset_seconds * kSecond) % (u64{1} << 62));
  return CapturedFrame{interface.link_type, last_time_, block.subspan(28, word(bytes + 20)),
                       word(bytes + 24) > word(bytes + 20)};
}

std::optional<CapturedFrame> PcapReader::next_block() {
  while (const u8* block = need(12)) {
    const u32 type = word(block);
    if (type == kSectionBlock) {
      big_endian_ = load_big<4>(block + 8) == kByteOrderMagic;
      interfaces_.clear();
    }
    const std::size_t length = word(block + 4);
    if (length < (type == kInterfaceBlock ? 20 : 12) || length % 4 != 0) {
      finish("the capture is damaged: a block has an impossible length");
      break;
    }
    const bool is_packet = type == kEnhancedPacketBlock || type == kSimplePacketBlock;
    if (is_packet || type == kInterfaceBlock) block = need(length);
    if (block == nullptr) break;
    if (type == kInterfaceBlock) add_interface({block, length});
    const std::optional<CapturedFrame> frame = is_packet ? packet_in(type, {block, length}) : std::nullopt;
    if (frame && !frame->bytes.empty()) {
      front_bytes_ = length;
      return frame;
    }
    if (finished_ || !skip(length)) break;
  }
  return {};
}

}  // namespace depthwall
