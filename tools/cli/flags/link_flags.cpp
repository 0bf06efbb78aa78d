#include "tools/cli/flags/link_flags.hpp"

#include "common/base/error.hpp"
#include "common/service/key_files.hpp"
#include "tools/cli/flags/shared_flags.hpp"
#include "tools/cli/key_ring.hpp"

namespace depthwall::cli {

void KeyFlags::add_own_to(Flags& flags) { flags.add("--key", key, "F.key", "Its secret key, from `depthwall keygen`"); }

void KeyFlags::add_to(Flags& flags) {
  add_own_to(flags);
  flags.add("--server-key", server_keys, "F.pub|HEX|none",
            "The public key of every server, or of each in turn; by default, that of --key");
}

CurrentKeys KeyFlags::towards(const std::string& server_key) const {
  if (key.empty()) return {};
  if (!ring) ring = std::make_shared<KeyRing>(key);
  return ring->towards(server_key);
}

std::vector<Endpoint> KeyFlags::endpoints(const std::vector<std::string>& addresses, std::string_view setting) const {
  if (server_keys.size() > 1 && server_keys.size() != addresses.size()) {
    throw UsageError("give one --server-key for all, or one for each {}", setting);
  }
  const CurrentKeys own = towards();
  std::vector<Endpoint> servers;
  for (const std::string& address : addresses) {
    const std::string server = server_keys.empty() ? "" : server_keys[servers.size() % server_keys.size()];
    CurrentKeys& keys = servers.emplace_back(Address::parse(address, setting)).keys;
    if (server == "none") continue;
    if (!own && !server.empty()) throw UsageError("--server-key needs --key, a secret key that the server allows");
    keys = towards(server);
  }
  return servers;
}

void AccessFlags::add_to(Flags& flags) {
  flags.add("--allow", allow, "F", "Lines of `read KEY NAME` or `control KEY NAME`, followed as they change");
  flags.add("--insecure", insecure, "Listen beyond loopback without keys");
  flags.add("--trusted-fabric", trusted_fabric,
            "With keys, still use GPU-memory links and NCCL, which are not encrypted");
}

Access AccessFlags::access(const Address& listen, const KeyFlags& keys) const {
  if (insecure && !allow.empty()) throw UsageError("give either --allow or --insecure");
  const CurrentKeys own = insecure ? nullptr : keys.towards();
  if (!own && !allow.empty()) throw UsageError("--allow needs --key, this service's own from `depthwall keygen`");
  if (!own && !listen.is_loopback()) {
    if (!insecure) {
      throw UsageError(
          "--listen {} is beyond loopback; give --key F.key, which `depthwall keygen` makes, or --insecure",
          listen.text());
    }
    log_warning("--insecure: anyone who can reach {} is admitted", listen.text());
  }
  return {own, std::make_shared<AllowList>(allow)};
}

void ListenFlags::add_to(Flags& flags) {
  flags.add("--listen", listen, "ADDR", "Where subscribers and `status` connect");
  flags.add("--ucx-port", ucx_port, 0, 65535, "The link's port on the same host; by default the system chooses");
  access.add_to(flags);
}

Address ListenFlags::address() const {
  if (listen.empty()) throw UsageError("--listen is missing; give the HOST:PORT to serve on, such as 127.0.0.1:7000");
  return Address::parse(listen, "--listen", true);
}

void LinkMemoryFlag::add_to(Flags& flags) {
  flags.add("--link-memory", setting, "auto|host|device", "auto takes GPU memory where UCX has a direct path");
}

LinkMemory LinkMemoryFlag::choose(const Backend& backend, bool must_encrypt) const {
  require_one_of("--link-memory", setting, {"auto", "host", "device"});
  LinkMemory memory = LinkMemory::choose(setting, backend, must_encrypt);
  if (memory.insists && !memory.offers_gpu) log_warning("the link uses host memory, because {}", memory.why_host);
  return memory;
}

void SourceFlags::add_to(Flags& flags) {
  flags.add("--from", from, "ADDR", "A node's or aggregator's --listen address; may repeat");
  flags.add("--symbol-map", symbol_map, "F.csv", "Rows of venue,symbol,name for symbols that venues spell differently");
}

}  // namespace depthwall::cli
