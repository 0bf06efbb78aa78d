// Plain records as they lie in memory, for caches that only the same build reads.
#pragma once

#include <algorithm>
#include <string>

#include "common/base/bytes.hpp"

namespace depthwall {

template <class T>
concept PlainRecord = std::is_trivially_copyable_v<T>;

class ImageWriter {
 public:
  void put(const PlainRecord auto&... records) { (put_all(&records, 1), ...); }

  // A vector or a string, after its length.
  template <class List>
  void put_list(const List& list) {
    put(u64{list.size()});
    put_all(list.data(), list.size());
  }

  Bytes bytes;

 private:
  template <PlainRecord T>
  void put_all(const T* records, std::size_t count) {
    const auto* first = reinterpret_cast<const u8*>(records);
    bytes.insert(bytes.end(), first, first + count * sizeof(T));
  }
};

// Once the bytes run out it changes nothing more, and lists are empty.
class ImageReader {
 public:
  explicit ImageReader(ByteView bytes) : rest_(bytes) {}

  void take(PlainRecord auto&... records) { (take_all(&records, 1), ...); }

  template <class List>
  void take_list(List& list) {
    list.resize(take_count(sizeof(list[0])));
    take_all(list.data(), list.size());
  }

  // Of items that follow, each of at least so many bytes.
  std::size_t take_count(std::size_t item_bytes) {
    u64 count = 0;
    take(count);
    is_short_ |= count > rest_.size() / item_bytes;
    return is_short_ ? 0 : count;
  }

  // Whether it had exactly what was taken.
  [[nodiscard]] bool is_whole() const { return !is_short_ && rest_.empty(); }

 private:
  template <PlainRecord T>
  void take_all(T* records, std::size_t count) {
    is_short_ |= count * sizeof(T) > rest_.size();
    if (is_short_) return;
    std::copy_n(rest_.data(), count * sizeof(T), reinterpret_cast<u8*>(records));
    rest_ = rest_.subspan(count * sizeof(T));
  }

  ByteView rest_;
  bool is_short_ = false;
};

}  // namespace depthwall
