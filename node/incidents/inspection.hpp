// A ledger's session, with its venue's symbols, in the form that `inspect` is answered in.
#pragma once

#include <map>
#include <optional>

#include "node/incidents/ledger.hpp"
#include "proto/control.pb.h"

namespace depthwall {

struct SymbolNote {
  u8 channel = 0;
  std::optional<Nanos> incomplete_since;  // For a fault of its own.
};
using SymbolNotes = std::map<std::string, SymbolNote>;

control::Inspection::Session inspection_of(const std::string& venue, Feed feed, const Ledger::Session& session,
                                           const SymbolNotes& symbols);

}  // namespace depthwall
