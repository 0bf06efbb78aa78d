#include "node/archive/part_writer.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <zstd.h>

#include <csignal>
#include <utility>

#include "common/base/error.hpp"
#include "common/service/log.hpp"
#include "node/archive/parts.hpp"

namespace depthwall::archive {
namespace {

namespace fs = std::filesystem;

constexpr u32 kFrameBytesMax = 262144;
constexpr std::size_t kWriteBytes = std::size_t{1} << 20;  // Each is a zstd frame, so readers can share them out.
constexpr std::size_t kClosingBytes = 256;

}  // namespace

PartWriter::PartWriter(RecorderConfig config, Header header, std::string recording)
    : config_(std::move(config)), header_(std::move(header)), recording_(std::move(recording)) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size should fail a write, not end a node.
  if (config_.compresses) compressor_.reset(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (config_.compresses && !compressor_) throw std::bad_alloc();
  if (std::error_code shown_by_open; is_folder_) fs::create_directories(config_.path, shown_by_open);
  if (recording_.empty()) recording_ = todays_recording();
  open_part();
}

std::string PartWriter::todays_recording() const {
  return is_folder_ ? recording_in(config_.path, header_.venue(), day_from_night(unix_now())) : config_.path;
}

// An empty file is taken over. One that holds anything never is.
std::string PartWriter::next_part(const std::string& recording) const {
  PartName name{recording};
  if (const std::map<u32, std::string> parts = parts_of(recording); !parts.empty()) {
    std::error_code absent;
    name.number = parts.rbegin()->first + (fs::file_size(parts.rbegin()->second, absent) == 0 ? 0 : 1);
  }
  for (std::error_code absent;; ++name.number) {
    std::string path = name.path() + (config_.compresses ? ".zst" : "");
    if (fs::file_size(path, absent) == 0 || absent) return path;
  }
}

// All or nothing, so that a part always ends on a whole record.
void PartWriter::append(ByteView bytes) {
  if (compressor_) {
    compressed_.resize(std::max(compressed_.size(), ZSTD_compressBound(bytes.size())));
    const std::size_t size =
        ZSTD_compressCCtx(compressor_.get(), compressed_.data(), compressed_.size(), bytes.data(), bytes.size(), 1);
    if (ZSTD_isError(size) != 0) throw Failure("cannot compress {}: {}", path_, ZSTD_getErrorName(size));
    bytes = ByteView(compressed_).first(size);
  }
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t wrote =
        pwrite(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(file_bytes_ + done));
    if (wrote < 0 && errno != EINTR) {
      const std::string cause = errno_text();
      std::ignore = ftruncate(file_.get(), static_cast<off_t>(file_bytes_));
      throw Failure("cannot write {}: {}", path_, cause);
    }
    done += std::max<ssize_t>(wrote, 0);
  }
  file_bytes_ += bytes.size();
}

void PartWriter::note(const Note& note, Bytes before) {
  const std::size_t start = before.size();
  append_note(before, header_.feed().empty() ? Author::kRecorder : Author::kNode, note, time_);
  seal(std::span(before).subspan(start));
  append(before);
}

void PartWriter::open_part() {
  path_ = next_part(recording_);
  file_bytes_ = 0;
  has_records_ = false;
  file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666));
  if (file_.get() < 0) throw Failure("cannot write {}: {}", path_, errno_text());
  flock(file_.get(), LOCK_EX);
  Note opening;
  *opening.mutable_header() = header_;
  const std::array<u8, 24> start = pcap_file_header(kFrameBytesMax);
  try {
    note(opening, {start.begin(), start.end()});
  } catch (const Failure&) {
    file_ = Descriptor();
    unlink(path_.c_str());
    throw;
  }
  paths_.push_back(path_);
  log_info("recording to {}", path_);
}

void PartWriter::admit_loss() {
  if (!unnoted_) return;
  Note loss;
  loss.set_packets_left_out(*unnoted_);
  note(loss);
  unnoted_.reset();
}

// A part that cannot be closed reads as cut, which it may be.
void PartWriter::close_part(bool goes_on) {
  if (file_.get() < 0) return;
  try {
    admit_loss();
    Note closing;
    closing.mutable_end()->set_goes_on(goes_on);
    note(closing);
  } catch (const Failure& failure) {
    log_warning("{}; it will read as cut", failure.what());
  }
  if (is_folder_ && !has_records_ && header_.part() == 0 && !goes_on) unlink(path_.c_str());
  file_ = Descriptor();
  header_.set_part(header_.part() + 1);
  header_.set_is_restart(false);
}

std::size_t PartWriter::bytes_that_fit(ByteView records) const {
  const u64 limit = (config_.file_megabytes << 20) - kClosingBytes;
  // A failure costs a whole write, so a disk that is nearly full is offered one record at a time.
  const u64 room = std::min<u64>(limit - std::min(limit, file_bytes_), kWriteBytes);
  std::size_t bytes = 0;
  while (bytes < records.size() && (!is_failing_ || bytes == 0)) {
    const std::size_t end = bytes + first_record(records.subspan(bytes)).bytes;
    if (end > room) break;
    bytes = end;
  }
  return bytes;
}

void PartWriter::write(std::span<u8> records) {
  seal(records);
  while (!records.empty()) {
    try {
      if (file_.get() < 0) open_part();
      const ByteView fitting = records.first(bytes_that_fit(records));
      if (fitting.empty()) {
        close_part(true);
        continue;
      }
      const bool was_losing = unnoted_.has_value();
      admit_loss();
      append(fitting);
      if (was_losing) log_info("recording again, after {} packets were left out", left_out_);
      has_records_ = true;
      saved_ += count_packets(fitting);
      for (ByteView rest = fitting; !rest.empty(); rest = rest.subspan(first_record(rest).bytes))
        time_ = first_record(rest).time;
      records = records.subspan(fitting.size());
    } catch (const Failure& failure) {
      if (!std::exchange(is_failing_, true)) continue;
      if (!unnoted_) log_warning("{}; packets are left out until it can be", failure.what());
      return leave_out(count_packets(records));
    }
  }
  is_failing_ = false;
}

void PartWriter::leave_out(u64 packets) {
  left_out_ += packets;
  unnoted_ = unnoted_.value_or(0) + packets;
}

void PartWriter::begin_session() {
  close_part(false);
  header_.set_part(0);
  paths_.clear();
  recording_ = todays_recording();
}

void PartWriter::set_date(Date date) {
  const bool has_all_parts = paths_.size() == header_.part() + (file_.get() < 0 ? 0 : 1);
  const std::string recording = recording_in(config_.path, header_.venue(), date);
  if (!is_folder_ || !has_all_parts || recording == recording_) return;
  for (std::string& path : paths_) {
    const std::string dated = next_part(recording);
    if (rename(path.c_str(), dated.c_str()) != 0) return log_warning("cannot rename {}: {}", path, errno_text());
    std::error_code only_a_cache;
    fs::remove_all(index_folder_of(path), only_a_cache);
    path = path_ = dated;
  }
  if (!paths_.empty()) log_info("recording to {}, now that the session's date is known", path_);
  recording_ = recording;
}

void PartWriter::close() { close_part(false); }

}  // namespace depthwall::archive
