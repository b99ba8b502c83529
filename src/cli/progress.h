// A line on a terminal's standard error that appears after one second, and is wiped when the work is done.
#pragma once

#include <mutex>
#include <string>
#include <thread>

namespace ortvet {

class ProgressLine {
 public:
  explicit ProgressLine(std::string text);

  /// Any thread may call this.
  void update(std::string text);

 private:
  void show(const std::stop_token& stop);

  std::mutex mutex_;
  std::string text_;
  std::jthread thread_;
};

}  // namespace ortvet
