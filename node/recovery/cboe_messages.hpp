// What Cboe's gap request proxy and spin servers say and are told. Each message travels in an unsequenced unit header.
#pragma once

#include "common/core/portable.hpp"

namespace depthwall::cboe {

enum Type : u8 {
  kLogin = 0x01,
  kLoginResponse,
  kGapRequest,
  kGapResponse,
  kImageAvailable = 0x80,
  kSpinRequest,
  kSpinResponse,
  kSpinFinished,
};

inline constexpr u32 kRequestMessagesMax = 100;

}  // namespace depthwall::cboe
