// The folders of --archive, in which a wall finds the heat of times before it started.
#pragma once

#include "tools/cli/wall_files.hpp"
#include "tools/replay/heat_files.hpp"

namespace depthwall::cli {

// Only nodes' recordings count, and there may be none as yet. Throws Failure for a path that is not a folder.
ArchivedHeat heat_of_folders(const std::vector<std::string>& folders, const ReplayFlags& flags,
                             replay::CurrentSpelling spelling);

}  // namespace depthwall::cli
