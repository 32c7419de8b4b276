#include "cli/slurm/accounts/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "cli/common/console.hpp"
#include "cli/slurm/accounts/matching.hpp"
#include "os/files.hpp"
#include "os/text_files.hpp"

namespace slipway::cli::slurm::accounts {
namespace {

constexpr std::string_view kPreamble =
    "# The accounts and users of a cluster, for `sacctmgr load`.\n"
    "# Each Account and User line is beneath the last Parent line, whose account must have come before.\n";

struct FileRequest {
  std::string path;
  std::string cluster;
  bool switched = false;
};

// The first bare word, but for `switch_name`, is the value of `bare`.
Result<FileRequest> read_request(Arguments words, std::string_view switch_name, std::string FileRequest::* bare) {
  FileRequest request;
  for (const std::string& text : words) {
    const Word word(text);
    if (equals_ignoring_case(text, switch_name)) {
      request.switched = true;
    } else if (word.is({"File", 1})) {
      request.path = *word.value;
    } else if (word.is({"Cluster", 1})) {
      request.cluster = *word.value;
    } else if (!word.value && (request.*bare).empty()) {
      request.*bare = text;
    } else {
      return refusal(" Unknown option: " + text);
    }
  }
  return request;
}

Result<> check_cluster(const AccountsView& view, const std::string& name) {
  if (name.empty() || is_this_cluster(view, name)) return {};
  return refusal(fmt::format(" Cluster {} doesn't exist.", name), "this cluster is called " + view.cluster);
}

// Not by replacing it, since it may be a pipe or /dev/stdout.
Result<> write_file(const std::string& path, std::string_view text) {
  const auto file = os::open_file(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  TRY(file);
  return os::write_all(file->get(), text);
}

std::string_view cause_of(const Error& error) {
  const std::size_t colon = error.problem.rfind(": ");
  return std::string_view(error.problem).substr(colon == std::string::npos ? 0 : colon + 2);
}

}  // namespace

Result<> dump_file(Session& /*session*/, Arguments words) {
  auto request = read_request(words, "WithQOS", &FileRequest::cluster);
  TRY(request);
  if (request->cluster.empty()) return refusal(" We need a cluster to dump.");
  const auto view = fetch_accounts();
  TRY(view);
  TRY(check_cluster(*view, request->cluster));
  if (request->path.empty()) {
    request->path = fmt::format("./{}.cfg", request->cluster);
    print(fmt::format(" No filename given, using {}.\n", request->path));
  }
  const Names lines = dump_tree(*view, request->switched);
  if (const auto written = write_file(request->path, fmt::format("{}{}\n", kPreamble, join(lines, "\n"))); !written) {
    return refusal(fmt::format("Can't open file {}, {}", request->path, cause_of(written.error())));
  }
  print_error("sacctmgr: " + join(lines, "\nsacctmgr: "));
  return {};
}

Result<> load_file(Session& session, Arguments words) {
  const auto request = read_request(words, "Clean", &FileRequest::path);
  TRY(request);
  if (request->path.empty()) return refusal(" No filename given, specify one with file=''");
  const auto text = os::read_text_file(request->path);
  if (!text) return refusal(fmt::format(" Unable to read \"{}\": {}", request->path, cause_of(text.error())));
  bool announced = false;
  return carry_out(session, [&](const AccountsView& view) -> Result<Plan> {
    TRY(check_cluster(view, request->cluster));
    if (!std::exchange(announced, true)) print(fmt::format("For cluster {}\n", view.cluster));
    return load_tree(view, *text, request->switched);
  });
}

}  // namespace slipway::cli::slurm::accounts
