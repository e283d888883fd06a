// The text of a reference track, as people and spreadsheets save it.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include "pitch/reference_track.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

using Cells = std::vector<std::string_view>;

/// How far from the recording's ends a track may start and stop: analysis frames have a length.
constexpr double end_tolerance_s = 0.05;
constexpr double highest_reference_hz = 20'000;

std::string_view trimmed(std::string_view text, std::string_view unwanted) {
    text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
    return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

/// Tabs or semicolons, else commas, else spaces. A tab at the end counts only in a table of tabs.
char separator_of(std::string_view line, char table_separator) {
    line = trimmed(line, table_separator == '\t' ? " " : " \t");
    char separator = ' ';
    for (const char stronger : {',', ';', '\t'}) {
        if (line.find(stronger) != std::string_view::npos) separator = stronger;
    }
    return separator;
}

Cells cells_of(std::string_view line, char separator) {
    line = trimmed(line, " ");
    Cells cells;
    bool quoted = false;
    for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
        if (i < line.size() && line[i] == '"') quoted = !quoted;
        if (i < line.size() && (quoted || line[i] != separator)) continue;
        if (i > start || separator != ' ') {
            cells.push_back(trimmed(line.substr(start, i - start), " \t\""));
        }
        start = i + 1;
    }
    return cells;
}

/// The number of cells up to the last one that holds something.
std::size_t filled_width(const Cells& cells) {
    std::size_t width = cells.size();
    while (width > 0 && cells[width - 1].empty()) --width;
    return width;
}

bool is_word(std::string_view cell, std::string_view lower_case) {
    return std::ranges::equal(cell, lower_case, {},
                              [](unsigned char letter) { return std::tolower(letter); });
}

/// A comma within a cell is a decimal one: no pitch is written with a thousands separator.
std::optional<double> number_in(std::string_view cell) {
    std::string text(cell.substr(cell.starts_with('+') ? 1 : 0));
    std::ranges::replace(text, ',', '.');
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
        return {};
    return value;
}

bool is_number(std::string_view cell) { return number_in(cell).has_value(); }

/// Which cells hold what.
struct Layout {
    std::size_t time = 0;
    std::size_t pitch = 1;
    std::size_t columns = 2;
};

std::optional<Layout> header_in(const Cells& cells) {
    const auto column = [&](std::string_view name) {
        const auto is_named = [&](std::string_view cell) { return is_word(cell, name); };
        return static_cast<std::size_t>(std::ranges::find_if(cells, is_named) - cells.begin());
    };
    const Layout layout{column("time_s"), column("f0_hz"), filled_width(cells)};
    if (layout.time == cells.size() || layout.pitch == cells.size()) return {};
    return layout;
}

class ReferenceParser {
public:
    ReferenceParser(const std::string& name, double duration_s)
        : name_(name), duration_s_(duration_s) {}

    void add_line(std::string_view line) {
        ++line_;
        if (line.find('\0') != std::string_view::npos) reject("not UTF-8 text; save it as that");
        const char separator = separator_of(line, separator_);
        const Cells cells = cells_of(line, separator);
        if (filled_width(cells) == 0 || line.starts_with("# ")) return;
        if (!layout_) separator_ = separator;
        if (const std::optional<Layout> header = header_in(cells)) {
            layout_ = header;
        } else if (layout_ || std::ranges::any_of(cells, is_number)) {
            // Only lines of words, and only above the table, pass for a title.
            layout_ = layout_.value_or(Layout());
            add_row(cells, *layout_);
        }
    }

    ReferenceTrack finish() {
        if (track_.empty()) fail_on(name_, "no rows of time_s and f0_hz");
        line_ = last_row_line_;
        if (track_.back().time_s < duration_s_ - end_tolerance_s) {
            reject(wrong_length("ends at", track_.back().time_s));
        }
        return std::move(track_);
    }

private:
    [[noreturn]] void reject(const std::string& cause) const {
        fail_on(name_, fmt::format("line {}: {}", line_, cause));
    }

    [[nodiscard]] std::string wrong_length(std::string_view verb, double time_s) const {
        return fmt::format(
            "wrong length: the track {} {:g} s, but the recording runs from 0 to {:.2f} s", verb,
            time_s, duration_s_);
    }

    [[nodiscard]] double value_of(std::string_view column, std::string_view cell) const {
        const std::optional<double> value = number_in(cell);
        if (!value) reject(fmt::format("{} is \"{}\", not a number", column, cell.substr(0, 40)));
        return *value;
    }

    void add_row(const Cells& cells, const Layout& layout) {
        if (cells.size() <= std::max(layout.time, layout.pitch) ||
            filled_width(cells) > layout.columns) {
            reject(fmt::format("expected {} columns, with time_s and f0_hz, but found {}",
                               layout.columns, cells.size()));
        }
        const double time_s = value_of("time_s", cells[layout.time]);
        const std::string_view pitch = cells[layout.pitch];
        const bool is_blank = pitch.empty() || is_word(pitch, "nan") || is_word(pitch, "-nan");
        const double f0_hz = is_blank ? 0 : value_of("f0_hz", pitch);
        if (f0_hz != -1 && (f0_hz < 0 || f0_hz > highest_reference_hz)) {
            reject(fmt::format("f0_hz is {:g}, but must be a pitch, 0 (unvoiced) or -1 (left out)",
                               f0_hz));
        }
        if (track_.empty() && (time_s < 0 || time_s > end_tolerance_s)) {
            reject(wrong_length("starts at", time_s));
        }
        if (!track_.empty() && time_s <= track_.back().time_s) {
            reject(fmt::format("time_s is {:g}, but must be later than the row before", time_s));
        }
        if (time_s > duration_s_ + end_tolerance_s) reject(wrong_length("goes on to", time_s));
        track_.push_back({time_s, f0_hz});
        last_row_line_ = line_;
    }

    const std::string& name_;
    double duration_s_;
    std::size_t line_ = 0;
    std::size_t last_row_line_ = 0;
    char separator_ = '\t';
    std::optional<Layout> layout_;
    ReferenceTrack track_;
};

}  // namespace

ReferenceTrack parse_reference(std::string_view text, const std::string& name, double duration_s) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    ReferenceParser parser(name, duration_s);
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        parser.add_line(line);
        text.remove_prefix(line.size());
        if (text.starts_with('\r')) text.remove_prefix(1);
        if (text.starts_with('\n')) text.remove_prefix(1);
    }
    return parser.finish();
}

}  // namespace blanch::cli
