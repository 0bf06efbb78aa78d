// The captures that a command is given: files and folders in any order, sorted into venues and days.
#pragma once

#include <string>
#include <vector>

#include "node/capture/open_capture.hpp"
#include "node/sequence/time/asked_time.hpp"

namespace depthwall::cli {

inline constexpr std::size_t kCaptureVenuesMax = 16;

struct ListedCapture {
  std::string path;
  std::string venue;  // As given, until its capture has been looked at.
  std::optional<SessionSpan> first_session;
  bool has_receive_times = false;
  std::vector<std::string> later_parts;

  [[nodiscard]] std::unique_ptr<PacketSource> open(std::optional<Feed> feed, CaptureChoice choice) const;
};

// A folder stands for the files in and below it, but for hidden ones. A recording's parts are one capture. `venues` are
// none, one for all, or one for each path.
std::vector<ListedCapture> list_captures(const std::vector<std::string>& paths, const std::vector<std::string>& venues);

// Reads the start of each. Returns each venue's captures in the order of their times.
std::vector<std::vector<ListedCapture>> sort_into_venues(std::vector<ListedCapture> captures, std::optional<Feed> feed,
                                                         const CaptureChoice& choice);

// Of a venue's captures: the last, or the last to begin by the TIME that `flag` gave.
const ListedCapture& day_asked_for(const std::vector<ListedCapture>& days, const std::string& at,
                                   std::string_view flag);

}  // namespace depthwall::cli
