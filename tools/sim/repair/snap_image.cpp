#include "tools/sim/repair/snap_image.hpp"

#include "feeds/iex/snap_messages.hpp"

namespace depthwall::sim {
namespace {

namespace snap = iex::snap;

constexpr std::size_t kTime = 2;
constexpr std::size_t kSymbol = 10;
constexpr std::size_t kLevelShares = 18;
constexpr std::size_t kLevelPrice = 22;
constexpr std::size_t kOrderId = 18;
constexpr std::size_t kOrderShares = 26;  // Its price follows.

}  // namespace

void SnapImage::apply(ByteView message) {
  const u8 type = message[0];
  const Bytes copy(message.begin(), message.end());
  if (type == 'S') {
    event_ = copy;
    return;
  }
  const std::string symbol(&message[kSymbol], &message[kSymbol] + 8);
  const auto order = [&] { return Key(symbol, 0, load_little<8>(&message[kOrderId])); };
  switch (type) {
    case 'D': directory_[symbol] = copy; break;
    case 'H':
    case 'I': statuses_[{symbol, type}] = copy; break;
    case '5':
    case '8': {
      const Key level(symbol, type, load_little<8>(&message[kLevelPrice]));
      (resting_[level] = copy)[1] = 1;  // Each ends its event.
      if (load_little<4>(&message[kLevelShares]) == 0) resting_.erase(level);
      break;
    }
    case 'a': resting_[order()] = copy; break;
    case 'R': resting_.erase(order()); break;
    case 'M': {
      Bytes& add = resting_.at(order());
      std::memcpy(&add[kOrderShares], &message[kOrderShares], 12);
      if ((message[1] & 1) == 0) std::memcpy(&add[kTime], &message[kTime], 8);  // It has lost its priority.
      if (load_little<4>(&add[kOrderShares]) == 0) resting_.erase(order());
      break;
    }
    case 'L': {
      u8* shares = &resting_.at(order())[kOrderShares];
      store_little<4>(shares, load_little<4>(shares) - load_little<4>(&message[kOrderShares]));
      if (load_little<4>(shares) == 0) resting_.erase(order());
      break;
    }
    default: break;
  }
}

void SnapImage::add(ByteView packet) {
  BlockWalk walk(Framing::kIexTp, packet.data(), packet.size());
  u32 length = 0;
  while (const u8* message = walk.next(length)) apply({message, length});
}

Bytes SnapImage::write(ByteView heartbeat, u64 sequence) const {
  Bytes out = snap::blank(snap::kStart, snap::kNumberBytes);
  const auto add_data = [&](const Bytes& message) {
    constexpr std::size_t kBlockAt = snap::kBodyAt + kIexHeaderBytes;
    Bytes data = snap::blank(snap::kData, kBlockAt + 4 + message.size());
    u8* header = &data[snap::kBodyAt];
    std::memcpy(header, heartbeat.data(), kIexHeaderBytes);
    store_little<2>(header + 12, 4 + message.size());
    store_little<2>(header + 14, 1);
    store_little<8>(header + 24, sequence);
    store_little<2>(&data[kBlockAt], 2 + message.size());
    store_little<2>(&data[kBlockAt + 2], message.size());
    std::memcpy(&data[kBlockAt + 4], message.data(), message.size());
    out.insert(out.end(), data.begin(), data.end());
  };
  for (const auto& [symbol, listing] : directory_) add_data(listing);
  if (!event_.empty()) add_data(event_);
  for (const auto& [key, status] : statuses_) add_data(status);
  for (const auto& [key, resting] : resting_) add_data(resting);
  Bytes end = snap::blank(snap::kEnd, snap::kNumberBytes);
  store_little<8>(&end[snap::kBodyAt], sequence);
  out.insert(out.end(), end.begin(), end.end());
  store_little<8>(&out[snap::kBodyAt], out.size());
  return out;
}

}  // namespace depthwall::sim
