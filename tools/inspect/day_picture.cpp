#include "tools/inspect/day_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/market/market_text.hpp"
#include "kernels/stage/palette.hpp"
#include "tools/research/canvas.hpp"

namespace depthwall::inspect {
namespace {

using research::Canvas;
using stage::kInk;
using stage::kQuietInk;
using Session = Inspection::Session;

constexpr int kWidth = 1600;
constexpr int kMargin = 24;
constexpr int kLeft = 190;  // Of the plots.
constexpr int kRight = 1290;
constexpr int kEm = 16;
constexpr int kHeadHeight = 76;
constexpr int kRateHeight = 84;
constexpr int kLossHeight = 44;
constexpr int kLaneHeight = 22;
constexpr int kSpace = 10;
constexpr int kAxisHeight = 48;
constexpr std::size_t kChannelLanesMax = 8;
constexpr std::size_t kLinesMax = 2;

stage::Colour colour_of(Inspection::Repair repair) {
  if (repair == Inspection::NONE || repair == Inspection::PENDING) return stage::kAlarm;
  return repair == Inspection::REREQUEST ? stage::kTrend : stage::kWarning;
}

std::vector<const Inspection::Tally*> repair_lanes(const Session& session) {
  std::vector<const Inspection::Tally*> lanes;
  for (const Inspection::Tally& tally : session.tallies()) {
    if (tally.repair() != Inspection::OTHER_LINE && lanes.size() < Inspection::Repair_ARRAYSIZE)
      lanes.push_back(&tally);
  }
  return lanes;
}

// Those that were affected for longest, in their order.
std::vector<const Inspection::Channel*> channel_lanes(const Session& session) {
  std::vector<const Inspection::Channel*> lanes;
  for (const Inspection::Channel& channel : session.channels()) {
    if (channel.times_affected() != 0) lanes.push_back(&channel);
  }
  std::ranges::sort(lanes, std::greater(), &Inspection::Channel::affected_ns);
  lanes.resize(std::min(lanes.size(), kChannelLanesMax));
  std::ranges::sort(lanes, {}, &Inspection::Channel::channel);
  return lanes;
}

int lines_in(const Session& session) { return std::min<int>(session.lines_size(), kLinesMax); }

int height_of(const Session& session) {
  const int line = kRateHeight + kSpace + (session.by_receive_time() ? kLossHeight + kSpace : 0);
  const auto lanes = static_cast<int>(repair_lanes(session).size() + channel_lanes(session).size());
  return kHeadHeight + lines_in(session) * line + lanes * (kLaneHeight + kSpace) + kAxisHeight;
}

std::string verdict_on(const SessionReport& report) {
  const Session& session = report.facts;
  const auto marked = std::ranges::count_if(session.channels(), &Inspection::Channel::still_affected);
  if (marked != 0) {
    return session.channels_size() > 1
               ? fmt::format("BOOKS STILL MARKED on {} of {} channels", marked, session.channels_size())
               : "BOOKS STILL MARKED";
  }
  if (!session.incomplete().empty()) return in_capitals(count_of(session.incomplete_size(), "incomplete book"));
  return report.problems.empty() ? "" : "THE INPUT IS SUSPECT";
}

class SessionPainter {
 public:
  SessionPainter(Canvas& canvas, const SessionReport& report, int top) : canvas_(canvas), report_(report), y_(top) {}

  void paint() {
    paint_head();
    double highest = 1;
    for (int line = 0; line < lines_in(session_); ++line) {
      for (const u64 messages : session_.lines(line).delivered()) highest = std::max(highest, rate_of(messages));
    }
    for (int line = 0; line < lines_in(session_); ++line) {
      paint_rate(session_.lines(line), highest);
      if (session_.by_receive_time()) paint_loss(session_.lines(line));
    }
    for (const Inspection::Tally* tally : repair_lanes(session_)) paint_repairs(*tally);
    for (const Inspection::Channel* channel : channel_lanes(session_)) paint_books(*channel);
    paint_axis();
  }

 private:
  [[nodiscard]] double rate_of(u64 messages) const { return static_cast<double>(messages) / to_seconds(interval_); }

