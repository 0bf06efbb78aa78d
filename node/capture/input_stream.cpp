#include "node/capture/input_stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/service/run_loop.hpp"
#include "node/capture/decompress.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{1} << 20;
constexpr std::size_t kChunksAhead = 8;
constexpr u64 kBarrenBytesMax = u64{16} << 20;  // Of a compressed pipe, in a row, that give no data.

}  // namespace

// The reading thread's state.
class InputStream::Reader {
 public:
  Reader(int file, bool is_pipe, std::stop_token stop) : file_(file), is_pipe_(is_pipe), stop_(std::move(stop)) {
    std::size_t have = 0;
    while (have < 4 && !at_end_) have += read_some(std::span(raw_).subspan(have));
    input_ = {raw_.data(), have};
    decompressor_ = decompressor_for(input_);
  }

  // Returns as soon as it has something, so that a slow pipe is passed on as it comes.
  void fill(Chunk& chunk) {
    const std::span<u8> whole = std::span(chunk.storage).subspan(kPeekMax);
    std::span<u8> room = whole;
    if (decompressor_) {
      while (room.size() == whole.size() && !chunk.last) chunk.last = !decompress(room);
    } else {
      const std::size_t bytes = input_.empty() ? read_some(room) : input_.size();
      std::ranges::copy(std::exchange(input_, {}), room.begin());
      room = room.subspan(bytes);
      chunk.last = at_end_;
    }
    chunk.end = chunk.storage.size() - room.size();
    chunk.file_position = position_ - input_.size();
    chunk.compressed = decompressor_ != nullptr;
    chunk.damage = damage_;
  }

 private:
  std::size_t read_some(std::span<u8> into) {
    while (!at_end_ && !stop_.stop_requested()) {
      pollfd waiting{file_, POLLIN, 0};
      if (poll(&waiting, 1, 50) <= 0) continue;
      const ssize_t bytes = read(file_, into.data(), into.size());
      if (bytes < 0 && (errno == EINTR || errno == EAGAIN)) continue;
      if (bytes < 0) damage_ = fmt::format("reading failed at byte {}: {}", position_, errno_text());
      if (bytes <= 0) break;
      position_ += bytes;
      return bytes;
    }
    at_end_ = true;
    return 0;
  }

  // False when nothing more will come.
  bool decompress(std::span<u8>& room) {
    if (input_.empty() && wants_input_) input_ = {raw_.data(), read_some(raw_)};
    const std::size_t room_before = room.size();
    const std::string_view flaw = decompressor_->run(input_, room);
    const u64 used = position_ - input_.size();
    if (!flaw.empty()) {
      damage_ = fmt::format("the {} data {} at or before byte {} of the file", decompressor_->name(), flaw, used);
      return false;
    }
    if (room.size() != room_before) barren_from_ = used;
    if (is_pipe_ && used - barren_from_ > kBarrenBytesMax) {
      damage_ = fmt::format("the {} data holds nothing for over {} MiB from byte {} of the file", decompressor_->name(),
                            kBarrenBytesMax >> 20, barren_from_);
      return false;
    }
    wants_input_ = !room.empty();
    if (!at_end_ || !input_.empty() || room.size() != room_before) return true;
    if (damage_.empty() && !decompressor_->at_boundary()) {
      damage_ = fmt::format("the {} data is cut short at byte {} of the file", decompressor_->name(), position_);
    }
    return false;
  }

  int file_;
  bool is_pipe_;
  std::stop_token stop_;
  Bytes raw_ = Bytes(kChunkBytes / 4);
  ByteView input_;
  std::unique_ptr<Decompressor> decompressor_;
  u64 position_ = 0;
  u64 barren_from_ = 0;
  bool at_end_ = false;
  bool wants_input_ = false;
  std::string damage_;
};

InputStream::InputStream(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      // Without O_NONBLOCK, opening a named pipe would wait for its writer, deaf to signals.
      file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (file_.get() < 0 || fstat(file_.get(), &status) < 0) throw Failure("cannot open {}: {}", name_, errno_text());
  if (S_ISDIR(status.st_mode)) throw Failure("{} is a directory, not a capture", name_);
  if (S_ISREG(status.st_mode)) file_bytes_ = status.st_size;

  std::array<u8, 4> magic{};
  is_seekable_ = path != "-" && file_bytes_ > kChunkBytes && read_at(0, magic) && !decompressor_for(magic);
  if (is_seekable_) {
    seek(0);
  } else {
    threads_.emplace_back([this](const std::stop_token& stop) { read_in_order(stop); });
  }
}

