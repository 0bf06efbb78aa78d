// What one of `doctor`'s checks found.
#pragma once

#include <span>
#include <string>

#include "common/base/portable.hpp"

namespace depthwall::doctor {

enum class Verdict : u8 {
  kOk,
  kSkipped,  // It does not apply to this host.
  kWarning,  // Depthwall runs, but slower, less exactly, or without one feature.
  kFailed,
};

struct Finding {
  std::string check;
  Verdict verdict;
  std::string found;
  std::string fix;  // For every warning and failure.
};

std::string as_table(std::span<const Finding> findings);
std::string as_json(std::span<const Finding> findings);

}  // namespace depthwall::doctor
