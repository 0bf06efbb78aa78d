// What `inspect` has found, in files or on a node, and the words that all of its outputs share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/base/clock.hpp"
#include "proto/control.pb.h"

namespace depthwall::inspect {

using Inspection = control::Inspection;

// A node's facts are another program's word, so nothing relies on their range.
struct SessionReport {
  Inspection::Session facts;
  std::string source;     // A file, or a node's address.
  std::string addresses;  // Of its lines, in a packet capture.
  std::vector<std::string> problems;
};
using Report = std::span<const SessionReport>;

std::string_view code_of(Inspection::Repair repair);    // For scripts.
std::string_view words_for(Inspection::Repair repair);  // For people.

// "A", or "file" where the input has messages and no packets.
std::string line_name(const Inspection::Session& session, const Inspection::Line& line);
std::vector<std::string> lines_of(const Inspection::Gap& gap);

// Such as "unit 3"; empty for a feed that has one sequence.
std::string channel_words(const Inspection::Session& session, u32 channel);

// Such as "XNAS itch 2026-01-02, session 000010059B".
std::string title_of(const Inspection::Session& session);

u64 gaps_in(const Inspection::Session& session);  // Listed or not.
u64 messages_in(const Inspection::Gap& gap);
double loss_of(const Inspection::Line& line);  // From 0 to 1, as is the next.
double share_first(const Inspection::Session& session, const Inspection::Line& line);

Nanos in_range(Nanos instant);
std::string format_count(u64 count);
std::string format_span(Nanos span);     // To about three figures.
std::string format_share(double share);  // As a percentage, which is 0 or 100 only if it is exactly that.
std::string count_of(u64 count, std::string_view noun);

}  // namespace depthwall::inspect
