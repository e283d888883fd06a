#include "support/golden.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <limits>
#include <sstream>
#include <stdexcept>

namespace blanch::test {
namespace {

std::ifstream open_golden(const std::string& name) {
    std::ifstream file(shared_path("golden") / name, std::ios::binary);
    if (!file) throw std::runtime_error("cannot open the golden file " + name);
    return file;
}

}  // namespace

std::filesystem::path shared_path(const std::string& relative) {
    return std::filesystem::path(BLANCH_SHARED_DIR) / relative;
}

Matrix<double> golden_columns(const std::string& name) {
    std::ifstream file = open_golden(name);
    std::vector<double> values;
    Index lines = 0;
    for (std::string line; std::getline(file, line); ++lines) {
        std::istringstream cells(line);
        for (std::string cell; std::getline(cells, cell, ',');) {
            values.push_back(std::strtod(cell.c_str(), nullptr));
        }
    }
    if (lines == 0) throw std::runtime_error("the golden file " + name + " is empty");
    return Eigen::Map<Matrix<double>>(values.data(), std::ssize(values) / lines, lines);
}

std::vector<double> golden_samples(const std::string& name) {
    std::ifstream file = open_golden(name);
    file.ignore(44);
    std::vector<double> samples;
    for (std::int16_t sample = 0; file.read(reinterpret_cast<char*>(&sample), sizeof(sample));) {
        samples.push_back(sample / 32768.0);
    }
    return samples;
}

double largest_relative_error(const Matrix<double>& actual, const Matrix<double>& expected) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) return infinity;
    double largest = 0;
    for (Index i = 0; i < actual.size(); ++i) {
        if (actual(i) == expected(i)) continue;
        const double error = std::abs(actual(i) / expected(i) - 1);
        if (std::isnan(error)) return infinity;
        largest = std::max(largest, error);
    }
    return largest;
}

}  // namespace blanch::test
