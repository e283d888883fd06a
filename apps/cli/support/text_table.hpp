#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace blanch::cli {

/// A whole file. `kind`, as in "a reference", names it if it is too large.
std::string read_text(const std::string& path, std::string_view kind, std::int64_t largest_mib);

/// A cell's letters and digits, in lower case.
std::string bare_word(std::string_view cell);

/// Reads a table of numbers row by row, as people and spreadsheets save it. A header may name the
/// columns, with or without their units, in any order and among others.
class TextTable {
public:
    /// It refers to `text`. An error starts with `name` and the line.
    TextTable(std::string_view text, std::string name, std::vector<std::string_view> columns);

    /// False at the end.
    bool next_row();

    /// `column` counts as in the constructor.
    [[nodiscard]] std::string_view cell(std::size_t column) const {
        return cells_[places_[column]];
    }
    [[nodiscard]] double number(std::size_t column) const;

    /// The last line of words above the table that was not taken for its header.
    [[nodiscard]] std::span<const std::string_view> title() const noexcept { return title_; }

    /// Fails, and names the newest row's line.
    [[noreturn]] void reject(const std::string& cause) const;

private:
    std::string_view next_line();
    bool is_row(std::string_view line);

    std::string_view rest_;
    std::string name_;
    std::vector<std::string_view> columns_;
    std::vector<std::size_t> places_;  // Of the columns among the cells; empty above the table
    std::size_t width_ = 0;
    char separator_ = '\t';
    std::size_t line_ = 0;
    std::vector<std::string_view> cells_;
    std::vector<std::string_view> title_;
};

}  // namespace blanch::cli
