#include "tools/inspect/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/market/market_text.hpp"
#include "feeds/packet_header.hpp"

namespace depthwall::inspect {
namespace {

struct RepairText {
  std::string_view code;
  std::string_view words;
};

RepairText text_of(Inspection::Repair repair) {
  constexpr std::array<RepairText, Inspection::Repair_ARRAYSIZE> kTexts{{{"other_line", "other line"},
                                                                         {"rerequest", "re-request"},
                                                                         {"snapshot", "snapshot"},
                                                                         {"replay", "replay"},
                                                                         {"none", "NOT REPAIRED"},
                                                                         {"pending", "still open"}}};
  return Inspection::Repair_IsValid(repair) ? kTexts[repair] : RepairText{"unknown", "unknown"};
}

double share_of(u64 part, u64 whole) { return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole); }

}  // namespace

std::string_view code_of(Inspection::Repair repair) { return text_of(repair).code; }
std::string_view words_for(Inspection::Repair repair) { return text_of(repair).words; }

std::string line_name(const Inspection::Session& session, const Inspection::Line& line) {
  return !session.by_receive_time() ? "file" : line.line() == 0 ? "A" : "B";
}

std::vector<std::string> lines_of(const Inspection::Gap& gap) {
  std::vector<std::string> lines;
  if ((gap.lines() & 1) != 0) lines.emplace_back("A");
  if ((gap.lines() & 2) != 0) lines.emplace_back("B");
  return lines;
}

std::string channel_words(const Inspection::Session& session, u32 channel) {
  for (const Feed feed : kFeeds) {
    if (name_of(feed) == session.feed() && has_channels(feed)) return channel_name(feed, channel);
  }
  return {};
}

std::string title_of(const Inspection::Session& session) {
  return printable(fmt::format("{} {} {}{}{}", session.venue(), session.feed(),
                               session.date().empty() ? "(no date)" : session.date(),
                               session.name().empty() ? "" : ", ", session.name()));
}

u64 gaps_in(const Inspection::Session& session) {
  u64 gaps = 0;
  for (const Inspection::Tally& tally : session.tallies()) gaps += tally.gaps();
  return gaps;
}

u64 messages_in(const Inspection::Gap& gap) { return gap.last() - gap.first() + 1; }

double loss_of(const Inspection::Line& line) { return share_of(line.messages_lost(), line.messages_due()); }

double share_first(const Inspection::Session& session, const Inspection::Line& line) {
  u64 all = 0;
  for (const Inspection::Line& one : session.lines()) all += one.messages_first();
  return share_of(line.messages_first(), all);
}

Nanos in_range(Nanos instant) { return std::clamp<Nanos>(instant, 0, kLastInstant); }

std::string format_count(u64 count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string format_span(Nanos span) {
  if (span >= kHour) return fmt::format("{} h {:02} min", span / kHour, span / kMinute % 60);
  if (span >= 100 * kSecond) return fmt::format("{} min {:02} s", span / kMinute, span / kSecond % 60);
  for (const auto& [unit, name] : {std::pair{kSecond, "s"}, {kMillisecond, "ms"}, {kMicrosecond, "us"}}) {
    const int decimals = span >= 100 * unit ? 0 : span >= 10 * unit ? 1 : 2;
    if (span >= unit) return fmt::format("{:.{}f} {}", static_cast<double>(span) / unit, decimals, name);
  }
  return span == 0 ? "0" : fmt::format("{} ns", span);
}

std::string format_share(double share) {
  if (share == 0 || share == 1) return share == 0 ? "0%" : "100%";
  if (share < 0.0001 || share > 0.9999) return share < 0.5 ? "<0.01%" : ">99.99%";
  return fmt::format("{:.2f}%", 100 * share);
}

std::string count_of(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

}  // namespace depthwall::inspect