bool InputStream::read_at(u64 position, std::span<u8> into) const {
  return std::cmp_equal(pread(file_.get(), into.data(), into.size(), static_cast<off_t>(position)), into.size());
}

void InputStream::seek(u64 position) {
  threads_.clear();
  full_.clear();
  queued_ = owed_ = 0;
  queued_last_ = ended_ = false;
  unread_ = {};
  current_ = {.file_position = position};
  position_ = position;
  // One thread copies out of the page cache far more slowly than a GPU reads.
  const u64 readers = std::clamp(usable_cores() / 2, 2U, 4U);
  for (u64 first = 0; first < readers; ++first) {
    threads_.emplace_back([=, this](const std::stop_token& stop) { read_share(position, first, readers, stop); });
  }
}

InputStream::Chunk InputStream::empty_chunk() {
  Chunk chunk;
  if (const std::scoped_lock lock(mutex_); !spare_.empty()) {
    chunk.storage = std::move(spare_.back());
    spare_.pop_back();
  }
  chunk.storage.resize(kPeekMax + kChunkBytes);
  return chunk;
}

bool InputStream::queue(Chunk chunk, u64 number, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto is_turn = [&] { return queued_last_ || (queued_ == number && full_.size() < kChunksAhead); };
  if (!changed_.wait(lock, stop, is_turn) || queued_last_) return false;
  ++queued_;
  queued_last_ = chunk.last;
  full_.push_back(std::move(chunk));
  changed_.notify_all();
  return !queued_last_;
}

void InputStream::read_in_order(const std::stop_token& stop) {
  Reader reader(file_.get(), file_bytes_ == 0, stop);
  for (u64 number = 0;; ++number) {
    Chunk chunk = empty_chunk();
    reader.fill(chunk);
    if (!queue(std::move(chunk), number, stop)) return;
  }
}

void InputStream::read_share(u64 start, u64 first, u64 stride, const std::stop_token& stop) {
  for (u64 number = first;; number += stride) {
    Chunk chunk = empty_chunk();
    chunk.file_position = start + number * kChunkBytes;
    while (chunk.end < chunk.storage.size() && !chunk.last) {
      const ssize_t bytes = pread(file_.get(), &chunk.storage[chunk.end], chunk.storage.size() - chunk.end,
                                  static_cast<off_t>(chunk.file_position));
      if (bytes < 0 && errno == EINTR) continue;
      if (bytes < 0) chunk.damage = fmt::format("reading failed at byte {}: {}", chunk.file_position, errno_text());
      if (bytes == 0 && chunk.file_position < file_bytes_) {
        chunk.damage = fmt::format("the file shrank from {} bytes while it was being read", file_bytes_);
      }
      chunk.last = bytes <= 0;
      chunk.end += std::max<ssize_t>(bytes, 0);
      chunk.file_position += std::max<ssize_t>(bytes, 0);
    }
    if (!queue(std::move(chunk), number, stop)) return;
  }
}

bool InputStream::take_chunk() {
  const std::scoped_lock lock(mutex_);
  if (full_.empty()) return false;
  Chunk next = std::move(full_.front());
  full_.pop_front();
  u8* start = next.storage.data() + kPeekMax - unread_.size();
  std::ranges::copy(unread_, start);
  unread_ = {start, next.storage.data() + next.end};
  spare_.push_back(std::exchange(current_, std::move(next)).storage);
  changed_.notify_all();
  return true;
}

ByteView InputStream::peek(std::size_t bytes) {
  while (unread_.size() < bytes && !current_.last && take_chunk()) consume(std::exchange(owed_, 0));
  ended_ = current_.last;
  if (ended_) damage_ = current_.damage;
  return unread_;
}

ByteView InputStream::peek_waiting(std::size_t bytes) {
  while (peek(bytes).size() < bytes && !ended_) {
    if (stop_requested()) throw Stopped();
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return !full_.empty(); });
  }
  return unread_;
}

void InputStream::consume(std::size_t bytes) {
  const std::size_t here = std::min(bytes, unread_.size());
  unread_ = unread_.subspan(here);
  position_ += here;
  owed_ += bytes - here;
}

std::string InputStream::where() const {
  return fmt::format("byte {}{}", position_, current_.compressed ? " of the decompressed data" : "");
}

std::optional<double> InputStream::progress() const {
  if (file_bytes_ == 0) return {};
  return std::min(1.0, static_cast<double>(current_.file_position) / static_cast<double>(file_bytes_));
}

}  // namespace depthwall
