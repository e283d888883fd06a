#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "blanch/core/error.hpp"
#include "blanch/core/types.hpp"

namespace blanch::detail {

/// Keeps its keys in the order written, so that a file starts with its format and version.
using Json = nlohmann::ordered_json;

/// A place in a JSON document. Reading it as something that it is not fails with its path.
class JsonField {
public:
    explicit JsonField(const Json& value, std::string path = "")
        : value_(&value), path_(std::move(path)) {}

    [[nodiscard]] bool has(const std::string& key) const { return value_->contains(key); }

    [[nodiscard]] JsonField operator[](const std::string& key) const {
        require(value_->is_object(), "must be an object");
        const std::string path = path_.empty() ? key : path_ + "." + key;
        if (!has(key)) fail(path + " is missing");
        return JsonField(value_->at(key), path);
    }

    /// A misspelt key must not pass for an absent one.
    void allow_only(std::initializer_list<std::string_view> keys) const {
        require(value_->is_object(), "must be an object");
        for (const auto& member : value_->items()) {
            if (std::ranges::find(keys, member.key()) != keys.end()) continue;
            const Json start = member.key().substr(0, 40);
            require(false, "has the unknown field " +
                               start.dump(-1, ' ', true, Json::error_handler_t::replace));
        }
    }

    [[nodiscard]] std::vector<JsonField> elements(std::size_t at_most) const {
        require(value_->is_array(), "must be an array");
        require(value_->size() <= at_most, "has " + std::to_string(value_->size()) +
                                               " elements, but the limit is " +
                                               std::to_string(at_most));
        std::vector<JsonField> fields;
        for (const Json& element : *value_) {
            fields.emplace_back(element, path_ + "[" + std::to_string(fields.size()) + "]");
        }
        return fields;
    }

    [[nodiscard]] bool is_null() const noexcept { return value_->is_null(); }

    [[nodiscard]] std::string text() const {
        require(value_->is_string(), "must be a string");
        return value_->get<std::string>();
    }

    [[nodiscard]] double number() const {
        require(value_->is_number(), "must be a number");
        return value_->get<double>();
    }

    template <Sample T>
    [[nodiscard]] std::vector<T> numbers() const {
        require(value_->is_array(), "must be an array of numbers");
        std::vector<T> values;
        for (const Json& element : *value_) {
            require(element.is_number(), "must hold only numbers");
            const auto value = element.get<double>();
            require(std::abs(value) <= (std::numeric_limits<T>::max)(), "has too large a number");
            values.push_back(static_cast<T>(value));
        }
        return values;
    }

    /// An array of arrays, each of which becomes a column.
    template <Sample T>
    [[nodiscard]] Matrix<T> columns(std::size_t at_most) const {
        const std::vector<JsonField> fields = elements(at_most);
        if (fields.empty()) return {};
        const std::size_t rows = fields.front().value_->size();
        std::vector<T> values;
        for (const JsonField& field : fields) {
            const std::vector<T> column = field.numbers<T>();
            field.require(column.size() == rows, "must be as long as the first of its array");
            values.insert(values.end(), column.begin(), column.end());
        }
        return Eigen::Map<Matrix<T>>(values.data(), to_index(rows), std::ssize(fields));
    }

    void require(bool holds, std::string_view otherwise) const {
        if (!holds) fail((path_.empty() ? "the model" : path_) + " " + std::string(otherwise));
    }

private:
    const Json* value_;
    std::string path_;
};

}  // namespace blanch::detail
