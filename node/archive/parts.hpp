// The files of a recording. After day.pcap come day.0001.pcap and so on, and any of them may be compressed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/base/calendar.hpp"

namespace depthwall::archive {

// A recording goes by its first part's name, without the ending that compression adds.
struct PartName {
  std::string recording;
  u32 number = 0;

  // As a later part, if the name has a number; that may also be a date, or anything else.
  static PartName of(const std::string& path);

  [[nodiscard]] std::string path() const;
};

// Those that exist, by number.
std::map<u32, std::string> parts_of(const std::string& recording);

// In order, for a first part's path.
std::vector<std::string> parts_after(const std::string& first);

// FOLDER/VENUE-YYYY-MM-DD.pcap.
std::string recording_in(const std::string& folder, const std::string& venue, Date date);

// Those of them that have any part, in order of date.
std::vector<std::string> recordings_in(const std::string& folder, const std::string& venue);

// The hidden folder beside a capture that holds its index and checkpoints.
std::string index_folder_of(const std::string& first);

// Its writer holds a lock on it.
bool is_being_written(const std::string& part);

}  // namespace depthwall::archive
