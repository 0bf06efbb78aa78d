// The link's unit: a header, and two parts that are cut from a venue's table. docs/formats.md describes the layout.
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

// Subscribers that are equally far on share the first. The second has each one's own choice of depth and trades.
enum Part : u8 { kSummaryPart, kDepthPart };
inline constexpr std::array kParts{kSummaryPart, kDepthPart};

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
  std::array<u8, 2> is_apart;  // For each part.
  u32 reserved;
  std::array<u32, kColumns> rows;
  std::array<u64, 2> part_checksums;

  [[nodiscard]] u64 bytes_of(Part part) const {
    const CutResult whole{rows};
    const u64 summaries = whole.words_before(kLevels) * sizeof(Word);
    return part == kSummaryPart ? summaries : whole.bytes() - summaries;
  }
};
static_assert(sizeof(FrameHeader) == 224 && std::has_unique_object_representations_v<FrameHeader>);

template <class Row>
struct Addressed {
  RowAddress address;
  Row row;
};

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

struct Frame {
  FrameHeader header;
  std::span<const ChannelInfo> channels;
  FrameRows rows;
};

using PartBytes = std::array<ByteView, 2>;

u64 checksum_of(ByteView words);

// Where each column lies. The parts must be of the lengths that the counts make.
FrameRows rows_in(const std::array<u32, kColumns>& counts, PartBytes parts);

// Fills in the header's magic, version, count of channels and checksum. Parts that go apart are left empty.
Bytes encode_frame(FrameHeader header, std::span<const ChannelInfo> channels, PartBytes parts);

// Checks every byte against its checksum, and every field that a receiver indexes or divides with. `apart` has the
// messages that came just before. Returns the fault, or nothing; `frame` borrows the bytes.
std::string decode_frame(ByteView message, std::span<const ByteView> apart, Frame& frame);

inline constexpr std::string_view kFailedChecksum = "a frame failed its checksum";

}  // namespace depthwall
