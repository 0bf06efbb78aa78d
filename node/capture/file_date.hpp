// The trading date that a file's name gives.
#pragma once

#include <string>

#include "common/base/calendar.hpp"

namespace depthwall {

// The first of the forms 2019-12-30, 20191230, and Nasdaq's 12302019 and S123019; or kNoDate. Folders do not count.
Date date_in_name(const std::string& path);

}  // namespace depthwall
