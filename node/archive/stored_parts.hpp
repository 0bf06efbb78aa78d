// What earlier runs left of a venue's archive: the parts to reload, and those to delete.
#pragma once

#include <optional>
#include <vector>

#include "node/archive/recorder_config.hpp"
#include "proto/archive.pb.h"

namespace depthwall::archive {

// Empty unless the file can be read, and begins with one.
std::optional<Header> read_part_header(const std::string& part);

// Throws if another process is writing the recording, or any of the venue's in the folder.
void require_no_writer(const RecorderConfig& config, const std::string& venue);

// The parts of the last session that a node on these lines recorded, if it may still be in progress.
struct StoredSession {
  std::string recording;
  std::vector<std::string> parts;
};
StoredSession find_session_to_reload(const RecorderConfig& config, const Header& own);

// Deletes the venue's oldest recordings as far as the config asks, but never the `current` one. Returns the size of
// what is left.
u64 prune(const RecorderConfig& config, const std::string& venue, const std::string& current);

}  // namespace depthwall::archive
