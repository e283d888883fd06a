// A libFuzzer harness for the model reader; docs/development.md shows how to run it. Any input
// must either be refused with `Error`, or give a model that maps onto a stream and survives a round
// trip.

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include "blanch/io/model_file.hpp"
#include "blanch/lpc/ar_dictionary.hpp"
#include "blanch/models/basis_mapping.hpp"

namespace {

void require(bool holds) {
    if (!holds) std::abort();
}

void require_usable(const blanch::Matrix<float>& atoms) {
    require(atoms.allFinite() && atoms.minCoeff() > 0);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    std::istringstream in(std::string(data, data + size));
    blanch::Model model;
    try {
        model = blanch::read_model(in);
    } catch (const blanch::Error& error) {
        const std::string message = error.what();
        require(message.size() < 400 && message.find('\n') == std::string::npos);
        return 0;
    }
    const auto framing = blanch::Framing::for_rate(size % 2 == 0 ? 8000 : 44100);
    for (const blanch::EnvelopeCodebooks& pair : model.codebooks) {
        require_usable(blanch::ar_dictionary<float>(pair.speech, pair.sample_rate_hz, framing));
        require_usable(blanch::ar_dictionary<float>(pair.noise, pair.sample_rate_hz, framing));
    }
    require_usable(blanch::map_basis<float>(model.speech_basis, framing));
    require_usable(blanch::map_basis<float>(model.noise_basis, framing));
    std::istringstream written(blanch::model_text(model));
    require(blanch::model_text(blanch::read_model(written)) == written.str());
    return 0;
}
