// Bulk work is a series of passes over arrays, written once over a machine: the CPU's threads, or a GPU.
//
// A machine's calls take effect in order:
//   for_each<Pass>(view, n)               Pass(view, i) for each i below n. No two may write the same place.
//   for_each_cell<Pass>(view, rows, n)    Pass(view, row, i). Calls with the same i may share words through phase::add.
//   select(flags, n, places)              lists the places of nonzero flags, and returns how many there are
//   sort(from, into, n, first_bit)        a stable sort by the keys' bits from that one up
//   scan(items, n)                        replaces each item by joined(all before it, it), which must be associative
#pragma once

#include <optional>

#include "common/base/portable.hpp"
#include "common/gpu/buffer.hpp"

namespace depthwall::bulk {

struct Pairs {
  u64* keys;
  u32* values;
};

// An array that grows to the largest batch, and forgets what it held when it does.
template <class T>
class Column {
 public:
  T* fit(const Backend& backend, std::size_t count, Placement placement = Placement::kDevice) {
    if (!buffer_ || buffer_->size() < count * sizeof(T)) {
      buffer_.reset();
      buffer_ = Buffer::of<T>(backend, placement, count + count / 2);
    }
    return buffer_->template as<T>();
  }

 private:
  std::optional<Buffer> buffer_;
};

// Between host memory and the backend's, either way, once all earlier passes have ended.
void copy_bytes(const Backend& backend, void* into, const void* from, std::size_t bytes);

template <class T>
void copy(const Backend& backend, T* into, const T* from, std::size_t count) {
  copy_bytes(backend, into, from, count * sizeof(T));
}

}  // namespace depthwall::bulk
