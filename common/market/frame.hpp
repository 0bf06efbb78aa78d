// The link's unit: a header, and three parts that are cut from a venue's table. docs/formats.md describes the layout.
#pragma once

#include <span>
#include <string>

#include "common/base/bytes.hpp"
#include "common/market/venue_head.hpp"

namespace depthwall {

inline constexpr u32 kFrameMagic = 0x4B4C5744;  // "DWLK"
inline constexpr u16 kLinkVersion = 6;
inline constexpr std::size_t kFrameBytesMax = std::size_t{3} << 29;  // Above the snapshot of a venue at every limit.

enum class FrameKind : u8 { kUpdate, kSnapshot };

// The venue's ChannelInfos follow it, and then any part that did not come as a message of its own just before.
struct FrameHeader {
  u32 magic;
  u16 version;
  FrameKind kind;
  u8 lacks_sources;     // The sender has a source that has never answered, so the market is partial.
  u64 checksum;         // Of the rest of the header, and the channels.
  u64 number;           // Counts a venue's frames on this connection.
  Nanos received_unix;  // When the node got the oldest packet behind this frame, or zero.
  Nanos sent_unix;
  VenueInfo info;
  u64 session;
  u64 log;  // This and the next are where to ask for trades to go on from, after a broken connection.
  u64 logged;
  u64 log_gaps;  // It changes when trades have been missed.
  u32 interest;  // The number of the Interest that the depth follows; zero when none does.
  u16 restarts;
  u16 hops;
  u16 channels;
  std::array<u8, 3> is_apart;  // For each part.
  std::array<u8, 3> reserved;
  std::array<u32, kColumns> rows;
  std::array<u64, 3> part_checksums;

  [[nodiscard]] u64 bytes_of(Part part) const {
    u64 words = 0;
    for (u32 column = 0; column < kColumns; ++column) {
      if ((kPartColumns[part] & column_bit(column)) != 0) words += u64{rows[column]} * words_on_link(column);
    }
    return words * sizeof(Word);
  }
};
static_assert(sizeof(FrameHeader) == 240 && std::has_unique_object_representations_v<FrameHeader>);

struct FrameRows {
  std::span<const Addressed<Listing>> listings;
  std::span<const Addressed<Quote>> quotes;
  std::span<const Addressed<Totals>> totals;
  std::span<const Addressed<Notices>> notices;
  std::span<const Addressed<Level>> levels;
  std::span<const Addressed<Level>> wide_levels;
  std::span<const Addressed<Bar>> bars;
  std::span<const Trade> trades;  // In no order.
};

using PartBytes = std::array<ByteView, kParts.size()>;

struct Frame {
  FrameHeader header;
  std::span<const ChannelInfo> channels;
  FrameRows rows;  // Of the parts that have been read.
  PartBytes parts;
};

u64 checksum_of(ByteView words);

// Where each column lies. Each part is of the length that the counts make, or else is left empty.
FrameRows rows_in(const std::array<u32, kColumns>& counts, PartBytes parts);

// Fills in the header's magic, version, count of channels and checksum. Parts that go apart are left empty.
Bytes encode_frame(FrameHeader header, std::span<const ChannelInfo> channels, PartBytes parts);

// These return the fault, or nothing, and `frame` borrows the bytes. The first checks the header and finds the parts,
// without reading them; `apart` has the messages that came just before.
std::string open_frame(ByteView message, std::span<const ByteView> apart, Frame& frame);
// Checks every byte of some parts against its checksum, and every row, and then fills in their rows.
std::string read_parts(Frame& frame, std::span<const Part> parts = kParts);

inline constexpr std::string_view kFailedChecksum = "a frame failed its checksum";
inline constexpr std::string_view kOutOfRange = "a frame with a field out of range";

}  // namespace depthwall
