// The reference book's reading of the feeds that modify orders and clear books: DEEP+, PITCH and Pillar. Every id must
// be that of a resting order, and no two symbols may share one.
#include "tools/reference/plain_fields.hpp"

namespace depthwall {

using namespace reference;

// With no price, the order keeps its own.
const ReferenceBook::Book* ReferenceBook::change(u64 id, u64 new_id, u64 shares, std::optional<Price> price) {
  const Order order = orders_.at(id);
  reduce(id, order.shares);
  add(new_id, {order.book, order.side, price.value_or(order.price), shares});
  return order.book;
}

const ReferenceBook::Book* ReferenceBook::execute(u64 id, u64 shares, std::optional<Price> price) {
  const Order order = orders_.at(id);
  tape.push_back({order.book->name, price.value_or(order.price), shares});
  reduce(id, shares);
  return order.book;
}

void ReferenceBook::clear(const Book* only) {
  std::erase_if(orders_, [&](const auto& order) { return only == nullptr || order.second.book == only; });
  for (auto& [key, book] : books_) {
    if (only == nullptr || &book == only) book.sides = {};
  }
}

const ReferenceBook::Book* ReferenceBook::apply_deep_plus(ByteView message) {
  if (!is_among(message[0], "aMRLC")) return apply_deep(message);
  Book& book = books_[big(message, 10, 8)];
  name_book(book, message, 10);
  if (message[0] == 'C') {
    clear(&book);
    return &book;
  }
  const u64 id = little(message, 18, 8);
  if (message[0] == 'R') return change(id, id, 0, {});
  const u64 shares = little(message, 26, 4);
  const Price price = dollars_e4(little(message, 30, 8));
  if (message[0] == 'M') return change(id, id, shares, price);
  if (message[0] == 'L') return execute(id, shares, price);
  add(id, {&book, message[1] == '8' ? kBid : kAsk, price, shares});
  return &book;
}

const ReferenceBook::Book* ReferenceBook::apply_pitch_to_order(ByteView message) {
  const u64 id = little(message, 6, 8);
  const Order order = orders_.at(id);
  switch (message[1]) {
    case 0x23: return execute(id, little(message, 14, 4), {});
    case 0x24:
      tape.push_back({order.book->name, dollars_e4(little(message, 30, 8)), little(message, 14, 4)});
      return change(id, id, little(message, 18, 4), {});
    case 0x25: return change(id, id, order.shares - little(message, 14, 4), {});
    case 0x26: return change(id, id, order.shares - little(message, 14, 2), {});
    case 0x27: return change(id, id, little(message, 14, 4), dollars_e4(little(message, 18, 8)));
    case 0x28: return change(id, id, little(message, 14, 2), dollars_e4(100 * little(message, 16, 2)));
    default: return change(id, id, 0, {});
  }
}

const ReferenceBook::Book* ReferenceBook::apply_pitch(ByteView message) {
  const u8 type = message[1];
  if (type >= 0x23 && type <= 0x29) return apply_pitch_to_order(message);
  if (type == 0x97) clear(nullptr);
  const auto book_at = [&](std::size_t at, std::size_t letters) -> Book& {
    Book& book = books_[letters == 8 ? big(message, at, 8) : big(message, at, 6) << 16 | 0x2020];
    name_book(book, message, at, letters);
    return book;
  };
  if (type == 0x31) {
    Book& book = book_at(6, 8);
    book.not_trading = message[14] != 'T';
    return &book;
  }
  const bool is_add = type == 0x21 || type == 0x22 || type == 0x2F;
  if (!is_add && type != 0x2A && type != 0x2B && type != 0x30) return nullptr;
  const bool is_short = type == 0x22 || type == 0x2B;
  const std::size_t letters = type == 0x2F || type == 0x30 ? 8 : 6;
  Book& book = book_at(is_short ? 17 : 19, letters);
  const u64 shares = little(message, 15, is_short ? 2 : 4);
  const Price price = dollars_e4(is_short ? 100 * little(message, 23, 2) : little(message, 19 + letters, 8));
  if (is_add) add(little(message, 6, 8), {&book, message[14] == 'B' ? kBid : kAsk, price, shares});
  if (!is_add) tape.push_back({book.name, price, shares});
  return &book;
}

const ReferenceBook::Book* ReferenceBook::apply_pillar(ByteView message) {
  const u64 type = little(message, 2, 2);
  if (type == 3) {
    decimals_[little(message, 4, 4)] = message[24];
    name_book(books_[little(message, 4, 4)], message, 8, 11);
    return nullptr;
  }
  if (type == 32 || type == 34) {
    Book& book = books_[little(message, 12, 4)];
    if (type == 32 || message[20] == 'X') clear(&book);
    if (type == 34 && message[20] != 'X') book.not_trading = message[20] == '4';
    return &book;
  }
  if ((type < 100 || type > 104) && type != 110) return nullptr;
  Book& book = books_[little(message, 8, 4)];
  const auto price_at = [&](std::size_t at) {
    auto price = static_cast<Price>(little(message, at, 4));
    for (u64 decimals = decimals_.at(little(message, 8, 4)); decimals < 9; ++decimals) price *= 10;
    return price;
  };
  const u64 id = little(message, 16, 8);
  switch (type) {
    case 100: add(id, {&book, message[32] == 'B' ? kBid : kAsk, price_at(24), little(message, 28, 4)}); return &book;
    case 101: return change(id, id, little(message, 28, 4), price_at(24));
    case 102: return change(id, id, 0, {});
    case 103: return execute(id, little(message, 32, 4), price_at(28));
    case 104: return change(id, little(message, 24, 8), little(message, 36, 4), price_at(32));
    default: tape.push_back({book.name, price_at(20), little(message, 24, 4)}); return &book;
  }
}

}  // namespace depthwall
