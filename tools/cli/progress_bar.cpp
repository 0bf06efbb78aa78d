#include "tools/cli/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "node/ingest.hpp"

namespace depthwall::cli {

// With --log-format json, stderr is a wrapper that has no descriptor, and so gets no bar.
ProgressBar::ProgressBar()
    : began_at_(steady_now()), next_at_(isatty(fileno(stderr)) != 0 ? began_at_ + 300 * kMillisecond : kNever) {}

void ProgressBar::clear() {
  if (std::exchange(shown_, false)) std::fputs("\r\x1B[K", stderr);
}

void ProgressBar::update(std::optional<double> share, u64 messages, Nanos now) {
  if (now < next_at_) return;
  next_at_ = now + 100 * kMillisecond;
  shown_ = true;
  constexpr int kWidth = 30;
  const double millions = static_cast<double>(messages) / 1e6;
  const std::string bar = share ? fmt::format("[{:-<{}}] {:3.0f}%  ",
                                              std::string(static_cast<int>(*share * kWidth), '#'), kWidth, *share * 100)
                                : "";
  fmt::print(stderr, "\r{}{:.1f} M messages, {:.1f} M/s\x1B[K", bar, millions, millions / to_seconds(now - began_at_));
}

void FilesProgress::expect(const std::string& path) {
  std::error_code absent;
  const auto bytes = static_cast<double>(std::filesystem::file_size(path, absent));
  files_[path].bytes = absent ? 0 : bytes;
}

ProgressReport FilesProgress::reporter(const std::string& path) {
  return [this, own = &files_.at(path), next_at = std::make_shared<Nanos>()](const Ingest& ingest, Nanos now) {
    if (now < *next_at && !ingest.finished()) return;
    *next_at = now + 50 * kMillisecond;
    const std::scoped_lock lock(mutex_);
    *own = {own->bytes, ingest.source().progress().value_or(0), ingest.totals().messages};
    File all;
    for (const auto& [name, file] : files_)
      all = {all.bytes + file.bytes, all.share + file.share * file.bytes, all.messages + file.messages};
    bar_.update(all.bytes == 0 ? std::nullopt : std::optional(all.share / all.bytes), all.messages, now);
  };
}

void read_to_end(const Ingest& ingest, const Step& step, const ProgressReport& report) {
  ProgressBar bar;
  for (Idler idler; !ingest.finished();) {
    if (stop_requested()) throw Stopped();
    const Nanos now = steady_now();
    idler.after(step(now), now);
    report ? report(ingest, now) : bar.update(ingest.source().progress(), ingest.totals().messages, now);
  }
}

}  // namespace depthwall::cli
