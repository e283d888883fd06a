#pragma once

// Reads JSON from a file that may be anything, in bounded time and memory.

#include <array>
#include <istream>
#include <set>
#include <string>
#include <vector>

#include "blanch/io/detail/json_field.hpp"

namespace blanch::limits {

/// Every valid model fits within these.
inline constexpr std::size_t max_model_file_bytes = 64 << 20;
inline constexpr int max_model_file_depth = 16;
inline constexpr int max_model_file_values = 4'000'000;
inline constexpr int max_model_file_arrays = 20'000;
inline constexpr int max_model_file_fields = 256;

}  // namespace blanch::limits

namespace blanch::detail {

inline std::string read_bounded_text(std::istream& in) {
    std::string text;
    std::array<char, 16'384> block{};
    while (in.read(block.data(), block.size()) || in.gcount() > 0) {
        const auto count = static_cast<std::size_t>(in.gcount());
        if (text.size() + count > limits::max_model_file_bytes) {
            fail("too large for a model: the limit is " +
                 std::to_string(limits::max_model_file_bytes >> 20U) + " MiB");
        }
        text.append(block.data(), count);
    }
    if (in.bad()) fail("cannot be read");
    return text;
}

/// Watches the parser, and stops it before a small file can become a large tree.
class JsonBudget {
public:
    bool operator()(int depth, Json::parse_event_t event, const Json& /*parsed*/) {
        using Event = Json::parse_event_t;
        check(depth, limits::max_model_file_depth, "levels of nesting");
        if (event == Event::value) check(++values_, limits::max_model_file_values, "values");
        if (event == Event::array_start) check(++arrays_, limits::max_model_file_arrays, "arrays");
        if (event == Event::key || event == Event::object_start) {
            check(++fields_, limits::max_model_file_fields, "objects and fields");
        }
        return true;
    }

private:
    static void check(int count, int limit, const char* what) {
        if (count > limit) fail("not a model: more than " + std::to_string(limit) + " " + what);
    }

    int values_ = 0;
    int arrays_ = 0;
    int fields_ = 0;
};

/// Watches the parser, which would keep the last of two fields with one name.
class UniqueKeys {
public:
    void operator()(Json::parse_event_t event, const Json& parsed) {
        using Event = Json::parse_event_t;
        if (event == Event::object_start) open_objects_.emplace_back();
        if (event == Event::object_end) open_objects_.pop_back();
        if (event == Event::key && !open_objects_.back().insert(parsed.get<std::string>()).second) {
            // As ASCII, so that it can be cut anywhere.
            fail("the field " + parsed.dump(-1, ' ', true).substr(0, 40) + " appears twice");
        }
    }

private:
    std::vector<std::set<std::string>> open_objects_;
};

inline Json read_bounded_json(std::istream& in) {
    const std::string text = read_bounded_text(in);
    if (text.empty()) fail("not a model: the file is empty");
    // The parser's own messages quote the input, which may be binary and megabytes long.
    try {
        return Json::parse(
            text, [budget = JsonBudget(), keys = UniqueKeys()](int depth, Json::parse_event_t event,
                                                               const Json& parsed) mutable {
                keys(event, parsed);
                return budget(depth, event, parsed);
            });
    } catch (const Json::parse_error& error) {
        if (error.byte > text.size()) fail("not valid JSON: the file is cut short");
        fail("not valid JSON, at byte " + std::to_string(error.byte));
    } catch (const Json::out_of_range&) {
        fail("not valid JSON: a number is too large");
    }
}

}  // namespace blanch::detail
