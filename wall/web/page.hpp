// The one page that a browser loads: the files of page/, the wall's shaders and its font.
#pragma once

#include <string>
#include <vector>

#include "common/base/portable.hpp"

namespace depthwall::web {

// Changes with the script or the shaders, so that a page left open across an upgrade loads itself again.
u32 page_edition();

// It draws the font, so it is worth keeping.
std::string page_html();

// The Content-Security-Policy: its own script alone, its own server alone, and frames only in these origins' pages.
std::string page_policy(const std::vector<std::string>& embedders);

}  // namespace depthwall::web
