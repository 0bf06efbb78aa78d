// Questions with one answer.
#include "common/client/connection.hpp"

namespace depthwall::client {
namespace {

constexpr std::chrono::seconds kAnswerWait{5};

control::Reply ask(const Servers& servers, const control::Request& request, control::Reply::KindCase expected) {
  const std::vector<Endpoint> endpoints = endpoints_of(servers);
  check_size(request);
  std::string problems;
  std::size_t refusals = 0;
  for (const Endpoint& endpoint : endpoints) {
    const Clock::time_point began = Clock::now();
    Connection connection(endpoint);
    connection.send(request);
    std::optional<Answer> answer = connection.receive(began + kSilenceMax);
    const bool is_worth_waiting = connection.was_admitted() || &endpoint == &endpoints.back();
    if (!answer && is_worth_waiting) answer = connection.receive(began + kAnswerWait);
    if (answer && answer->reply.kind_case() == expected) return std::move(answer->reply);
    const bool is_refusal = answer && answer->reply.has_error();
    refusals += is_refusal ? 1 : 0;
    problems += (problems.empty() ? "" : "; ") + endpoint.address + ": ";
    problems += is_refusal ? answer->reply.error() : "no answer";
  }
  if (refusals == endpoints.size()) throw Refused(problems);
  throw Error(problems);
}

}  // namespace

control::Status status(const Servers& servers) {
  control::Request request;
  request.mutable_status();
  return ask(servers, request, control::Reply::kStatus).status();
}

control::Books books(const Servers& servers, const control::BooksRequest& request) {
  control::Request whole;
  *whole.mutable_books() = request;
  return std::move(*ask(servers, whole, control::Reply::kBooks).mutable_books());
}

}  // namespace depthwall::client
