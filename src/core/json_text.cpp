#include "core/json_text.h"

#include <nlohmann/json.hpp>

#include "core/strings.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxDepth = 64;
// An ordered object finds its keys by linear search, so parsing a wide one takes quadratic time.
constexpr std::size_t kMaxKeys = 2000;
constexpr std::size_t kUsualWidth = 24;

/// Builds the document, and stops at one that is too deep or too wide.
///
/// The library's own builder adds to an ordered object as it reads. Each time that object grows, all its
/// contents are deep-copied. This builder makes an object once, when the object is complete.
class JsonBuilder : public nlohmann::json_sax<Json> {
 public:
  explicit JsonBuilder(bool may_be_wide) : may_be_wide_(may_be_wide) {
    values_.reserve(kUsualWidth);
    keys_.reserve(kUsualWidth);
    starts_.reserve(kMaxDepth);
  }

  Result<Json> take() {
    return problem_.empty() ? Result<Json>(std::move(values_.front())) : Error{problem_};
  }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }

  bool key(string_t& name) override {
    keys_.push_back(name);
    if (!may_be_wide_ && values_.size() - starts_.back() >= kMaxKeys)
      problem_ = fmt::format("it has an object with more than {} fields", kMaxKeys);
    return problem_.empty();
  }

  bool end_object() override {
    const std::size_t count = values_.size() - starts_.back();
    const std::size_t first_key = keys_.size() - count;
    Json::object_t object;
    object.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::string& name = keys_[first_key + i];
      Json& field = count > kMaxKeys ? object.emplace_back(name, nullptr).second : object[name];
      field = std::move(values_[starts_.back() + i]);
    }
    keys_.resize(first_key);
    return close(std::move(object));
  }

  bool end_array() override {
    const auto first = values_.begin() + static_cast<std::ptrdiff_t>(starts_.back());
    return close(Json::array_t(std::make_move_iterator(first), std::make_move_iterator(values_.end())));
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string message = text_after(error.what(), "] ", "\n");
    problem_ = "it is not JSON: " + printable(message.substr(0, message.find("; last read")));
    return false;
  }

 private:
  bool add(Json value) {
    values_.push_back(std::move(value));
    return true;
  }
  bool open() {
    if (starts_.size() >= kMaxDepth) problem_ = fmt::format("it nests deeper than {} levels", kMaxDepth);
    starts_.push_back(values_.size());
    return problem_.empty();
  }
  bool close(Json whole) {
    values_.resize(starts_.back());
    starts_.pop_back();
    return add(std::move(whole));
  }

  bool may_be_wide_;
  /// The values of every open list and object, and where the values of each begin.
  std::vector<Json> values_;
  Strings keys_;
  std::vector<std::size_t> starts_;
  std::string problem_;
};

Result<Json> build_json(std::string_view text, bool may_be_wide) {
  if (trim(text).empty()) return fail("it is empty");
  JsonBuilder builder(may_be_wide);
  Json::sax_parse(text, &builder);
  return builder.take();
}

}  // namespace

Result<Json> parse_json(std::string_view text) { return build_json(text, false); }
Result<Json> parse_wide_json(std::string_view text) { return build_json(text, true); }

std::string dump_json(const Json& json, bool pretty) {
  return json.dump(pretty ? 2 : -1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace ortvet
