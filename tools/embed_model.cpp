// Turns a model file into headers of the built-in model: its combiner if it has its own, and
// otherwise its codebooks and bases. Of several combiners it takes the mean, and names its header
// combiner_NAME.hpp.
//
//     embed_model NAME MODEL.json... include/blanch/models/generated

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "blanch/io/model_file.hpp"
#include "blanch/models/detail/embedded.hpp"
#include "generated_header.hpp"

namespace {

using blanch::detail::array_definition;
using blanch::detail::as_span;
using blanch::detail::to_text;
using blanch::detail::weights_definition;
using blanch::detail::write_header;

/// Six decimals of a radian are a few millihertz.
std::string lsf_literal(double lsf) { return to_text(std::round(lsf * 1e6) / 1e6); }

std::string atom_literal(float value) {
    return std::to_string(blanch::detail::to_short_float(value));
}

std::string codebook_definitions(const std::vector<blanch::EnvelopeCodebooks>& pairs) {
    std::string arrays;
    std::string table;
    const auto define = [&](const std::string& name, const blanch::Codebook& codebook) {
        arrays += array_definition("double", name, as_span(codebook.lsf), lsf_literal);
        table += ", {" + std::to_string(codebook.order()) + ", " + name + "}";
    };
    for (const blanch::EnvelopeCodebooks& pair : pairs) {
        const std::string suffix = std::to_string(std::lround(pair.sample_rate_hz));
        table += "    {" + to_text(pair.sample_rate_hz);
        define("speech_lsf_" + suffix, pair.speech);
        define("noise_lsf_" + suffix, pair.noise);
        table += "},\n";
    }
    return arrays + "inline constexpr std::array<EmbeddedCodebooks, " +
           std::to_string(pairs.size()) + "> codebooks{{\n" + table + "}};\n\n";
}

std::string basis_definition(const std::string& source, const blanch::Basis& basis) {
    const std::string atoms = source + "_atoms";
    return array_definition("std::uint16_t", atoms, as_span(basis.atoms), atom_literal) +
           "inline constexpr EmbeddedBasis " + source + "_basis{" + to_text(basis.sample_rate_hz) +
           ", {" + std::to_string(basis.atoms.rows()) + ", " + atoms + "}};\n\n";
}

void embed(const std::string& name, const blanch::Model& model,
           const std::filesystem::path& folder) {
    if (model.combiner.empty()) {
        write_header(folder / "codebooks.hpp", codebook_definitions(model.codebooks));
        write_header(folder / "bases.hpp", basis_definition("speech", model.speech_basis) +
                                               basis_definition("noise", model.noise_basis));
        return;
    }
    if (model.combiner.network == blanch::Network::format_1)
        blanch::fail("a format 1 combiner cannot be built in");
    const std::string array = "combiner_" + name;
    write_header(folder / (array + ".hpp"), weights_definition(array, model.combiner.values));
}

/// Short runs from one start differ by chance, and the mean of their weights generalises better
/// than most of them (M. Wortsman and others, "Model soups", 2022).
blanch::Model mean_of(std::span<char* const> paths) {
    blanch::Model mean = blanch::load_model(paths.front());
    std::vector<float>& weights = mean.combiner.values;
    for (const char* path : paths.subspan(1)) {
        const blanch::Model model = blanch::load_model(path);
        if (model.combiner.values.size() != weights.size() || model.signal != mean.signal)
            blanch::fail(std::string(path) + ": its network or signal is not the first model's");
        std::ranges::transform(weights, model.combiner.values, weights.begin(), std::plus());
    }
    for (float& weight : weights) weight /= static_cast<float>(paths.size());
    return mean;
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 4) blanch::fail("usage: embed_model NAME MODEL.json... FOLDER");
    embed(argv[1], mean_of({argv + 2, argv + argc - 1}), argv[argc - 1]);
} catch (const std::exception& error) {
    std::cerr << "embed_model: " << error.what() << '\n';
    return 1;
}
