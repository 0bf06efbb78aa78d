#include "node/capture/input_stream.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/service/run_loop.hpp"
#include "node/archive/parts.hpp"
#include "node/capture/compression/serial_reader.hpp"
#include "node/capture/copy_bytes.hpp"
#include "node/capture/read_fully.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kChunkBytes = Chunk::kBytesMax;
constexpr std::size_t kChunksAhead = 8;

}  // namespace

// One core is left to the consumer. Two threads gain little, since guessing and resolving are extra work.
Parallelism Parallelism::of_this_host() {
  constexpr unsigned kThreadsMax = 24;  // More would outrun the consumer.
  const unsigned cores = usable_cores();
  return {cores < 4 ? 1 : std::min(cores - 1, kThreadsMax)};
}

InputStream::InputStream(const std::string& path, Parallelism parallelism) : parallelism_(parallelism) {
  open_file(path);
}

void InputStream::continue_with(std::vector<std::string> parts) {
  is_being_written_ = file_bytes_ != 0 && archive::is_being_written(parts.empty() ? name_ : parts.back());
  all_bytes_ = parts.empty() ? 0 : file_bytes_;
  for (std::string& part : parts) {
    std::error_code shown_by_open;
    const u64 bytes = std::filesystem::file_size(part, shown_by_open);
    all_bytes_ += shown_by_open ? 0 : bytes;
    parts_.push_back(std::move(part));
  }
}

bool InputStream::next_part() {
  if (parts_.empty()) return false;
  for (std::jthread& thread : threads_) thread.request_stop();
  threads_.clear();
  parallel_.reset();
  plain_.reset();
  full_.clear();
  current_ = {};
  unread_ = {};
  position_ = owed_ = 0;
  ended_ = queued_last_ = false;
  damage_.clear();
  earlier_bytes_ += std::exchange(file_bytes_, 0);
  open_file(parts_.front());
  parts_.pop_front();
  ++part_;
  return true;
}

void InputStream::open_file(const std::string& path) {
  name_ = path == "-" ? "standard input" : path;
  // Without O_NONBLOCK, opening a named pipe would wait for its writer, deaf to signals.
  file_ = Descriptor(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (file_.get() < 0 || fstat(file_.get(), &status) < 0) throw Failure("cannot open {}: {}", name_, errno_text());
  if (S_ISDIR(status.st_mode)) throw Failure("{} is a directory, not a capture", name_);
  if (S_ISREG(status.st_mode)) file_bytes_ = status.st_size;

  std::array<u8, 4> magic{};
  const bool is_named_file = path != "-" && file_bytes_ != 0 && read_at(0, magic);
  const std::unique_ptr<Decompressor> format = decompressor_for(magic);
  const u64 threads = std::min<u64>(parallelism_.threads, file_bytes_ / parallelism_.job_bytes);
  is_seekable_ = is_named_file && file_bytes_ > kChunkBytes && !format;
  if (is_seekable_) {
    seek(0);
  } else if (is_named_file && format && threads > 1) {
    ChunkSink& sink = *this;
    parallel_ = format->name() == "gzip" ? parallel_gzip(file_.get(), file_bytes_, parallelism_.job_bytes, sink)
                                         : parallel_zstd(file_.get(), parallelism_.job_bytes, sink);
    while (threads_.size() < threads)
      threads_.emplace_back([this](const std::stop_token& stop) { parallel_->work(stop); });
  } else {
    threads_.emplace_back([this](const std::stop_token& stop) { read_in_order(stop); });
  }
}

bool InputStream::read_at(u64 position, std::span<u8> into) const {
  return read_fully(file_.get(), position, into).bytes == into.size();
}

void InputStream::read_plain(u64 position, const Backend& backend) {
  owed_ = 0;
  ended_ = false;
  unread_ = {};
  current_ = {.file_position = position};
  position_ = position;
  plain_.reset();
  plain_ = std::make_unique<PlainReader>(file_.get(), file_bytes_, position, backend);
}

void InputStream::seek(u64 position) {
  read_plain(position, {});
  is_shared_ = false;
}

void InputStream::skip_to(u64 offset) {
  is_seekable_ ? seek(std::min(offset, file_bytes_)) : consume(offset - this->offset());
}

PlainReader& InputStream::share_with(const Backend& backend) {
  read_plain(position_ + owed_, backend);
  is_shared_ = true;
  return *plain_;
}

Chunk InputStream::empty_chunk() {
  Chunk chunk;
  if (const std::scoped_lock lock(mutex_); !spare_.empty()) {
    chunk.storage = std::move(spare_.back());
    spare_.pop_back();
  }
  chunk.storage.resize(kPeekMax + kChunkBytes);
  return chunk;
}

bool InputStream::append(Chunk chunk, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto has_room = [&] { return queued_last_ || full_.size() < kChunksAhead; };
  if (!changed_.wait(lock, stop, has_room) || queued_last_) return false;
  queued_last_ = chunk.last;
  full_.push_back(std::move(chunk));
  changed_.notify_all();
  return !queued_last_;
}

void InputStream::read_in_order(const std::stop_token& stop) {
  using Source = SerialReader::Source;
  SerialReader reader(file_.get(), file_bytes_ == 0 ? Source::kPipe : Source::kOpenFile, stop);
  while (true) {
    Chunk chunk = empty_chunk();
    reader.fill(chunk);
    if (!append(std::move(chunk), stop)) return;
  }
}

// Each chunk has room before it for what is unread of the last.
void InputStream::continue_in(std::span<u8> bytes) {
  u8* start = bytes.data() - unread_.size();
  copy_bytes(unread_, start);
  unread_ = {start, unread_.size() + bytes.size()};
}

bool InputStream::take_plain_chunk() {
  const PlainReader::Filled* next = plain_->next();
  if (next == nullptr) return false;
  continue_in(next->bytes);
  current_ = {.file_position = next->file_position, .last = next->last, .damage = next->damage};
  plain_->advance();
  return true;
}

bool InputStream::take_chunk() {
  if (plain_) return take_plain_chunk();
  const std::scoped_lock lock(mutex_);
  if (full_.empty()) return false;
  Chunk next = std::move(full_.front());
  full_.pop_front();
  continue_in(std::span(next.storage).first(next.end).subspan(Chunk::kStart));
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
  constexpr std::chrono::milliseconds kPatience(50);
  while (peek(bytes).size() < bytes && !ended_) {
    if (stop_requested()) throw Stopped();
    if (plain_) {
      plain_->wait_for_next(kPatience);
    } else {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, kPatience, [&] { return !full_.empty(); });
    }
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
  return fmt::format("byte {}{}{}", position_, current_.compressed ? " of the decompressed data" : "",
                     all_bytes_ == 0 ? "" : " of " + name_);
}

std::optional<double> InputStream::progress() const {
  const u64 bytes = std::max(all_bytes_, file_bytes_);
  if (bytes == 0) return {};
  return std::min(1.0, static_cast<double>(earlier_bytes_ + current_.file_position) / static_cast<double>(bytes));
}

}  // namespace depthwall
