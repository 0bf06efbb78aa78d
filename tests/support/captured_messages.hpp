// The messages of a BinaryFILE, or of a packet capture with one line.
#pragma once

#include "feeds/framing.hpp"
#include "node/capture/frames/datagram_reader.hpp"
#include "tests/support/messages.hpp"

namespace depthwall::test {

inline Bytes unpacked_file(const std::string& path) {
  Bytes file;
  for (InputStream stream(path); !stream.ended();) {
    const ByteView part = stream.peek_waiting(1);
    file.insert(file.end(), part.begin(), part.end());
    stream.consume(part.size());
  }
  return file;
}

inline Messages messages_in(const std::string& path, Framing framing) {
  Messages messages;
  const auto take = [&](ByteView packet) {
    BlockWalk walk(framing, packet.data(), static_cast<u32>(packet.size()));
    u32 length = 0;
    while (const u8* message = walk.next(length)) messages.emplace_back(message, message + length);
  };
  if (framing == Framing::kBare) {
    take(unpacked_file(path));
    return messages;
  }
  InputStream stream(path);
  CapturedDatagram datagram;
  for (DatagramReader reader(stream); !reader.finished();) {
    if (reader.next(datagram) == DatagramReader::Result::kDatagram) take(datagram.payload);
  }
  return messages;
}

}  // namespace depthwall::test
