#include "tools/cli/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "node/ingest.hpp"

namespace depthwall::cli {

namespace {

class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // A pipe has no known share.
  void update(std::optional<double> share, u64 messages, Nanos now);

 private:
  Nanos began_at_;
  Nanos next_at_;
  bool shown_ = false;
};

// With --log-format json, stderr is a wrapper that has no descriptor, and so gets no bar.
ProgressBar::ProgressBar()
    : began_at_(steady_now()), next_at_(isatty(fileno(stderr)) != 0 ? began_at_ + 300 * kMillisecond : kNever) {}

ProgressBar::~ProgressBar() {
  if (shown_) std::fputs("\r\x1B[K", stderr);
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

}  // namespace

void read_to_end(const Ingest& ingest, const Step& step) {
  ProgressBar bar;
  for (Idler idler; !ingest.finished();) {
    if (stop_requested()) throw Stopped();
    const Nanos now = steady_now();
    idler.after(step(now), now);
    bar.update(ingest.source().progress(), ingest.totals().messages, now);
  }
}

}  // namespace depthwall::cli
