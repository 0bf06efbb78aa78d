#include "node/capture/pcap_writer.hpp"

namespace depthwall {

std::array<u8, 24> pcap_file_header(u32 frame_bytes_max) {
  std::array<u8, 24> header{};
  store_little<4>(header.data(), 0xA1B23C4D);  // Nanosecond stamps.
  store_little<2>(&header[4], 2);
  store_little<2>(&header[6], 4);
  store_little<4>(&header[16], frame_bytes_max);
  store_little<4>(&header[20], kEthernet);
  return header;
}

void write_record_header(u8* out, u32 payload, Nanos unix_time, const Address& from, const Address& to) {
  store_little<4>(out, unix_time / kSecond);
  store_little<4>(out + 4, unix_time % kSecond);
  store_little<4>(out + 8, payload + kUdpFrameHeaderBytes);
  store_little<4>(out + 12, payload + kUdpFrameHeaderBytes);
  write_udp_frame_header(out + 16, payload, from, to);
}

}  // namespace depthwall
