#include "common/service/metrics_server.hpp"

#include <civetweb.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <future>
#include <limits>

#include "common/base/error.hpp"

// prometheus-cpp writes the text. Its own histograms lock and its Exposer takes no other routes, so neither is used.
namespace depthwall {
namespace {

// A connection holds a thread until it has sent its request or timed out, and a stop waits for that too.
constexpr const char* kThreads = "32";
constexpr const char* kRequestTimeoutMs = "500";

double value_of(const Meter& meter, Metrics::Kind kind) {
  if (kind == Metrics::Kind::kReal) return meter.real();
  if (kind == Metrics::Kind::kSpan) return to_seconds(static_cast<Nanos>(meter.value()));
  return static_cast<double>(meter.value());
}

prometheus::ClientMetric& add_series(prometheus::MetricFamily& family, const Labels& labels) {
  prometheus::ClientMetric& series = family.metric.emplace_back();
  for (const auto& [name, value] : labels) series.label.push_back({name, value});
  return series;
}

void copy_histogram(const Histogram& from, prometheus::ClientMetric::Histogram& into) {
  for (std::size_t i = 0; i < from.buckets.size(); ++i) {
    into.sample_count += from.buckets[i].value();
    const double bound = i < Histogram::kBoundsUs.size() ? to_seconds(Histogram::kBoundsUs[i] * kMicrosecond)
                                                         : std::numeric_limits<double>::infinity();
    into.bucket.push_back({into.sample_count, bound});
  }
  into.sample_sum = from.sum_seconds();
}

std::string exposition(const Metrics& metrics) {
  using prometheus::MetricType;
  constexpr std::array kTypes{MetricType::Counter, MetricType::Gauge, MetricType::Histogram, MetricType::Gauge,
                              MetricType::Gauge};
  std::vector<prometheus::MetricFamily> families;
  metrics.for_each([&](const std::string& name, const Metrics::Family& source) {
    prometheus::MetricFamily family{name, source.help, kTypes.at(static_cast<std::size_t>(source.kind))};
    for (const auto& [labels, meter] : source.meters) {
      prometheus::ClientMetric& series = add_series(family, labels);
      series.counter.value = series.gauge.value = value_of(meter, source.kind);
    }
    for (const auto& [labels, histogram] : source.histograms) {
      copy_histogram(histogram, add_series(family, labels).histogram);
    }
    families.push_back(std::move(family));
  });
  return prometheus::TextSerializer().Serialize(families);
}

int reply(mg_connection* connection, int status, const std::string& body) {
  const std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: {}\r\n"
      "Connection: close\r\n\r\n",
      status, mg_get_response_code_text(connection, status), body.size());
  mg_write(connection, head.data(), head.size());
  if (std::string_view(mg_get_request_info(connection)->request_method) != "HEAD") {
    mg_write(connection, body.data(), body.size());
  }
  return status;
}

}  // namespace

MetricsServer::MetricsServer(const Address& address, const Metrics& metrics, const Guests& guests)
    : by_path_{{"/metrics", &metrics}}, address_(address) {
  for (const auto& [name, series] : guests) by_path_["/metrics/" + name] = series;
  const std::string where = address.text();
  std::array<const char*, 7> options{"listening_ports",    where.c_str(),     "num_threads", kThreads,
                                     "request_timeout_ms", kRequestTimeoutMs, nullptr};
  mg_callbacks callbacks{};
  callbacks.begin_request = [](mg_connection* connection) {
    return respond(connection, mg_get_request_info(connection)->user_data);
  };
  mg_init_library(0);
  errno = 0;
  server_ = mg_start(&callbacks, this, options.data());
  if (server_ == nullptr) {
    const bool lacks_threads = errno == EAGAIN || errno == ENOMEM;
    mg_exit_library();
    if (lacks_threads) throw std::system_error(EAGAIN, std::generic_category());
    throw Failure("cannot serve metrics on {} (--metrics): the port is in use, or the address is not this host's",
                  where);
  }
  mg_server_port bound{};
  if (mg_get_server_ports(server_, 1, &bound) == 1) address_.port = static_cast<u16>(bound.port);
  systemd_.emplace(health_);
}

MetricsServer::~MetricsServer() {
  systemd_.reset();
  // CivetWeb notices a stop only when a client connects or two seconds pass.
  const std::future<void> stopping = std::async(std::launch::async, mg_stop, server_);
  while (stopping.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) {
    mg_close_connection(mg_connect_client(address_.host().c_str(), address_.port, 0, nullptr, 0));
  }
  mg_exit_library();
}

int MetricsServer::respond(mg_connection* connection, void* self) {
  const auto& server = *static_cast<const MetricsServer*>(self);
  const char* uri = mg_get_request_info(connection)->local_uri;
  const std::string_view path = uri == nullptr ? "" : uri;
  if (const auto found = server.by_path_.find(path); found != server.by_path_.end()) {
    return reply(connection, 200, exposition(*found->second));
  }
  if (path != "/healthz" && path != "/readyz") return reply(connection, 404, "try /metrics, /healthz or /readyz\n");
  if (!server.health_.advances(steady_now())) {
    return reply(connection, 503, "the loop has stalled\n");
  }
  if (path == "/readyz" && !server.health_.is_ready()) {
    return reply(connection, 503, "no venue is live or closed\n");
  }
  return reply(connection, 200, "ok\n");
}

}  // namespace depthwall
