#include "feeds/dbn/instruments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/market/market_text.hpp"
#include "feeds/names.hpp"

namespace depthwall::dbn {
namespace {

// Zero unless the word gives the symbol back exactly.
u64 packed_whole(std::string_view symbol) {
  std::array<u8, kLongNameLetters> letters{};
  if (symbol.size() > letters.size()) return 0;
  std::ranges::copy(symbol, letters.begin());
  const u64 name = packed_long_name(letters.data());
  return text_of(unpacked_long_name(name)) == symbol ? name : 0;
}

}  // namespace

void Instruments::note_symbol(u32 id, std::string_view symbol) {
  if (noted_symbols_.size() < kMax || noted_symbols_.contains(id)) noted_symbols_[id] = symbol.substr(0, sizeof(Name));
}

std::string_view Instruments::symbol_of(u32 id, Date day) const {
  if (const auto mapped = metadata_.mappings.find(id); mapped != metadata_.mappings.end()) {
    for (const Mapping& mapping : mapped->second) {
      if (mapping.first <= day && day < mapping.end) return mapping.symbol;
    }
  }
  const auto noted = noted_symbols_.find(id);
  return noted == noted_symbols_.end() ? std::string_view() : noted->second;
}

// On any one day, a name is one id's.
Book* Instruments::claim(std::string_view symbol, u32 id, Date day) {
  const u64 name = packed_whole(symbol);
  if (name == 0) return nullptr;
  Book& book = books_[name];
  if (book.day >= day && book.instrument != id) return nullptr;
  book.has_changed_id |= book.has_records && book.instrument != id;
  book.name = name;
  book.instrument = id;
  book.day = day;
  return &book;
}

Book* Instruments::book_of(u32 id, Date day) {
  Place& place = places_[id];
  if (day <= place.day) return place.book;
  if (places_.size() > kMax) return nullptr;
  const std::string_view symbol = symbol_of(id, day);
  const Book* before = place.book;
  Book* book = claim(symbol, id, day);
  if (book == nullptr && before != nullptr && symbol.empty() && before->instrument == id) {
    book = place.book;
    book->day = day;
  }
  if (book == nullptr) {
    book = claim(std::to_string(id), id, day);
    if (book == nullptr) return nullptr;
    if (!book->has_records && numbered_++ == 0)
      first_numbered_ = symbol.empty() ? std::to_string(id) : fmt::format("{} for {}", id, printable(symbol));
  }
  book->has_changed_id |= before != nullptr && before != book;
  place = {book, day};
  return book;
}

void Instruments::start_new_session() {
  places_.clear();
  books_.clear();
  numbered_ = 0;
}

void Instruments::save(ImageWriter& writer) const {
  writer.put(numbered_);
  writer.put_list(first_numbered_);
  writer.put(u64{noted_symbols_.size()});
  for (const auto& [id, symbol] : noted_symbols_) {
    writer.put(id);
    writer.put_list(symbol);
  }
  writer.put(u64{books_.size()});
  for (const auto& [name, book] : books_) {
    writer.put(name, book.instrument, book.day, book.has_records, book.has_changed_id, book.has_orders, book.is_doubted,
               book.snapshot_time, book.fills_time, u64{book.fills.size()});
    for (const auto& [order, shares] : book.fills) writer.put(order, shares);
  }
  writer.put(u64{places_.size()});
  for (const auto& [id, place] : places_) writer.put(id, place.book == nullptr ? 0 : place.book->name, place.day);
}

void Instruments::restore(ImageReader& reader) {
  u32 id = 0;
  u64 key = 0;
  reader.take(numbered_);
  reader.take_list(first_numbered_);
  for (std::size_t left = reader.take_count(sizeof id); left > 0; --left) {
    reader.take(id);
    reader.take_list(noted_symbols_[id]);
  }
  for (std::size_t left = reader.take_count(sizeof key); left > 0; --left) {
    reader.take(key);
    Book& book = books_[key] = {.name = key};
    reader.take(book.instrument, book.day, book.has_records, book.has_changed_id, book.has_orders, book.is_doubted,
                book.snapshot_time, book.fills_time);
    for (std::size_t fills = reader.take_count(sizeof key); fills > 0; --fills) {
      reader.take(key);
      reader.take(book.fills[key]);
    }
  }
  for (std::size_t left = reader.take_count(sizeof id); left > 0; --left) {
    reader.take(id, key);
    Place& place = places_[id] = {key == 0 ? nullptr : &books_[key]};
    reader.take(place.day);
  }
}

std::string Instruments::notice() const {
  if (numbered_ == 0) return {};
  return fmt::format(
      "instruments that go by their id, since their name is missing, does not fit or is taken: {}, such as {}",
      numbered_, first_numbered_);
}

}  // namespace depthwall::dbn
