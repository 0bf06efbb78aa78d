#include "common/link/ucx_context.hpp"

#include <fmt/format.h>
#include <ucs/debug/debug.h>
#include <ucs/debug/log_def.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <mutex>
#include <set>
#include <sstream>

#include "common/base/error.hpp"
#include "common/base/interfaces.hpp"
#include "common/link/transport.hpp"

namespace depthwall {
namespace ucx {
namespace {

// UCX logs to standard output, which carries our results.
ucs_log_func_rc_t log_to_stderr(const char* /*file*/, unsigned /*line*/, const char* /*function*/,
                                ucs_log_level_t level, const ucs_log_component_config_t* component, const char* format,
                                va_list arguments) {
  if (level <= component->log_level) {
    std::array<char, 1024> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    // That is our own default, when UCX_TLS leaves out shared memory.
    if (std::string_view(text.data()) == "invalid configuration: MM_ERROR_HANDLING=y") return UCS_LOG_FUNC_RC_STOP;
    std::fprintf(stderr, "ucx: %s\n", text.data());
  }
  return UCS_LOG_FUNC_RC_STOP;
}

// UCX 1.13 has no query for these. It prints "lane[1]:  4:cma/memory.0 md[4]" and "resource 1 : md 1 flags -- tcp/lo".
std::set<std::string> transports_in(const std::function<void(FILE*)>& print, std::string_view marker) {
  std::vector<char> printed(65536);
  if (FILE* stream = fmemopen(printed.data(), printed.size() - 1, "w")) {
    print(stream);
    std::fclose(stream);
  }
  std::set<std::string> names;
  std::istringstream lines(printed.data());
  for (std::string line; std::getline(lines, line);) {
    const std::size_t slash = line.find('/');
    if (line.find(marker) == std::string::npos || slash == std::string::npos) continue;
    const std::size_t start = line.find_last_of(": ", slash) + 1;
    names.insert(line.substr(start, slash - start));
  }
  return names;
}

// Left to itself, UCX would run TCP over any interface, even one that reaches only an exchange. RDMA ports all stay,
// since it checks those for itself.
std::string devices_towards(const Address& address) {
  namespace fs = std::filesystem;
  std::string devices = address.ip == INADDR_ANY ? "" : interface_towards(address);
  if (devices.empty() || devices == "lo") return "all";
  std::error_code absent;
  for (const fs::path& card : fs::directory_iterator("/sys/class/infiniband", absent)) {
    for (const fs::path& port : fs::directory_iterator(card / "ports", absent)) {
      devices += fmt::format(",{}:{}", card.filename().string(), port.filename().string());
    }
  }
  return devices;
}

bool is_at_least(unsigned major, unsigned minor) {
  std::array<unsigned, 3> loaded{};
  ucp_get_version(loaded.data(), &loaded[1], &loaded[2]);
  return loaded >= std::array{major, minor, 0U};
}

// Lets a restarted listener have its port back. UCX 1.13 takes this only from the environment, which is safe to change
// only before any thread has started.
[[gnu::constructor]] void allow_port_reuse() { setenv("UCX_TCP_CM_REUSEADDR", "y", 0); }

// UCX takes SIGHUP as it loads, to raise its log level. Only it remembers whether nohup had the signal ignored.
[[gnu::constructor]] void take_back_hang_up_signal() {
  struct sigaction action{};
  sigaction(SIGHUP, nullptr, &action);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) ucs_debug_disable_signal(SIGHUP);
}

}  // namespace

void check(ucs_status_t status, std::string_view doing) {
  if (status != UCS_OK) throw Failure("UCX failed while {}: {}", doing, ucs_status_string(status));
}

Context open_context(const Address& address) {
  static std::once_flag redirected;
  std::call_once(redirected, [] { ucs_log_push_handler(log_to_stderr); });

  ucp_config_t* read = nullptr;
  check(ucp_config_read(nullptr, nullptr, &read), "reading its settings");
  const std::unique_ptr<ucp_config_t, decltype(&ucp_config_release)> config(read, ucp_config_release);
  const auto set_default = [&](const std::string& name, const char* value) {
    if (std::getenv(("UCX_" + name).c_str()) == nullptr) check(ucp_config_modify(read, name.c_str(), value), name);
  };
  set_default("MM_ERROR_HANDLING", "y");  // Otherwise, asking to hear of dead peers gives up shared memory.
  set_default("NET_DEVICES", address.is_loopback() ? "lo" : devices_towards(address).c_str());
  // A rendezvous saves no copy here, and costs a round trip between busy threads.
  if (address.is_loopback()) set_default("RNDV_THRESH", "1M");
  // Otherwise the first connection allocates and frees GPU memory, which stops the loop until its kernel has idled out.
  if (is_at_least(1, 18)) set_default("RNDV_FRAG_MEM_TYPES", "host");

  const ucp_params_t parameters{.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_AM};
  ucp_context_h context = nullptr;
  ucs_status_t status = ucp_init(&parameters, read, &context);
  if (status == UCS_ERR_NO_DEVICE && !address.is_loopback()) {
    set_default("NET_DEVICES", "all");  // UCX passes over some kinds of interface.
    status = ucp_init(&parameters, read, &context);
  }
  check(status, "starting");
  return {context, ucp_cleanup};
}

std::string paths_of(ucp_ep_h endpoint) {
  const auto print = [&](FILE* stream) { ucp_ep_print_info(endpoint, stream); };
  return fmt::format("{}", fmt::join(transports_in(print, "lane["), ","));
}

}  // namespace ucx

UcxAbilities ucx_abilities() {
  const ucx::Context context = ucx::open_context({INADDR_ANY, 0});
  const auto print = [&](FILE* stream) { ucp_context_print_info(context.get(), stream); };
  return {ucp_get_version_string(), ucx::transports_in(print, " resource ")};
}

bool ucx_handles_gpu_memory() {
  ucp_context_attr_t attributes{.field_mask = UCP_ATTR_FIELD_MEMORY_TYPES};
  ucx::check(ucp_context_query(ucx::open_context({}).get(), &attributes), "asking what memory it handles");
  return (attributes.memory_types >> UCS_MEMORY_TYPE_CUDA & 1) != 0;
}

}  // namespace depthwall
