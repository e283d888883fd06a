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
inline constexpr int model_format_version = 2;

namespace detail {

inline constexpr const char* model_format_name = "blanch-model";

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

inline Json json_noise_print(const NoisePrint& print) {
    return {{"spectra", json_basis(print.spectra)},
            {"steadiness", json_numbers<float>(print.steadiness)},
            {"succession", json_columns(print.succession)},
            {"unrest", print.unrest},
            {"quiet_level", print.quiet_level ? Json(*print.quiet_level) : Json()}};
}

inline NoisePrint read_noise_print(const JsonField& print) {
    print.allow_only({"spectra", "steadiness", "succession", "unrest", "quiet_level"});
    const JsonField quiet_level = print["quiet_level"];
    return {
        .spectra = read_basis(print["spectra"]),
        .steadiness = print["steadiness"].numbers<float>(),
        .succession = print["succession"].columns<float>(limits::max_model_atoms + 1),
        .unrest = print["unrest"].number(),
        .quiet_level = quiet_level.is_null() ? std::nullopt : std::optional(quiet_level.number())};
}

inline Json json_combiner(const CombinerWeights& combiner) {
    return {{"network", static_cast<int>(combiner.network)},
            {"weights", json_numbers<float>(combiner.values)}};
}

inline CombinerWeights read_combiner(const JsonField& combiner, int version) {
    const JsonField network = combiner["network"];
    const double number = network.number();
    const int newest = static_cast<int>(version == 1 ? Network::format_1 : Network::fast);
    network.require(number >= 1 && number <= newest && number == std::floor(number),
                    "is " + to_text(number) + ", which this release does not know in format " +
                        std::to_string(version));
    combiner.allow_only({"network", "weights"});
    CombinerWeights weights{combiner["weights"].numbers<float>(),
                            static_cast<Network>(static_cast<int>(number))};
    combiner["weights"].require(!weights.values.empty(), "is empty");
    return weights;
}

/// Format 1 knew only speech, which binds a model only through its own combiner.
inline std::optional<Signal> read_signal(const JsonField& root, int version) {
    const bool has_combiner = root.has("combiner");
    if (version == 1) return has_combiner ? std::optional(Signal::speech) : std::nullopt;
    const JsonField field = root["signal"];
    if (field.is_null()) {
        field.require(!has_combiner, "must say what the combiner was made for");
        return std::nullopt;
    }
    const std::optional<Signal> signal = signal_named(field.text());
    field.require(signal.has_value(), R"(must be "speech", "anything" or null)");
    return signal;
}

inline int format_version_of(const Json& document) {
    if (!document.contains("format") || document["format"] != model_format_name) {
        fail(std::string(R"(not a model: "format" must be ")") + model_format_name + '"');
    }
    const JsonField field = JsonField(document)["format_version"];
    const double version = field.number();
    field.require(version >= 1 && version == std::floor(version), "must be a whole number from 1");
    field.require(version <= model_format_version,
                  "is " + to_text(version) + ", but this release reads up to " +
                      std::to_string(model_format_version) + ": the model needs a newer blanch");
    return static_cast<int>(version);
}

}  // namespace detail

/// Reads and validates a model, or throws `Error`.
inline Model read_model(std::istream& in) {
    const detail::Json document = detail::read_bounded_json(in);
    const int version = detail::format_version_of(document);
    const detail::JsonField root(document);
    root.allow_only({"format", "format_version", "comment", "signal", "codebooks", "speech_basis",
                     "noise_basis", "combiner", "noise_print"});
    for (const char* name : {"signal", "noise_print"}) {
        root.require(version > 1 || !root.has(name),
                     std::string("has the field \"") + name + "\", which format 1 lacks");
    }
    Model model;
    for (const detail::JsonField& pair : root["codebooks"].elements(limits::max_codebook_rates)) {
        model.codebooks.push_back(detail::read_codebooks(pair));
    }
    model.speech_basis = detail::read_basis(root["speech_basis"]);
    model.noise_basis = detail::read_basis(root["noise_basis"]);
    if (root.has("combiner")) model.combiner = detail::read_combiner(root["combiner"], version);
    if (root.has("noise_print")) model.noise_print = detail::read_noise_print(root["noise_print"]);
    model.signal = detail::read_signal(root, version);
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

/// A file's text, which `read_model` turns into the very same model. The built-in combiner is left
/// out, so that the file follows its improvements in later releases.
inline std::string model_text(const Model& model) {
    detail::Checks().also(model.problem()).enforce();
    detail::Json document = {{"format", detail::model_format_name},
                             {"format_version", model_format_version}};
    const bool has_own = !model.combiner.empty();
    document["signal"] = model.signal || has_own
                             ? detail::Json(name_of(model.signal.value_or(Signal::speech)))
                             : detail::Json();
    for (const EnvelopeCodebooks& pair : model.codebooks) {
        document["codebooks"].push_back(detail::json_codebooks(pair));
    }
    document["speech_basis"] = detail::json_basis(model.speech_basis);
    document["noise_basis"] = detail::json_basis(model.noise_basis);
    if (has_own) document["combiner"] = detail::json_combiner(model.combiner);
    if (model.noise_print) document["noise_print"] = detail::json_noise_print(*model.noise_print);
    return document.dump() + '\n';
}

/// Check the stream's state afterwards.
inline void write_model(std::ostream& out, const Model& model) { out << model_text(model); }

}  // namespace blanch
