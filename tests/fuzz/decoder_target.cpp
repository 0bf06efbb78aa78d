// Every feed's headers and decoder alone. With no engine around them, they take thousands of times as many inputs.
#include "feeds/decode.hpp"
#include "feeds/packet_header.hpp"
#include "node/capture/udp_frame.hpp"
#include "tests/fuzz/line_script.hpp"

namespace depthwall::test {
namespace {

void decode_everything(ByteView input) {
  for (const Feed feed : kFeeds) {
    std::ignore = decode(feed, input.data(), input.size());
    const std::optional<PacketHeader> header = read_header(feed, input);
    if (!header) continue;
    std::ignore = is_well_formed(feed, input, *header);
    std::ignore = foreign_product_in(feed, input);
    BlockWalk walk(network_framing(feed), input.data(), input.size());
    u32 length = 0;
    while (const u8* message = walk.next(length)) {
      const Bytes alone(message, message + length);  // So that a read into the next message is seen.
      if (length != 0) std::ignore = decode(feed, alone.data(), length);
    }
  }
  const std::optional<UdpDatagram> datagram = udp_in_frame(input);
  require(!datagram || datagram->payload.size() <= input.size(), "a payload lies within its frame");
}

std::vector<Bytes> decoder_seeds() {
  std::vector<Bytes> seeds;
  for (const ScriptedFeed& scripted : scripted_feeds()) {
    if (scripted.has_repairs) continue;
    const std::vector<Bytes> scripts = line_seeds(scripted);
    for (const Bytes& script : {scripts.front(), scripts.back()}) {
      for (FuzzRecord& record : split_records(script)) seeds.push_back(std::move(record.bytes));
    }
  }
  return seeds;
}

}  // namespace

FuzzTarget decoder_target() { return {"decoders", decode_everything, decoder_seeds}; }

}  // namespace depthwall::test
