// The schemas that are made otherwise from a file than for a stream.
#pragma once

#include "node/rows/schema_rows.hpp"

namespace depthwall::exports {

std::unique_ptr<SchemaRows> make_tick_rows(VenueRows& rows, const Backend& backend);
std::unique_ptr<SchemaRows> make_bar_rows(VenueRows& rows);

}  // namespace depthwall::exports