  [[nodiscard]] int x_of(Nanos time) const {
    const double share = static_cast<double>(std::clamp<Nanos>(time - start_, 0, span_)) / static_cast<double>(span_);
    return kLeft + static_cast<int>(share * (kRight - kLeft));
  }

  [[nodiscard]] std::vector<Nanos> ticks() const {
    constexpr Nanos kTicksMax = 9;
    Nanos step = kMillisecond;
    for (const int times :
         {2,      5,      10,     20,      50,      100,     200,       500,       1000,      2000,       5000,
          10'000, 30'000, 60'000, 120'000, 300'000, 600'000, 1'800'000, 3'600'000, 7'200'000, 21'600'000, 86'400'000}) {
      if (span_ / step >= kTicksMax) step = times * kMillisecond;
    }
    std::vector<Nanos> times;
    const Nanos first = start_ + (step - new_york_time_of_day(start_) % step) % step;
    for (Nanos time = first; time <= start_ + span_ && times.size() <= kTicksMax; time += step) times.push_back(time);
    return times;
  }

  // Returns its bottom, and moves on.
  int begin_row(int height, const std::string& label, const std::vector<std::string>& notes) {
    canvas_.fill(kLeft, y_, kRight, y_ + height, stage::kHeaderGround);
    for (const Nanos tick : ticks()) canvas_.fill(x_of(tick), y_, x_of(tick) + 1, y_ + height, stage::kGround);
    canvas_.write(label, kMargin, y_ + kLaneHeight / 2, Canvas::kLeft, kEm, kInk);
    for (int y = y_ + kLaneHeight / 2; const std::string& note : notes)
      canvas_.write(note, kRight + 12, std::exchange(y, y + kLaneHeight), Canvas::kLeft, kEm - 2, kQuietInk);
    y_ += height + kSpace;
    return y_ - kSpace;
  }

  // A stretch of time is never too short to see.
  void fill_period(Nanos from, Nanos span, int top, int bottom, stage::Colour colour) {
    const int left = std::min(x_of(in_range(from)), kRight - 1);
    canvas_.fill(left, top, std::max(x_of(in_range(from) + in_range(span)), left + 1), bottom, colour);
  }

  void paint_head() {
    const std::string verdict = verdict_on(report_);
    const u64 gaps = gaps_in(session_);
    canvas_.write(title_of(session_), kMargin, y_ + 20, Canvas::kLeft, 22, kInk);
    canvas_.write(!verdict.empty() ? verdict
                  : gaps == 0      ? "no gaps"
                                   : "every gap was repaired",
                  kWidth - kMargin, y_ + 20, Canvas::kRight, 22, verdict.empty() ? kQuietInk : stage::kAlarm);
    canvas_.write(fmt::format("{}, {}, {}; from {}", count_of(session_.messages(), "message"),
                              count_of(session_.symbols(), "symbol"), count_of(gaps, "gap"), printable(report_.source)),
                  kMargin, y_ + 50, Canvas::kLeft, kEm, kQuietInk);
    y_ += kHeadHeight;
  }

  // By its square root, or the opening burst would flatten the rest.
  void paint_rate(const Inspection::Line& line, double highest) {
    std::vector<std::string> notes{
        fmt::format("root scale, to {}/s", format_count(std::llround(std::min(highest, 1e15))))};
    if (line.has_peak_second()) notes.push_back("busiest second: " + format_count(line.peak_second().messages()));
    if (session_.lines_size() > 1) notes.push_back("first for " + format_share(share_first(session_, line)));
    if (line.lead_samples() != 0) notes.push_back("and then ahead by " + format_span(line.lead_mean_ns()));
    const std::string name = session_.by_receive_time() ? "Line " + line_name(session_, line) + " rate" : "Rate";
    const int bottom = begin_row(kRateHeight, name, notes);
    for (int place = 0; place < std::min(line.delivered_size(), kWidth); ++place) {
      const auto height =
          static_cast<int>(std::ceil(std::sqrt(rate_of(line.delivered(place)) / highest) * kRateHeight));
      fill_period(start_ + place * interval_, interval_, bottom - height, bottom, stage::kRising);
    }
  }

