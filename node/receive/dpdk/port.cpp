#include "node/receive/dpdk/port.hpp"

#include <fmt/format.h>

#include <thread>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "node/capture/udp_frame.hpp"

namespace depthwall::dpdk {
namespace {

u16 find_port(const std::string& name, const std::string& device) {
  u16 id = 0;
  const auto is_found = [&] { return rte_eth_dev_get_port_by_name(name.c_str(), &id) == 0; };
  if (is_found() || (rte_dev_probe(device.c_str()) == 0 && is_found())) {
    if (rte_mempool_lookup(pool_name(id, Placement::kPinned).c_str()) == nullptr) return id;
    throw UsageError("--dpdk-port {} is named twice; give each venue ports of its own", name);
  }
  std::vector<std::string> known;
  for (u16 port = 0; port < RTE_MAX_ETHPORTS; ++port) {
    std::array<char, RTE_ETH_NAME_MAX_LEN> text{};
    if (rte_eth_dev_is_valid_port(port) != 0 && rte_eth_dev_get_name_by_port(port, text.data()) == 0) {
      known.emplace_back(text.data());
    }
  }
  if (known.empty()) known.emplace_back("none; `dpdk-devbind.py --status` shows what is bound to it");
  throw Failure("DPDK cannot open --dpdk-port '{}'. Its ports: {}", printable(device), fmt::join(known, ", "));
}

rte_eth_dev_info describe(u16 port) {
  rte_eth_dev_info device{};
  if (rte_eth_dev_info_get(port, &device) != 0) throw Failure("DPDK cannot describe its port {}", port);
  return device;
}

// A driver that is not ready asks to be tried again.
int start_device(u16 port) {
  int result = rte_eth_dev_start(port);
  for (int tries = 0; result == -EAGAIN && tries < 50; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    result = rte_eth_dev_start(port);
  }
  return result;
}

Meter& drops(Metrics& metrics, const std::string& venue, const std::string& port, const std::string& cause) {
  return metrics.counter("nic_drops_total", "Frames that a DPDK port did not pass on.",
                         {{"venue", venue}, {"port", port}, {"cause", cause}});
}

}  // namespace

Port::Port(const std::string& device, const LinesConfig& lines, const DpdkConfig& config, const Backend& backend,
           Metrics& metrics)
    : name_(device.substr(0, device.find(','))),
      id_(find_port(name_, device)),
      device_(describe(id_)),
      host_pool_(backend, Placement::kPinned, id_, device_),
      missed_(drops(metrics, lines.venue, name_, "queue_full")),
      errors_(drops(metrics, lines.venue, name_, "error")),
      unallocated_(drops(metrics, lines.venue, name_, "no_buffer")),
      damaged_(drops(metrics, lines.venue, name_, "damaged")),
      foreign_(drops(metrics, lines.venue, name_, "other_traffic")) {
  if (config.gpu_memory) gpu_pool_.emplace(backend, Placement::kDevice, id_, device_);
  sending_pool_.reset(rte_pktmbuf_pool_create(fmt::format("depthwall_igmp_{}", id_).c_str(), 1023, 0, 0,
                                              RTE_PKTMBUF_HEADROOM + 128, SOCKET_ID_ANY));
  require(sending_pool_ ? 0 : -rte_errno, "make a pool for IGMP");
  closer_ = {nullptr, [id = id_](void* /*nothing*/) {
               rte_eth_dev_stop(id);
               rte_eth_dev_close(id);
             }};
  configure(kUdpFrameHeaderBytes + (config.vlan == 0 ? 0 : 4) + header_bytes(network_framing(lines.feed)));
  require(start_device(id_), "start");

  std::vector<u32> groups;
  for (const Address& line : lines.lines) {
    if (line.is_multicast() && std::ranges::find(groups, line.ip) == groups.end()) groups.push_back(line.ip);
  }
  admit_groups(groups);
  rte_ether_addr own{};
  require(rte_eth_macaddr_get(id_, &own), "read the address of");
  // A report may come from 0.0.0.0, though some routers ignore it.
  igmp_.emplace(IgmpMember::Identity{std::to_array(own.addr_bytes),
                                     lines.interface.is_loopback() ? 0 : lines.interface.ip, config.vlan},
                groups, [this](ByteView frame) { send(frame); });
  if (!groups.empty() && lines.interface.is_loopback()) {
    log_warning("{} joins its groups from 0.0.0.0; give its address as --interface", name_);
  }
  if (std::string_view(device_.driver_name) == "net_af_packet") {
    log_warning("{} does not count the frames that it drops; they show only as lost messages", name_);
  }
  log_info("DPDK port {} ({}) receives into {} memory, with receive times from the {}", name_, device_.driver_name,
           gpu_pool_ ? "GPU" : "host", stamp_flag_ == 0 ? "host" : "NIC");
}

Port::~Port() {
  if (igmp_) igmp_->leave();
}

void Port::require(int result, std::string_view doing) const {
  if (result < 0) throw Failure("DPDK cannot {} port {}: {}", doing, name_, rte_strerror(-result));
}

// VLAN tags are neither stripped nor filtered by the NIC, so that every device behaves alike.
void Port::configure(u16 header_bytes) {
  const bool splits = gpu_pool_ && !is_ring_device(device_);
  constexpr u64 kSplit = RTE_ETH_RX_OFFLOAD_BUFFER_SPLIT | RTE_ETH_RX_OFFLOAD_SCATTER;
  if (splits && ((device_.rx_offload_capa & kSplit) != kSplit || device_.rx_seg_capa.multi_pools == 0)) {
    throw Failure("--dpdk-gpu-memory needs a NIC that can split a packet between two pools, and {} cannot", name_);
  }
  rte_eth_conf settings{};  // NOLINT(bugprone-invalid-enum-default-initialization): DPDK asks for zeros.
  settings.rxmode.offloads = device_.rx_offload_capa & (RTE_ETH_RX_OFFLOAD_IPV4_CKSUM | RTE_ETH_RX_OFFLOAD_UDP_CKSUM |
                                                        RTE_ETH_RX_OFFLOAD_TIMESTAMP | (splits ? kSplit : 0));
  require(rte_eth_dev_configure(id_, 1, 1, &settings), "configure");
  u16 receiving = kReceiveDescriptors;
  u16 sending = 256;
  require(rte_eth_dev_adjust_nb_rx_tx_desc(id_, &receiving, &sending), "size the queues of");

  rte_eth_rxconf queue = device_.default_rxconf;
  queue.offloads = settings.rxmode.offloads;
  std::array<rte_eth_rxseg, 2> parts{};
  if (splits) {
    parts[0].split = {.mp = host_pool(), .length = header_bytes};
    parts[1].split = {.mp = gpu_pool()};
    queue.rx_seg = parts.data();
    queue.rx_nseg = parts.size();
  }
  const auto socket = static_cast<unsigned>(rte_eth_dev_socket_id(id_));
  require(rte_eth_rx_queue_setup(id_, 0, receiving, socket, &queue, splits ? nullptr : host_pool()), "receive on");
  require(rte_eth_tx_queue_setup(id_, 0, sending, socket, nullptr), "send on");

  u64 ticks = 0;
  if ((queue.offloads & RTE_ETH_RX_OFFLOAD_TIMESTAMP) != 0 && rte_eth_read_clock(id_, &ticks) != -ENOTSUP) {
    rte_mbuf_dyn_rx_timestamp_register(&stamp_offset_, &stamp_flag_);
  }
}

// The narrowest filter that the device has. One with none passes everything.
void Port::admit_groups(const std::vector<u32>& groups) const {
  if (groups.empty()) return;
  std::vector<rte_ether_addr> addresses(groups.size() + 1);
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    std::ranges::copy(multicast_mac(i < groups.size() ? groups[i] : IgmpMember::kAllHosts), addresses[i].addr_bytes);
  }
  const char* filter = "everything, having no filter";
  if (rte_eth_dev_set_mc_addr_list(id_, addresses.data(), addresses.size()) == 0) {
    filter = "its own groups";
  } else if (rte_eth_allmulticast_enable(id_) == 0) {
    filter = "all multicast";
  } else if (const int result = rte_eth_promiscuous_enable(id_); result != -ENOTSUP) {
    require(result, "enable multicast on");
    filter = "everything, in promiscuous mode";
  }
  log_info("DPDK port {} admits {}", name_, filter);
}

