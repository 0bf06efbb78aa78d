// Shared-memory operations for code that both backends run.
#pragma once

#include <atomic>
#include <utility>

#include "common/base/portable.hpp"

#ifdef __CUDACC__
#include <cuda/atomic>
#endif

// Between the threads of one phase. Relaxed atomics, except on a CPU thread that runs a phase alone.
namespace depthwall::phase {

// While one exists, its CPU thread shares a phase with others; or else touches only what is its own.
class Sharing {
 public:
  explicit Sharing(bool is_shared = true) : was_shared_(std::exchange(flag(), is_shared)) {}
  Sharing(const Sharing&) = delete;
  Sharing& operator=(const Sharing&) = delete;
  ~Sharing() { flag() = was_shared_; }

  static bool is_on() { return flag(); }

 private:
  static bool& flag() {
    static thread_local bool is_sharing = false;
    return is_sharing;
  }

  bool was_shared_;
};

#ifdef __CUDA_ARCH__

template <class T>
using Native = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

template <class T>
DW_HD Native<T>* native(T& word) {
  return reinterpret_cast<Native<T>*>(&word);
}

template <class T>
DW_HD T load(T& word) {
  return cuda::atomic_ref<T, cuda::thread_scope_device>(word).load(cuda::memory_order_relaxed);
}

template <class T>
DW_HD void store(T& word, T value) {
  cuda::atomic_ref<T, cuda::thread_scope_device>(word).store(value, cuda::memory_order_relaxed);
}

template <class T>
DW_HD T add(T& word, std::type_identity_t<T> amount) {
  return atomicAdd(native(word), Native<T>{amount});
}

template <class T>
DW_HD T exchange(T& word, std::type_identity_t<T> value) {
  return atomicExch(native(word), Native<T>{value});
}

template <class T>
DW_HD T claim(T& word, T value) {
  return atomicCAS(native(word), Native<T>{0}, Native<T>{value});
}

template <class T>
DW_HD void raise(T& word, std::type_identity_t<T> value) {
  atomicMax(native(word), Native<T>{value});
}

DW_HD void agree(u32& word, u32 value) { word = value; }
DW_HD void set_bits(u64& word, u64 bits) { atomicOr(native(word), Native<u64>{bits}); }
DW_HD void clear_bits(u64& word, u64 bits) { atomicAnd(native(word), Native<u64>{~bits}); }

#else

template <class T>
DW_HD T load(T& word) {
  return __atomic_load_n(&word, __ATOMIC_RELAXED);
}

template <class T>
DW_HD void store(T& word, T value) {
  __atomic_store_n(&word, value, __ATOMIC_RELAXED);
}

// Returns the old value, as do exchange() and claim().
template <class T>
DW_HD T add(T& word, std::type_identity_t<T> amount) {
  if (Sharing::is_on()) return __atomic_fetch_add(&word, amount, __ATOMIC_RELAXED);
  word += amount;
  return word - amount;
}

template <class T>
DW_HD T exchange(T& word, std::type_identity_t<T> value) {
  if (Sharing::is_on()) return __atomic_exchange_n(&word, value, __ATOMIC_RELAXED);
  const T old = word;
  word = value;
  return old;
}

// Writes `value` only over zero.
template <class T>
DW_HD T claim(T& word, T value) {
  T old = load(word);
  if (old != 0) return old;
  if (Sharing::is_on()) {
    __atomic_compare_exchange_n(&word, &old, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  } else {
    word = value;
  }
  return old;
}

template <class T>
DW_HD void raise(T& word, std::type_identity_t<T> value) {
  for (T old = load(word); old < value;) {
    if (!Sharing::is_on()) return store(word, value);
    if (__atomic_compare_exchange_n(&word, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) return;
  }
}

// For a value that any of the phase's threads may store. The look keeps the cores from fighting over its cache line.
DW_HD void agree(u32& word, u32 value) {
  if (!Sharing::is_on() || load(word) != value) store(word, value);
}

DW_HD void set_bits(u64& word, u64 bits) { __atomic_fetch_or(&word, bits, __ATOMIC_RELAXED); }
DW_HD void clear_bits(u64& word, u64 bits) { __atomic_fetch_and(&word, ~bits, __ATOMIC_RELAXED); }

#endif

}  // namespace depthwall::phase

// Between the host and a kernel, on cursors in pinned memory that have one writer each.
namespace depthwall::handoff {

template <class T>
DW_HD T acquire(const T& word) {
#ifdef __CUDA_ARCH__
  return cuda::atomic_ref<T, cuda::thread_scope_system>(const_cast<T&>(word)).load(cuda::memory_order_acquire);
#else
  return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
#endif
}

template <class T>
DW_HD void release(T& word, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  cuda::atomic_ref<T, cuda::thread_scope_system>(word).store(value, cuda::memory_order_release);
#else
  __atomic_store_n(&word, value, __ATOMIC_RELEASE);
#endif
}

// Before a relaxed store that tells the host of earlier ones.
DW_HD void release_fence() {
#ifdef __CUDA_ARCH__
  cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_system);
#endif
}

}  // namespace depthwall::handoff
