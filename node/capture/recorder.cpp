#include "node/capture/recorder.hpp"

#include <fcntl.h>

#include <csignal>
#include <filesystem>
#include <utility>

#include "common/base/error.hpp"
#include "common/service/log.hpp"
#include "node/capture/pcap_writer.hpp"

namespace depthwall {
namespace {

constexpr u32 kFrameBytesMax = 262144;
constexpr std::size_t kFileHeaderBytes = 24;

struct Records {
  std::size_t bytes = 0;
  u64 count = 0;
};

Records whole_records(ByteView records, std::size_t bytes_max) {
  Records whole;
  for (; whole.bytes < records.size(); ++whole.count) {
    const std::size_t end = whole.bytes + 16 + load_little<4>(&records[whole.bytes + 8]);
    if (end > bytes_max) break;
    whole.bytes = end;
  }
  return whole;
}

}  // namespace

Recorder::Recorder(RecorderConfig config) : config_(std::move(config)) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size should fail a write, not end a node.
  open_next_file();
  waiting_.reserve(kWaitingBytesMax);
  writer_ = std::jthread([this](const std::stop_token& stop) { write_until_stopped(stop); });
}

void Recorder::add(const Address& line, std::span<const Datagram> datagrams) {
  const std::scoped_lock lock(mutex_);
  for (const Datagram& datagram : datagrams) {
    if (waiting_.size() + kRecordHeaderBytes + datagram.payload.size() > kWaitingBytesMax) {
      dropped_.fetch_add(1, std::memory_order_relaxed);
      continue;
    }
    std::array<u8, kRecordHeaderBytes> header{};
    write_record_header(header.data(), datagram.payload.size(), datagram.received_unix, datagram.from, line);
    waiting_.insert(waiting_.end(), header.begin(), header.end());
    waiting_.insert(waiting_.end(), datagram.payload.begin(), datagram.payload.end());
  }
}

// Leaves errno set when it writes less than all.
std::size_t Recorder::write_some(ByteView bytes) const {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t wrote =
        pwrite(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(file_bytes_ + done));
    if (wrote < 0 && errno != EINTR) break;
    done += std::max<ssize_t>(wrote, 0);
  }
  return done;
}

void Recorder::open_next_file() {
  namespace fs = std::filesystem;
  for (std::error_code absent;; ++next_number_) {
    fs::path path = config_.path;
    if (next_number_ > 0) path.replace_extension(fmt::format(".{:04}{}", next_number_, path.extension().string()));
    file_name_ = path;
    if (fs::file_size(path, absent) == 0 || absent) break;
  }
  file_bytes_ = 0;
  file_ = Descriptor(open(file_name_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666));
  if (file_.get() < 0 || write_some(pcap_file_header(kFrameBytesMax)) != kFileHeaderBytes) {
    throw Failure("cannot write {}: {}", file_name_, errno_text());
  }
  file_bytes_ = kFileHeaderBytes;
  log_info("recording to {}", file_name_);
}

void Recorder::save(ByteView records) {
  try {
    while (!records.empty()) {
      const Records fitting = whole_records(records, (config_.file_megabytes << 20) - file_bytes_);
      if (fitting.count == 0 || file_bytes_ == 0) {
        open_next_file();
        continue;
      }
      const Records written = whole_records(records, write_some(records.first(fitting.bytes)));
      const std::string cause = errno_text();
      file_bytes_ += written.bytes;
      saved_.fetch_add(written.count, std::memory_order_relaxed);
      records = records.subspan(written.bytes);
      if (written.count == fitting.count) continue;
      std::ignore = ftruncate(file_.get(), static_cast<off_t>(file_bytes_));  // So that it ends on a whole packet.
      throw Failure("cannot write {}: {}", file_name_, cause);
    }
    if (std::exchange(is_failing_, false)) log_info("recording again, after {} packets were left out", dropped());
  } catch (const Failure& failure) {
    dropped_.fetch_add(whole_records(records, records.size()).count, std::memory_order_relaxed);
    if (!std::exchange(is_failing_, true)) log_warning("{}; packets are left out until it can be", failure.what());
  }
}

void Recorder::write_until_stopped(const std::stop_token& stop) {
  Bytes records;
  records.reserve(kWaitingBytesMax);
  for (bool is_last = false; !is_last; records.clear()) {
    {
      std::unique_lock lock(mutex_);
      nap_.wait_for(lock, stop, std::chrono::milliseconds(20), [] { return false; });
      is_last = stop.stop_requested();
      records.swap(waiting_);
    }
    if (!records.empty()) save(records);
  }
}

}  // namespace depthwall