void Port::send(ByteView frame) {
  rte_mbuf* buffer = rte_pktmbuf_alloc(sending_pool_.get());
  if (buffer == nullptr) return;
  std::memcpy(rte_pktmbuf_append(buffer, frame.size()), frame.data(), frame.size());
  if (rte_eth_tx_burst(id_, 0, &buffer, 1) == 0) rte_pktmbuf_free(buffer);
}

void Port::pass_over(ByteView frame) {
  foreign_.add();
  if (igmp_) igmp_->hear(frame);
}

void Port::keep_house(Nanos now) {
  if (rte_eth_stats stats{}; rte_eth_stats_get(id_, &stats) == 0) {
    missed_.set(stats.imissed);
    errors_.set(stats.ierrors);
    unallocated_.set(stats.rx_nombuf);
  }
  if (!igmp_) return;
  igmp_->step(now);
  if (now < sample_at_) return;
  sample_at_ = now + kSecond;
  if (u64 ticks = 0; stamp_flag_ != 0 && rte_eth_read_clock(id_, &ticks) == 0) clock_.sample(ticks, unix_now());
  rte_eth_link link{};
  if (rte_eth_link_get_nowait(id_, &link) != 0 || (link.link_status == RTE_ETH_LINK_UP) == is_up_) return;
  is_up_ = !is_up_;
  write_log(!is_up_, fmt::format("the link of DPDK port {} is {}", name_, is_up_ ? "up" : "down"));
  if (is_up_) igmp_->rejoin();
}

}  // namespace depthwall::dpdk
