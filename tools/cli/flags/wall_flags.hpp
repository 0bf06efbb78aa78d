// The settings of a wall, for `wall` and `demo`.
#pragma once

#include "tools/cli/flags/link_flags.hpp"
#include "tools/cli/flags/shared_flags.hpp"
#include "tools/cli/flags/web_flags.hpp"
#include "wall/wall.hpp"

namespace depthwall::cli {

struct WallFlags {
  WallConfig config;
  std::string size;
  std::string viewport;
  std::string panels;
  std::string place;
  u32 bezel = 0;
  std::string listen;
  std::vector<std::string> peers;
  std::string panel_link = "auto";
  double seconds = -1;
  std::string screenshot;
  bool copy_vertices = false;
  WebFlags web;
  KeyFlags keys;
  AccessFlags access;
  MetricsFlags metrics;
  BackendFlags backend;

  void add_to(Flags& flags);

  // Checks the flags and completes the config.
  void resolve();

  // The rest of it, which may start a thread.
  void resolve_access();

  [[nodiscard]] Nanos duration() const { return seconds < 0 ? kNever : static_cast<Nanos>(seconds * kSecond); }

 private:
  void resolve_canvas();
  void resolve_panels();
  void resolve_remote();
};

// A line for each venue that is not live or closed or has incomplete books, and each source that never answered.
std::vector<std::string> suspicions_on(Wall& wall);

}  // namespace depthwall::cli
