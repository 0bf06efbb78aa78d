// A fuzzer's input, read as all that an exchange's lines and repair servers say to one venue.
#pragma once

#include "common/market/records.hpp"
#include "tests/fuzz/fuzz_target.hpp"

namespace depthwall::test {

// The low four bits of a record's kind. The next bit picks one of two addresses.
enum class LineEvent : u8 {
  kPacketOnA,
  kPacketOnB,
  kMessage,  // Sent next in sequence in a sound packet, so that mutations reach the decoder.
  kWait,     // Milliseconds, squared.
  kRequestServerSays,
  kSnapshotServerSays,
  kRepairLineSays,
  kServersToggle,  // They hang up, or come back.
  kSmallTables,    // Anywhere in the input.
};

inline constexpr u32 kScriptAddresses = 2;

inline FuzzRecord line_record(LineEvent event, Bytes bytes, u32 address = 0) {
  return {static_cast<u8>(static_cast<u32>(event) | address << 4), std::move(bytes)};
}

struct ScriptedFeed {
  std::string name;
  Feed feed;
  bool has_repairs;
};

std::vector<ScriptedFeed> scripted_feeds();

// Short simulated days on faulty lines, with what their repair servers answered.
std::vector<Bytes> line_seeds(const ScriptedFeed& scripted);

class Mirror;

// Plays the input to a venue on the CPU. It must publish only valid frames, which must add up to its books, and the
// mirror must come to the same books.
void play_lines(const ScriptedFeed& scripted, ByteView input, Mirror& mirror);

}  // namespace depthwall::test
