// Reads a small file that a person saved.
#pragma once

#include <string>
#include <string_view>

namespace depthwall {

// As UTF-8 with no byte-order mark; UTF-16 with one is converted. Lines end in LF or CR LF, since a lone CR
// becomes LF. Throws UsageError naming `setting`, also past 1 MiB.
std::string read_text_file(const std::string& path, std::string_view setting);

}  // namespace depthwall