  // On a scale of logarithms, since a tenth of a percent matters, and so does an outage.
  void paint_loss(const Inspection::Line& line) {
    constexpr double kDecades = 4;
    const int bottom = begin_row(kLossHeight, "Line " + line_name(session_, line) + " loss",
                                 {fmt::format("{} in {}", format_share(loss_of(line)), count_of(line.gaps(), "gap")),
                                  line.gaps() == 0 ? "" : "log scale, 0.01% to 100%"});
    for (int place = 0; place < std::min({line.lost_size(), line.delivered_size(), kWidth}); ++place) {
      const auto lost = static_cast<double>(line.lost(place));
      if (lost == 0) continue;
      const double share = lost / (lost + static_cast<double>(line.delivered(place)));
      const int height = std::max(2, static_cast<int>(kLossHeight * (1 + std::log10(share) / kDecades)));
      fill_period(start_ + place * interval_, interval_, bottom - height, bottom,
                  stage::with_alpha(stage::kFalling, share > 0.5 ? 0xFF : 0x90));
    }
  }

  void paint_repairs(const Inspection::Tally& tally) {
    const int bottom = begin_row(kLaneHeight, std::string(words_for(tally.repair())),
                                 {count_of(tally.gaps(), "gap") + ", " + count_of(tally.messages(), "message")});
    for (const Inspection::Gap& gap : session_.gaps()) {
      if (gap.repair() != tally.repair()) continue;
      const int x = std::min(x_of(in_range(gap.time_ns())), kRight - 2);
      canvas_.fill(x, bottom - kLaneHeight, x + 2, bottom, colour_of(gap.repair()));
    }
  }

  void paint_books(const Inspection::Channel& channel) {
    const std::string words = channel_words(session_, channel.channel());
    const int bottom =
        begin_row(kLaneHeight, words.empty() ? "Books" : "Books, " + words,
                  {count_of(channel.symbols_size(), "symbol") + " for " + format_span(channel.affected_ns())});
    for (const Inspection::Repair repair :
         {Inspection::REREQUEST, Inspection::SNAPSHOT, Inspection::REPLAY, Inspection::PENDING, Inspection::NONE}) {
      for (const Inspection::Gap& gap : session_.gaps()) {
        if (gap.channel() == channel.channel() && gap.repair() == repair)
          fill_period(gap.time_ns(), gap.duration_ns(), bottom - kLaneHeight, bottom, colour_of(repair));
      }
    }
  }

  void paint_axis() {
    const std::vector<Nanos> times = ticks();
    for (const Nanos time : times) {
      const bool is_by_days = span_ > 2 * kDay;
      const std::string text = is_by_days ? format_instant(time).substr(0, 16) : format_time_exactly(time);
      canvas_.write(text, x_of(time), y_ + 6, Canvas::kCentre, kEm - (is_by_days ? 5 : 2), kQuietInk);
    }
    canvas_.write("New York", kMargin, y_ + 6, Canvas::kLeft, kEm - 2, kQuietInk);
    canvas_.write(fmt::format("{}, by {}", session_.by_receive_time() ? "received" : "stamped", format_span(interval_)),
                  kWidth - kMargin, y_ + 6, Canvas::kRight, kEm - 2, kQuietInk);
  }

  Canvas& canvas_;
  const SessionReport& report_;
  const Session& session_ = report_.facts;
  const Nanos start_ = in_range(session_.first_heard_ns());
  const Nanos interval_ = std::clamp(session_.interval_ns(), kMillisecond, kDay);
  const Nanos span_ = std::max(in_range(session_.last_heard_ns()) - start_, interval_);
  int y_;
};

}  // namespace

Screenshot draw_days(Report report) {
  report = report.last(std::min(report.size(), kPicturedSessionsMax));
  int height = kMargin + (report.empty() ? kHeadHeight : 0);
  for (const SessionReport& session : report) height += height_of(session.facts);
  Canvas canvas({kWidth, height}, stage::kGround);
  if (report.empty()) canvas.write("No session has been heard", kMargin, height / 2, Canvas::kLeft, 22, kInk);
  int top = kMargin / 2;
  for (const SessionReport& session : report) {
    SessionPainter(canvas, session, top).paint();
    top += height_of(session.facts);
  }
  return canvas.picture();
}

}  // namespace depthwall::inspect
