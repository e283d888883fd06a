#pragma once

// Model files: versioned JSON, as docs/model-format.md specifies. A format that has been released
// never changes; whatever needs a new field takes a new version, and the old one stays readable.
// Needs nlohmann-json and exceptions.

#include <array>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

#include "blanch/core/detail/columns.hpp"
#include "blanch/io/detail/bounded_json.hpp"
#include "blanch/models/builtin_model.hpp"

namespace blanch {

/// The version that `write_model` writes, and the newest that `read_model` reads.
inline constexpr int model_format_version = 1;

namespace detail {

inline constexpr const char* model_format_name = "blanch-model";

/// Which network the combiner's weights are for.
inline constexpr int combiner_network = 1;

inline double json_number(double value) noexcept { return value; }

/// The double with a float's own shortest digits: 0.1f is written 0.1, not 0.10000000149011612.
inline double json_number(float value) noexcept {
    std::array<char, 32> text{};
    const char* end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
    double brief = 0;
    std::from_chars(text.data(), end, brief);
    const bool fits = std::abs(brief) <= (std::numeric_limits<float>::max)();
    return fits && static_cast<float>(brief) == value ? brief : value;
}

template <Sample T>
Json json_numbers(std::span<const T> values) {
    Json array = Json::array();
    for (const T value : values) array.push_back(json_number(value));
    return array;
}

template <Sample T>
Json json_columns(const Matrix<T>& matrix) {
    Json array = Json::array();
    for (Index i = 0; i < matrix.cols(); ++i) array.push_back(json_numbers(column_span(matrix, i)));
    return array;
}

inline Json json_codebooks(const EnvelopeCodebooks& pair) {
    return {{"sample_rate_hz", pair.sample_rate_hz},
            {"speech_lsf", json_columns(pair.speech.lsf)},
            {"noise_lsf", json_columns(pair.noise.lsf)}};
}

inline EnvelopeCodebooks read_codebooks(const JsonField& pair) {
    pair.allow_only({"sample_rate_hz", "speech_lsf", "noise_lsf"});
    return {.sample_rate_hz = pair["sample_rate_hz"].number(),
            .speech = {pair["speech_lsf"].columns<double>(limits::max_model_atoms)},
            .noise = {pair["noise_lsf"].columns<double>(limits::max_model_atoms)}};
}

inline Json json_basis(const Basis& basis) {
    return {{"sample_rate_hz", basis.sample_rate_hz}, {"atoms", json_columns(basis.atoms)}};
}

inline Basis read_basis(const JsonField& basis) {
    basis.allow_only({"sample_rate_hz", "atoms"});
    return {.sample_rate_hz = basis["sample_rate_hz"].number(),
            .atoms = basis["atoms"].columns<float>(limits::max_model_atoms)};
}

inline Json json_combiner(const CombinerWeights& combiner) {
    return {{"network", combiner_network}, {"weights", json_numbers<float>(combiner.values)}};
}

inline CombinerWeights read_combiner(const JsonField& combiner) {
    const JsonField network = combiner["network"];
    network.require(network.number() == combiner_network,
                    "is " + to_text(network.number()) + ", which this release does not know");
    combiner.allow_only({"network", "weights"});
    return {combiner["weights"].numbers<float>()};
}

inline void check_format(const Json& document) {
    if (!document.contains("format") || document["format"] != model_format_name) {
        fail(std::string(R"(not a model: "format" must be ")") + model_format_name + '"');
    }
    const JsonField field = JsonField(document)["format_version"];
    const double version = field.number();
    field.require(version >= 1 && version == std::floor(version), "must be a whole number from 1");
    field.require(version <= model_format_version,
                  "is " + to_text(version) + ", but this release reads up to " +
                      std::to_string(model_format_version) + ": the model needs a newer blanch");
}

}  // namespace detail

/// Reads and validates a model, or throws `Error`.
inline Model read_model(std::istream& in) {
    const detail::Json document = detail::read_bounded_json(in);
    detail::check_format(document);
    const detail::JsonField root(document);
    root.allow_only({"format", "format_version", "comment", "codebooks", "speech_basis",
                     "noise_basis", "combiner"});
    Model model;
    for (const detail::JsonField& pair : root["codebooks"].elements(limits::max_codebook_rates)) {
        model.codebooks.push_back(detail::read_codebooks(pair));
    }
    model.speech_basis = detail::read_basis(root["speech_basis"]);
    model.noise_basis = detail::read_basis(root["noise_basis"]);
    model.combiner =
        root.has("combiner") ? detail::read_combiner(root["combiner"]) : builtin_model()->combiner;
    return detail::validated(std::move(model));
}

/// As `read_model`; every error starts with the path.
inline Model load_model(const std::filesystem::path& path) {
    try {
        std::ifstream file(path, std::ios::binary);
        if (!file) fail(std::generic_category().message(errno));
        return read_model(file);
    } catch (const Error& error) {
        fail(path.string() + ": " + error.what());
    }
}

/// Writes a model that `read_model` gives back exactly; check the stream's state afterwards. The
/// built-in combiner is left out, so that the file follows its improvements in later releases.
inline void write_model(std::ostream& out, const Model& model) {
    detail::Checks().also(model.problem()).enforce();
    detail::Json document = {{"format", detail::model_format_name},
                             {"format_version", model_format_version}};
    for (const EnvelopeCodebooks& pair : model.codebooks) {
        document["codebooks"].push_back(detail::json_codebooks(pair));
    }
    document["speech_basis"] = detail::json_basis(model.speech_basis);
    document["noise_basis"] = detail::json_basis(model.noise_basis);
    if (model.combiner.values != builtin_model()->combiner.values) {
        document["combiner"] = detail::json_combiner(model.combiner);
    }
    out << document.dump() << '\n';
}

}  // namespace blanch
