// The files that a wall reads itself, each as a venue: their flags, and how they are found, named and judged.
#pragma once

#include "node/ingest.hpp"
#include "tools/cli/capture_list.hpp"
#include "tools/cli/flags/shared_flags.hpp"
#include "tools/replay/replay_file.hpp"

namespace depthwall::cli {

struct ReplayFlags {
  std::vector<std::string> files;
  std::string feed;
  std::string speed = "1";
  std::string at;
  std::string start;
  CaptureFlags capture;
  MarketFlag market;
  EngineConfig engine;

  void add_to(Flags& flags);

  // As its index must have been made.
  [[nodiscard]] archive::IndexedCapture indexed(const ListedCapture& listed) const;
};

// A folder stands for one capture of each venue in it: the last, or that of the time asked for.
std::vector<ListedCapture> list_replayed_files(const ReplayFlags& flags);

std::vector<replay::OpenedFile> open_replayed_files(const std::vector<ListedCapture>& captures,
                                                    const ReplayFlags& flags, double speed);

// Adds why its books are suspect, if it has been read to its end. Throws Failure if it could not be read.
void review_replayed_file(const replay::ReplayFile& file, const Ingest& ingest, std::vector<std::string>& suspicions);

}  // namespace depthwall::cli
