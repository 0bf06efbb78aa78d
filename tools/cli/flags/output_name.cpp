#include "tools/cli/flags/output_name.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace depthwall::cli {
namespace {

constexpr std::string_view kFormats =
    " .CSV .TSV .JSON .JSONL .NDJSON .XML .YAML .YML .TOML .HTML .HTM .MD"
    " .PARQUET .PARQ .PQ .ARROW .FEATHER .ORC .AVRO .DBN .H5 .HDF5 .NPY .NPZ .PKL .PICKLE .MAT .RDS"
    " .XLS .XLSX .XLSM .XLSB .ODS .DB .SQLITE .SQLITE3 .DUCKDB .DOC .DOCX"
    " .PNG .JPG .JPEG .GIF .BMP .TIF .TIFF .WEBP .AVIF .HEIC .PPM .SVG .EPS .PDF .MP4 .WEBM .MOV"
    " .PCAP .PCAPNG .ERF"
    " .GZ .GZIP .TGZ .ZST .ZSTD .BZ2 .XZ .LZ4 .LZMA .BR .ZIP .7Z .RAR .TAR ";

// Such as .CSV.ZST, or empty.
std::string promised_by(std::filesystem::path name) {
  std::string endings;
  for (; name.has_extension() && kFormats.find(' ' + name.extension().string() + ' ') != std::string_view::npos;
       name = name.stem()) {
    endings.insert(0, name.extension().string());
    if (endings != ".ZST") break;  // The only compression that is written, so what it holds matters too.
  }
  return endings;
}

}  // namespace

void require_format(std::string_view setting, const std::string& path,
                    std::initializer_list<std::string_view> written) {
  const std::string promised = promised_by(in_capitals(path));
  if (promised.empty() ||
      std::ranges::any_of(written, [&](std::string_view one) { return in_capitals(one).ends_with(promised); }))
    return;
  throw UsageError("{} {}: this command does not write {} files; name it F{}", setting, printable(path),
                   path.substr(path.size() - promised.size()), fmt::join(written, " or F"));
}

}  // namespace depthwall::cli
