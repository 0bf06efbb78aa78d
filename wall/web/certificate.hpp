// Tries a TLS certificate and its key before the server does, which would not say what is wrong with them.
#pragma once

#include <string>

namespace depthwall {

// Of PEM files. Throws UsageError naming the setting.
void require_certificate(const std::string& certificate, const std::string& key);

}  // namespace depthwall
