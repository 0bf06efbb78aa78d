#include "tools/sim/repair/glimpse_image.hpp"

#include "feeds/framing.hpp"
#include "feeds/itch/soup.hpp"

namespace depthwall::sim {
namespace {

// Of an add, within its SoupBinTCP packet.
constexpr std::size_t kMessage = 3;
constexpr std::size_t kId = kMessage + 11;
constexpr std::size_t kShares = kMessage + 20;
constexpr std::size_t kPrice = kMessage + 32;

Bytes sequenced(ByteView message) {
  return soup::packet('S', {reinterpret_cast<const char*>(message.data()), message.size()});
}

void append(Bytes& to, ByteView more) { to.insert(to.end(), more.begin(), more.end()); }

}  // namespace

void GlimpseImage::rest(const Order& order) {
  places_[load_big<8>(&order[kId])] = orders_.size();
  orders_.push_back(order);
}

GlimpseImage::Order GlimpseImage::remove(u64 id) {
  const u32 place = places_.at(id);
  const Order order = orders_[place];
  orders_[place] = orders_.back();
  places_[load_big<8>(&orders_[place][kId])] = place;
  places_.erase(id);
  orders_.pop_back();
  return order;
}

void GlimpseImage::apply(ByteView message) {
  if (message[0] == 1 || message[0] == 2) message = message.subspan(1);  // Version 5.2's session byte.
  if (message[0] == 'R') message = message.first(39);
  const auto id = [&] { return load_big<8>(&message[11]); };
  switch (message[0]) {
    case 'S': append(events_, sequenced(message)); break;
    case 'R': append(directory_, sequenced(message)); break;
    case 'H': trading_states_[load_big<2>(&message[1])] = sequenced(message); break;
    case 'D': remove(id()); break;
    case 'A': {
      Order order{0, sizeof(Order) - 2, 'S'};
      std::memcpy(&order[kMessage], message.data(), sizeof(Order) - kMessage);
      rest(order);
      break;
    }
    case 'U': {
      Order order = remove(id());
      std::memcpy(&order[kMessage + 5], &message[5], 6);
      std::memcpy(&order[kId], &message[19], 8);
      std::memcpy(&order[kShares], &message[27], 4);
      std::memcpy(&order[kPrice], &message[31], 4);
      rest(order);
      break;
    }
    case 'E':
    case 'X': {
      u8* shares = &orders_[places_.at(id())][kShares];
      store_big<4>(shares, load_big<4>(shares) - load_big<4>(&message[19]));
      if (load_big<4>(shares) == 0) remove(id());
      break;
    }
    default: break;
  }
}

void GlimpseImage::add(ByteView packet) {
  BlockWalk walk(Framing::kMoldUdp64, packet.data(), packet.size());
  u32 length = 0;
  while (const u8* message = walk.next(length)) apply({message, length});
}

void GlimpseImage::write(u64 next_sequence, Bytes& out) const {
  append(out, events_);
  append(out, directory_);
  for (const auto& [locate, state] : trading_states_) append(out, state);
  const Bytes last = soup::packet('S', "G" + soup::number_field(next_sequence));
  out.reserve(out.size() + orders_.size() * sizeof(Order) + last.size());
  append(out, {reinterpret_cast<const u8*>(orders_.data()), orders_.size() * sizeof(Order)});
  append(out, last);
}

}  // namespace depthwall::sim
