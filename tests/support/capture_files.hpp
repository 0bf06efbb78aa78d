// Captures' containers and compression, spelled out field by field.
#pragma once

#include <isa-l/igzip_lib.h>
#include <zstd.h>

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

inline Bytes udp(const Bytes& payload, u16 port = 26477) {
  Fields ip;
  ip.big(2, 0x4500).big(2, 28 + payload.size()).big(4, 0).big(2, 0x4011).big(6, 0).big(4, 0xE9FC0001);
  return ip.big(2, 1).big(2, port).big(2, 8 + payload.size()).big(2, 0).raw(payload);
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
