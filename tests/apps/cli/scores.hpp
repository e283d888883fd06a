#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "apps/cli/files.hpp"
#include "evaluate/results.hpp"

namespace blanch::test {

/// The mean of a column of `blanch evaluate --csv out.csv` over a method's rows: all of them, or
/// those of one noise (in quotes) or SNR.
inline double mean_of(const std::string& method, const std::string& column,
                      const std::string& noise_or_snr = "") {
    const auto rows = read_csv("out.csv");
    const CsvRow& header = rows.at(0);
    const auto index = static_cast<std::size_t>(std::ranges::find(header, column) - header.begin());
    std::vector<double> values;
    for (const CsvRow& row : rows) {
        const bool wanted =
            noise_or_snr.empty() || row[2] == noise_or_snr || row[3] == noise_or_snr;
        if (row[0] == method && wanted) values.push_back(std::stod(row.at(index)));
    }
    return cli::summarise(values).value().mean;
}

}  // namespace blanch::test
