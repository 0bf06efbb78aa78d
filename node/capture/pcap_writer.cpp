#include "node/capture/pcap_writer.hpp"

namespace depthwall {

std::array<u8, 24> pcap_file_header(u32 frame_bytes_max) {
  std::array<u8, 24> header{};
  store_little<4>(header.data(), 0xA1B23C4D);  // Nanosecond stamps.
  store_little<2>(&header[4], 2);
  store_little<2>(&header[6], 4);
  store_little<4>(&header[16], frame_bytes_max);
  store_little<4>(&header[20], 1);  // Ethernet.
  return header;
}

void write_record_header(u8* out, u32 payload, Nanos unix_time, const Address& from, const Address& to) {
  std::memset(out, 0, kRecordHeaderBytes);
  store_little<4>(out, unix_time / kSecond);
  store_little<4>(out + 4, unix_time % kSecond);
  store_little<4>(out + 8, payload + 42);
  store_little<4>(out + 12, payload + 42);
  store_big<6>(out + 16, to.is_multicast() ? 0x01005E000000 | (to.ip & 0x7FFFFF) : 0x020000000002);
  store_big<6>(out + 22, 0x020000000001);
  store_big<2>(out + 28, 0x0800);
  u8* ip = out + 30;
  store_big<4>(ip, 0x45000000 + payload + 28);
  store_big<2>(ip + 8, 0x0111);  // One hop; UDP.
  store_big<4>(ip + 12, from.ip);
  store_big<4>(ip + 16, to.ip);
  u64 sum = 0;
  for (int at = 0; at < 20; at += 2) sum += load_big<2>(ip + at);
  store_big<2>(ip + 10, 0xFFFF - sum % 0xFFFF);
  store_big<2>(ip + 20, from.port);
  store_big<2>(ip + 22, to.port);
  store_big<2>(ip + 24, payload + 8);
}

}  // namespace depthwall
