// Captures' containers and compression, spelled out field by field.
#pragma once

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "common/base/clock.hpp"
#include "tests/support/messages.hpp"

namespace depthwall::test {

inline Bytes gzip(Bytes plain) {
  Bytes packed(2 * plain.size() + 1024);
  isal_zstream stream{};
  isal_deflate_stateless_init(&stream);
  stream.gzip_flag = IGZIP_GZIP;
  stream.next_in = plain.data();
  stream.avail_in = static_cast<u32>(plain.size());
  stream.next_out = packed.data();
  stream.avail_out = static_cast<u32>(packed.size());
  isal_deflate_stateless(&stream);
  packed.resize(stream.total_out);
  return packed;
}

inline Bytes zstd(const Bytes& plain) {
  Bytes packed(ZSTD_compressBound(plain.size()));
  packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
  return packed;
}

inline constexpr u32 kGroup = 0xE9FC0001;  // 233.252.0.1

// `place` is the word of flags and offset.
inline Bytes ipv4(u8 protocol, const Bytes& payload, u32 to = kGroup, u16 id = 0, u16 place = 0) {
  Fields ip;
  ip.big(2, 0x4500).big(2, 20 + payload.size()).big(2, id).big(2, place).big(1, 64).big(1, protocol);
  return ip.big(6, 0).big(4, to).raw(payload);
}

inline Bytes udp_header_and(const Bytes& payload, u16 port) {
  return Fields().big(2, 1).big(2, port).big(2, 8 + payload.size()).big(2, 0).raw(payload);
}

inline Bytes udp(const Bytes& payload, u16 port = 26477, u32 to = kGroup) {
  return ipv4(17, udp_header_and(payload, port), to);
}

// Of an IPv4 packet without options. `bytes` is a multiple of 8.
inline Messages fragments(const Bytes& ip, std::size_t bytes, u16 id) {
  Messages parts;
  for (std::size_t at = 20; at < ip.size(); at += bytes) {
    const std::size_t end = std::min(at + bytes, ip.size());
    parts.push_back(ipv4(ip[9], {ip.data() + at, ip.data() + end}, load_big<4>(&ip[16]), id,
                         (end < ip.size() ? 0x2000 : 0) | (at - 20) / 8));
  }
  return parts;
}

inline Bytes ethernet(const Bytes& ip, int vlan_tags = 0) {
  Fields frame;
  frame.big(12, 0);
  for (int tag = vlan_tags; tag > 0; --tag) frame.big(2, tag == 2 ? 0x88A8 : 0x8100).big(2, 5);
  return frame.big(2, 0x0800).raw(ip).big(10, 0xFF);
}

inline Bytes cooked(const Bytes& ip) { return Fields().big(14, 0).big(2, 0x0800).raw(ip); }

inline Bytes pcap(const Messages& frames, u32 link_type = 1, bool big_endian = false, u32 magic = 0xA1B2C3D4) {
  Fields file;
  const auto put = [&](int width, u64 value) { big_endian ? file.big(width, value) : file.little(width, value); };
  put(4, magic);
  put(2, 2);
  put(2, 4);
  for (const u32 word : {0U, 0U, 65535U, link_type}) put(4, word);
  for (const Bytes& frame : frames) {
    for (const u64 word : {u64{1}, u64{0}, frame.size(), frame.size()}) put(4, word);
    file.raw(frame);
  }
  return file;
}

// What a SoupBinTCP server sends after a login, with heartbeats and a debug packet among the messages.
inline Bytes soup_file(std::span<const Bytes> messages, u64 sequence = 1, const std::string& session = "DAY1") {
  Fields file;
  file.big(2, 3).text("+hi").big(2, 31).letter('A').text(session, 10).text(std::to_string(sequence), 20);
  for (const Bytes& message : messages) file.big(2, 1 + message.size()).letter('S').raw(message).big(2, 1).letter('H');
  return file;
}

// A nanosecond pcap of Ethernet frames, a microsecond apart unless `time` is moved.
struct TimedPcap {
  Nanos time = 1'783'951'200 * kSecond;  // 10:00 in New York on 13 July 2026.
  std::size_t snapshot_length = 65535;
  Fields file = Fields().raw(pcap({}, 1, false, 0xA1B23C4D));

  void add_ip(const Bytes& ip) {
    Bytes frame = ethernet(ip);
    const std::size_t whole = frame.size();
    frame.resize(std::min(whole, snapshot_length));
    file.little(4, time / kSecond).little(4, time % kSecond).little(4, frame.size()).little(4, whole).raw(frame);
    time += kMicrosecond;
  }
  void add(const Bytes& packet, u16 port = 26477, u32 to = kGroup) { add_ip(udp(packet, port, to)); }
  operator Bytes() const { return file; }
};

inline Bytes pcapng_block(u32 type, Bytes body) {
  body.resize((body.size() + 3) / 4 * 4);
  return Fields().little(4, type).little(4, body.size() + 12).raw(body).little(4, body.size() + 12);
}

inline Bytes pcapng_start() {
  return Fields()
      .raw(pcapng_block(0x0A0D0D0A, Fields().little(4, 0x1A2B3C4D).little(4, 1).little(8, UINT64_MAX)))
      .raw(pcapng_block(1, Fields().little(4, 1).little(4, 0)));
}

inline Bytes pcapng_packet(const Bytes& frame, u32 interface = 0) {
  return pcapng_block(
      6, Fields().little(4, interface).little(8, 0).little(4, frame.size()).little(4, frame.size()).raw(frame));
}

}  // namespace depthwall::test
