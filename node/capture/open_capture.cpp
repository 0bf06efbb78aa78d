#include "node/capture/open_capture.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "node/archive/archive_source.hpp"
#include "node/archive/frames.hpp"
#include "node/archive/parts.hpp"
#include "node/capture/binary_file_source.hpp"
#include "node/capture/file_date.hpp"
#include "node/capture/pcap_source.hpp"
#include "node/capture/record_file_source.hpp"

namespace depthwall {
namespace {

using namespace std::string_view_literals;

// Empty when it is nothing that we recognise.
std::string_view other_format(ByteView start) {
  const std::string_view text(reinterpret_cast<const char*>(start.data()), std::min<std::size_t>(start.size(), 512));
  constexpr std::array<std::pair<std::string_view, std::string_view>, 13> kSignatures{{
      {"PK\x03\x04", "a zip archive; unpack it first"},
      {"BZh", "bzip2 data; pipe it through bzip2 -dc"},
      {"\xFD\x37zXZ", "xz data; pipe it through xz -dc"},
      {"\x04\x22\x4D\x18", "lz4 data; pipe it through lz4 -dc"},
      {"\x1F\x8B", "gzip data that was compressed again; unpack one layer first"},
      {"\x28\xB5\x2F\xFD", "zstd data that was compressed again; unpack one layer first"},
      {"version https://git-lfs", "a Git LFS pointer; run git lfs pull"},
      {"snoop\0"sv, "a snoop capture; convert it with editcap"},
      {"GMBU", "a Network Monitor capture; convert it with editcap"},
      {"\x34\xCD\xB2\xA1", "a modified pcap; convert it with editcap -F pcap"},
      {"%PDF", "a PDF document"},
      {"\xFF\xFE", "UTF-16 text"},
      {"\xFE\xFF", "UTF-16 text"},
  }};
  for (const auto& [signature, what] : kSignatures) {
    if (text.starts_with(signature)) return what;
  }
  if (is_itch_4_file(start)) return "ITCH 4.1, an older version; only ITCH 5.0 and 5.2 are supported";
  if (text.size() > 262 && text.substr(257, 5) == "ustar") return "a tar archive; unpack it first";
  if (!std::ranges::all_of(text, [](unsigned char c) { return c >= ' ' || std::isspace(c) != 0; })) return {};
  const std::size_t first = text.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  if (first != std::string_view::npos && text[first] == '<')
    return "an HTML or XML page, perhaps from a failed download";
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const bool itch_3 = text.size() > 6 && text[0] == 'T' && std::ranges::all_of(text.substr(1, 5), is_digit);
  return itch_3 ? "ITCH 3, an older version; only ITCH 5.0 and 5.2 are supported" : "text";
}

}  // namespace

std::unique_ptr<PacketSource> open_capture(const std::string& path, std::optional<Feed> feed, double speed,
                                           CaptureChoice choice) {
  if (choice.date == kNoDate) choice.date = date_in_name(path);
  auto stream = std::make_unique<InputStream>(path);
  const ByteView start = stream->peek_waiting(512);
  if (start.empty()) {
    if (stream->damage().empty()) throw Failure("{} is empty", stream->name());
    throw Failure("{}: {}", stream->name(), stream->damage());
  }
  if (is_record_file(start)) return open_record_file_source(std::move(stream), feed, speed, choice);
  if (feed && !has_lines(*feed)) throw Failure("{} is not a {} file", stream->name(), name_of(*feed));
  if (is_packet_capture(start)) {
    const bool finds_parts = choice.later_parts.empty() && path != "-";
    stream->continue_with(finds_parts ? archive::parts_after(path) : choice.later_parts);
    return archive::is_nodes_archive(start) ? archive::open_archive(std::move(stream), feed, speed, choice)
                                            : open_pcap_source(std::move(stream), feed, speed, choice);
  }

  const std::string_view other = other_format(start);
  if (!other.empty()) throw Failure("{} is not a market-data capture: it looks like {}", stream->name(), other);
  if (feed && feed != kMessageFileFeed)
    throw Failure("{} is not a pcap file, which --feed {} needs", stream->name(), name_of(*feed));
  const std::optional<FileFraming> framing = framing_of(start);
  if (!feed && !framing) {
    throw Failure(
        "{} is not a market-data capture: it looks like neither pcap, pcapng nor a file of ITCH 5.0 or 5.2 messages",
        stream->name());
  }
  if (choice.address) throw UsageError("--address needs a packet capture, and {} has no addresses", stream->name());
  return open_binary_file_source(std::move(stream), framing.value_or(FileFraming::kLengths), speed, choice.date);
}

}  // namespace depthwall
