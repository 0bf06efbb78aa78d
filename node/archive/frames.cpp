#include "node/archive/frames.hpp"

#include <string_view>

#include "common/base/error.hpp"

namespace depthwall::archive {
namespace {

constexpr std::array<std::string_view, 2> kSignatures{"depthwall node ", "depthwall line "};  // By Author.
constexpr char kVersion = '1';

constexpr std::size_t kAddressesAt = 14 + 12;  // In a frame. The UDP header follows them.
constexpr std::size_t kChecksumAt = kUdpFrameHeaderBytes - 2;

std::string_view as_text(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

// In the frame's own byte order. It is 0xFFFF when the checksum is right.
u16 udp_sum(ByteView frame) {
  const ByteView summed = frame.subspan(kAddressesAt);
  u64 sum = __builtin_bswap16(IPPROTO_UDP) + __builtin_bswap16(static_cast<u16>(summed.size() - 8));
  std::size_t at = 0;
  for (; at + 16 <= summed.size(); at += 16) {
    const u8* words = &summed[at];
    sum += load_little<4>(words) + load_little<4>(words + 4) + load_little<4>(words + 8) + load_little<4>(words + 12);
  }
  for (; at < summed.size(); ++at) sum += u64{summed[at]} << (at % 2 * 8);
  return (sum - 1) % 0xFFFF + 1;
}

}  // namespace

void append_datagram(Bytes& records, ByteView payload, Nanos time, const Address& from, const Address& to) {
  records.resize(records.size() + kRecordHeaderBytes);
  write_record_header(&records[records.size() - kRecordHeaderBytes], payload.size(), time, from, to);
  records.insert(records.end(), payload.begin(), payload.end());
}

void append_note(Bytes& records, Author author, const Note& note, Nanos time) {
  const std::string text = std::string(kSignatures[static_cast<u8>(author)]) + kVersion + note.SerializeAsString();
  append_datagram(records, {reinterpret_cast<const u8*>(text.data()), text.size()}, time, kNotes, kNotes);
}

std::optional<Note> read_note(ByteView payload) {
  for (const std::string_view signature : kSignatures) {
    if (!as_text(payload).starts_with(signature) || payload.size() == signature.size()) continue;
    if (payload[signature.size()] != kVersion) throw Failure("the recording was made by a later version of Depthwall");
    const ByteView body = payload.subspan(signature.size() + 1);
    if (Note note; note.ParseFromArray(body.data(), static_cast<int>(body.size()))) return note;
  }
  return {};
}

// mergecap and editcap write pcapng, whose first frame comes after a description of the file.
bool is_nodes_archive(ByteView start) {
  constexpr std::size_t kFirstFrameWithin = 4096;
  const std::size_t at = as_text(start).substr(0, kFirstFrameWithin).find(kSignatures[0]);
  if (at == std::string_view::npos || at < 24 + kRecordHeaderBytes) return false;
  const bool is_pcapng = start[0] == 0x0A;
  const std::optional<UdpDatagram> datagram = udp_in_frame(start.subspan(at - kUdpFrameHeaderBytes));
  return (is_pcapng || at == 24 + kRecordHeaderBytes) && datagram && datagram->flow == flow_to(kNotes);
}

Record first_record(ByteView records) {
  Record record{16 + load_little<4>(&records[8]),
                static_cast<Nanos>(load_little<4>(records.data()) * kSecond + load_little<4>(&records[4]))};
  read_udp(records.first(record.bytes).subspan(16 + 14), record.datagram);
  return record;
}

u64 count_packets(ByteView records) {
  u64 packets = 0;
  while (!records.empty()) {
    const Record record = first_record(records);
    packets += record.datagram.flow == flow_to(kNotes) ? 0 : 1;
    records = records.subspan(record.bytes);
  }
  return packets;
}

void seal(std::span<u8> records) {
  while (!records.empty()) {
    const std::span<u8> frame = records.subspan(16, load_little<4>(&records[8]));
    const u16 sum = udp_sum(frame);
    store_little<2>(&frame[kChecksumAt], sum == 0xFFFF ? sum : ~sum);  // Zero would mean that there is none.
    records = records.subspan(16 + frame.size());
  }
}

std::optional<UdpDatagram> unseal(ByteView frame) {
  const std::optional<UdpDatagram> datagram = udp_in_frame(frame);
  const bool is_whole = datagram && frame.size() == kUdpFrameHeaderBytes + datagram->length;
  return is_whole && udp_sum(frame) == 0xFFFF ? datagram : std::nullopt;
}

}  // namespace depthwall::archive
