// A recording's frames: the lines' datagrams, and beside them repairs and notes, as datagrams to made-up addresses.
#pragma once

#include "node/capture/pcap_writer.hpp"
#include "proto/archive.pb.h"

namespace depthwall::archive {

// Of a range that is kept for documents, and so is no line's.
inline constexpr Address kNotes{0xC0000201, 9};
inline constexpr Address kFirstRepairLine{0xC0000202, 10'000};  // Each further one has the next port.

// A node's notes say how its books were built. Those of `depthwall record` say only where its parts begin and end.
enum class Author : u8 { kNode, kRecorder };

// These append a pcap record. Its checksum is left to seal().
void append_datagram(Bytes& records, ByteView payload, Nanos time, const Address& from, const Address& to);
void append_note(Bytes& records, Author author, const Note& note, Nanos time);

// Empty for any other payload. Throws if a later version wrote it.
std::optional<Note> read_note(ByteView payload);

// By the start of a capture.
bool is_nodes_archive(ByteView start);

// The first of whole pcap records.
struct Record {
  std::size_t bytes;
  Nanos time;
  UdpDatagram datagram;
};
Record first_record(ByteView records);

// Those that are not notes.
u64 count_packets(ByteView records);

// Gives each datagram its UDP checksum.
void seal(std::span<u8> records);

// Empty unless the frame is a whole datagram, with the right checksum.
std::optional<UdpDatagram> unseal(ByteView frame);

}  // namespace depthwall::archive
