#include "support/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "support/input_file.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

using Cells = std::vector<std::string_view>;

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

/// A comma within a cell is a decimal one: our tables need no thousands separator.
std::optional<double> number_in(std::string_view cell) {
    std::string text(cell.substr(cell.starts_with('+') ? 1 : 0));
    constexpr std::string_view typeset_minus = "\xe2\x88\x92";
    if (text.starts_with(typeset_minus)) text.replace(0, typeset_minus.size(), "-");
    std::ranges::replace(text, ',', '.');
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
        return {};
    return value;
}

bool is_number(std::string_view cell) { return number_in(cell).has_value(); }

/// Where each column is among the cells; empty unless they name all.
std::vector<std::size_t> places_in(const Cells& cells, const Cells& columns) {
    std::vector<std::size_t> places;
    for (const std::string_view column : columns) {
        const auto found = std::ranges::find_if(cells, [&](std::string_view cell) {
            const std::string word = bare_word(cell);
            return word == bare_word(column) || word == column.substr(0, column.find('_'));
        });
        if (found == cells.end()) return {};
        places.push_back(static_cast<std::size_t>(found - cells.begin()));
    }
    return places;
}

}  // namespace

std::string read_text(const std::string& path, std::string_view kind, std::int64_t largest_mib) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) fail_on(path, "is a folder, not a table");
    const InputFile file(path);
    std::string text;
    std::array<std::uint8_t, 16384> chunk{};
    while (std::max<std::int64_t>(file.size(), std::ssize(text)) <= largest_mib << 20) {
        const int count = file.read(chunk, std::ssize(text));
        if (count == 0) return text;
        if (count < 0) fail_on(path, "cannot read: " + std::generic_category().message(-count));
        text.append(chunk.begin(), chunk.begin() + count);
    }
    fail_on(path, fmt::format("{} may have {} MiB at most", kind, largest_mib));
}

std::string bare_word(std::string_view cell) {
    std::string word;
    for (const char character : cell) {
        const auto letter = static_cast<unsigned char>(character);
        if (std::isalnum(letter) != 0) word += static_cast<char>(std::tolower(letter));
    }
    return word;
}

TextTable::TextTable(std::string_view text, std::string name, std::vector<std::string_view> columns)
    : rest_(text), name_(std::move(name)), columns_(std::move(columns)) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
}

bool TextTable::next_row() {
    const std::size_t last_row_line = line_;
    while (!rest_.empty()) {
        if (is_row(next_line())) return true;
    }
    line_ = last_row_line;
    return false;
}

double TextTable::number(std::size_t column) const {
    const std::optional<double> value = number_in(cell(column));
    if (!value) {
        reject(fmt::format("{} is \"{}\", not a number", columns_[column],
                           cell(column).substr(0, 40)));
    }
    return *value;
}

void TextTable::reject(const std::string& cause) const {
    fail_on(name_, fmt::format("line {}: {}", line_, cause));
}

std::string_view TextTable::next_line() {
    ++line_;
    const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
    rest_.remove_prefix(line.size());
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    if (line.find('\0') != std::string_view::npos) reject("not UTF-8 text; save it as that");
    return line;
}

bool TextTable::is_row(std::string_view line) {
    const char separator = separator_of(line, separator_);
    cells_ = cells_of(line, separator);
    if (filled_width(cells_) == 0 || line.starts_with("# ")) return false;
    if (places_.empty()) separator_ = separator;
    if (std::vector<std::size_t> named = places_in(cells_, columns_); !named.empty()) {
        places_ = std::move(named);
        width_ = filled_width(cells_);
        return false;
    }
    if (places_.empty()) {
        // Only lines of words, and only above the table, pass for a title.
        if (std::ranges::none_of(cells_, is_number)) {
            title_ = cells_;
            return false;
        }
        for (width_ = 0; width_ < columns_.size(); ++width_) places_.push_back(width_);
    }
    if (cells_.size() <= std::ranges::max(places_) || filled_width(cells_) > width_) {
        reject(fmt::format("expected {} columns, with {} and {}, but found {}", width_,
                           fmt::join(columns_.begin(), columns_.end() - 1, ", "), columns_.back(),
                           cells_.size()));
    }
    return true;
}

}  // namespace blanch::cli
