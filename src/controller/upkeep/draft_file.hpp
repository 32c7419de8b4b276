#pragma once

#include <string>

#include "os/fd.hpp"

namespace slipway::controller {

// A file that only its owner can read, and that gets its name only when it is complete. Otherwise it is removed.
class DraftFile {
 public:
  static Result<DraftFile> beside(std::string target);

  DraftFile(DraftFile&& other) noexcept = default;
  DraftFile& operator=(DraftFile&& other) = delete;
  ~DraftFile();

  const std::string& path() const { return path_; }

  // Durable when it returns.
  Result<> publish(bool replace);

 private:
  DraftFile(os::Fd fd, std::string path, std::string target)
      : fd_(std::move(fd)), path_(std::move(path)), target_(std::move(target)) {}

  os::Fd fd_;
  std::string path_;
  std::string target_;
};

}  // namespace slipway::controller
