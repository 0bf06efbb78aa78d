#include "tools/sim/output.hpp"

#include <sys/socket.h>

#include <cstdio>

#include "common/core/descriptor.hpp"
#include "common/core/error.hpp"
#include "common/service/run_loop.hpp"

namespace depthwall::sim {
namespace {

constexpr u32 kRecordHeaderBytes = 16 + 14 + 20 + 8;  // pcap, Ethernet, IPv4, UDP.

std::array<u8, 24> pcap_file_header() {
  std::array<u8, 24> header{};
  store_little<4>(header.data(), 0xA1B23C4D);  // Nanosecond stamps.
  store_little<2>(&header[4], 2);
  store_little<2>(&header[6], 4);
  store_little<4>(&header[16], 65535);
  store_little<4>(&header[20], 1);  // Ethernet.
  return header;
}

// From 192.0.2.1 to the group 233.252.0.1, both of which are set aside for documentation.
void write_record_header(u8* out, u32 payload, Nanos unix_time) {
  std::memset(out, 0, kRecordHeaderBytes);
  store_little<4>(out, unix_time / kSecond);
  store_little<4>(out + 4, unix_time % kSecond);
  store_little<4>(out + 8, payload + 42);
  store_little<4>(out + 12, payload + 42);
  store_big<6>(out + 16, 0x01005E7C0001);
  store_big<6>(out + 22, 0x020000000001);
  store_big<2>(out + 28, 0x0800);
  u8* ip = out + 30;
  store_big<4>(ip, 0x45000000 + payload + 28);
  store_big<2>(ip + 8, 0x0111);  // One hop; UDP.
  store_big<8>(ip + 12, 0xC0000201'E9FC0001);
  u64 sum = 0;
  for (int at = 0; at < 20; at += 2) sum += load_big<2>(ip + at);
  store_big<2>(ip + 10, 0xFFFF - sum % 0xFFFF);
  store_big<4>(ip + 20, 26477 << 16 | 26477);
  store_big<2>(ip + 24, payload + 8);
}

class SimSource final : public PacketSource {
 public:
  SimSource(SimFeed feed, const MarketClock& clock) : feed_(std::move(feed)), clock_(clock) {}

  int step(Sequencer& sequencer, Nanos now) override {
    const Nanos until = clock_.time + (clock_.started_at ? now - *clock_.started_at : 0);
    int packets = 0;
    for (; packets < 256 && !feed_.finished() && feed_.next_time() <= until && sequencer.room() > 0; ++packets) {
      u8* room = sequencer.reserve(SimFeed::kPacketBytesMax);
      if (room == nullptr) break;
      const Packet packet = feed_.write_packet(network_framing(feed_.feed()), room, {.until = until});
      sequencer.keep(packet.bytes);
      sequencer.offer(kLineA, {room, packet.bytes}, unix_now());
    }
    return packets;
  }

  [[nodiscard]] Feed feed() const override { return feed_.feed(); }
  [[nodiscard]] Origin origin() const override { return Origin::kSimulated; }
  [[nodiscard]] bool finished() const override { return feed_.finished(); }

 private:
  SimFeed feed_;
  const MarketClock& clock_;
};

}  // namespace

void write_file(SimFeed& feed, const std::string& path) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(
      path == "-" ? fdopen(dup(STDOUT_FILENO), "wb") : std::fopen(path.c_str(), "wb"), close);
  const auto require = [&](bool succeeded) {
    if (!succeeded) throw Failure("cannot write {}: {}", path, errno_text());
  };
  require(file != nullptr);
  const auto write = [&](const u8* bytes, std::size_t count) {
    require(std::fwrite(bytes, 1, count, file.get()) == count);
  };

  const bool as_pcap = feed.feed() != Feed::kItch || path.ends_with(".pcap");
  if (as_pcap) write(pcap_file_header().data(), pcap_file_header().size());
  const u32 lead = as_pcap ? kRecordHeaderBytes : 0;
  std::array<u8, kRecordHeaderBytes + SimFeed::kPacketBytesMax> record{};
  while (!feed.finished()) {
    const Nanos time = feed.next_time();
    const Packet packet = feed.write_packet(as_pcap ? network_framing(feed.feed()) : Framing::kBare, &record[lead]);
    if (as_pcap) write_record_header(record.data(), packet.bytes, kMidnightUnix + time);
    write(record.data(), lead + packet.bytes);
  }
  require(std::fflush(file.get()) == 0);
}

void send_packets(SimFeed& feed, const std::vector<Address>& lines, const Address& interface) {
  const Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const in_addr via = interface.socket_address().sin_addr;
  if (socket.get() < 0 || setsockopt(socket.get(), IPPROTO_IP, IP_MULTICAST_IF, &via, sizeof via) < 0) {
    throw Failure("cannot send from --interface {}: {}", interface.host(), errno_text());
  }
  std::array<u8, SimFeed::kPacketBytesMax> bytes{};
  const auto send = [&](const PacketLimits& limits) {
    const Packet packet = feed.write_packet(network_framing(feed.feed()), bytes.data(), limits);
    for (const Address& line : lines) {
      const sockaddr_in to = line.socket_address();
      while (sendto(socket.get(), bytes.data(), packet.bytes, 0, reinterpret_cast<const sockaddr*>(&to), sizeof to) <
             0) {
        if (errno != EINTR) throw Failure("cannot send to {}: {}", line.text(), errno_text());
      }
    }
  };

  const Nanos first = feed.next_time();
  const Nanos offset = first - steady_now();
  Nanos heartbeat_at = 0;
  while (!feed.finished() && !stop_requested()) {
    const Nanos time = steady_now() + offset;
    if (feed.next_time() <= time || time >= heartbeat_at) {
      send({.until = time});
      heartbeat_at = time + kSecond;
    } else {
      std::this_thread::sleep_for(std::chrono::nanoseconds(std::min(feed.next_time() - time, 10 * kMillisecond)));
    }
  }
  // Repeated, so that a receiver that lost the last packets still learns where the session ended.
  for (int repeat = 0; repeat < 3; ++repeat) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    send({.messages = 0});
  }
}

std::unique_ptr<PacketSource> open_source(SimFeed feed, const MarketClock& clock) {
  return std::make_unique<SimSource>(std::move(feed), clock);
}

}  // namespace depthwall::sim
