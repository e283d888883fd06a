#include "peers.hpp"

// GCC 12 warns about its own AVX-512 headers when Eigen uses them.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <Eigen/Core>
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <type_traits>

#include "blanch/simd/denormals.hpp"

#ifdef BLANCH_HAS_LIBXSMM
#include <libxsmm.h>
#endif

#ifdef BLANCH_HAS_OPENBLAS
#include <cblas.h>
#include <strings.h>

// Exported by the builds of OpenBLAS that choose their kernel at run time.
extern "C" __attribute__((weak)) void gotoblas_dynamic_init();
extern "C" __attribute__((weak)) void gotoblas_dynamic_quit();
#endif

namespace blanch::bench {
namespace {

template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

enum class Transposed { neither, left, right };

/// Of a product that is `rows` x `columns`.
struct ProductShape {
    int rows;
    int columns;
    int depth;
    Transposed transposed;
};

/// Takes the left factor, the right factor and the result. Empty if a library lacks the shape.
template <class T>
using Product = std::function<void(const T*, const T*, T*)>;

struct EigenLibrary {
    static void prepare() {}

    template <class T>
    static Product<T> plan(ProductShape s) {
        return [s](const T* left, const T* right, T* result) {
            using In = Eigen::Map<const Dense<T>>;
            Eigen::Map<Dense<T>> out(result, s.rows, s.columns);
            if (s.transposed == Transposed::right) {
                out.noalias() =
                    In(left, s.rows, s.depth) * In(right, s.columns, s.depth).transpose();
                return;
            }
            const auto multiply = [&](const auto& a) {
                const In b(right, s.depth, s.columns);
                if (s.columns == 1) {
                    out.col(0).noalias() = a * b.col(0);
                } else {
                    out.noalias() = a * b;
                }
            };
            if (s.transposed == Transposed::left)
                return multiply(In(left, s.depth, s.rows).transpose());
            multiply(In(left, s.rows, s.depth));
        };
    }
};

#ifdef BLANCH_HAS_OPENBLAS
struct OpenBlasLibrary {
    /// Chooses the kernel for the instruction set of this file: OpenBLAS takes an old one on a
    /// processor newer than itself, or from the environment.
    static void prepare() {
#ifdef __AVX2__
#ifdef __AVX512F__
        const char* const kernel = "SkylakeX";
#else
        const char* const kernel = "Haswell";
#endif
        if (gotoblas_dynamic_init != nullptr && strcasecmp(openblas_get_corename(), kernel) != 0) {
            setenv("OPENBLAS_CORETYPE", kernel, 1);
            gotoblas_dynamic_quit();
            gotoblas_dynamic_init();
        }
#endif
    }

    template <class T>
    static Product<T> plan(ProductShape s) {
        const auto with = [s](auto gemv, auto gemm) {
            return [=](const T* a, const T* b, T* c) {
                const bool left = s.transposed == Transposed::left;
                const bool right = s.transposed == Transposed::right;
                const auto a_form = left ? CblasTrans : CblasNoTrans;
                const int a_rows = left ? s.depth : s.rows;
                if (s.columns == 1) {
                    gemv(CblasColMajor, a_form, a_rows, left ? s.rows : s.depth, 1, a, a_rows, b, 1,
                         0, c, 1);
                } else {
                    gemm(CblasColMajor, a_form, right ? CblasTrans : CblasNoTrans, s.rows,
                         s.columns, s.depth, 1, a, a_rows, b, right ? s.columns : s.depth, 0, c,
                         s.rows);
                }
            };
        };
        if constexpr (std::is_same_v<T, float>) {
            return with(cblas_sgemv, cblas_sgemm);
        } else {
            return with(cblas_dgemv, cblas_dgemm);
        }
    }
};
#endif

#ifdef BLANCH_HAS_LIBXSMM
struct XsmmLibrary {
    static void prepare() {}

    template <class T>
    static Product<T> plan(ProductShape s) {
        if (s.transposed == Transposed::left) return {};
        const bool right = s.transposed == Transposed::right;
        const libxsmm_mmfunction<T> kernel(
            right ? LIBXSMM_GEMM_FLAG_TRANS_B : LIBXSMM_GEMM_FLAG_NONE, s.rows, s.columns, s.depth,
            s.rows, right ? s.columns : s.depth, s.rows, T(1), T(0), LIBXSMM_PREFETCH_NONE);
        return kernel ? Product<T>(kernel) : Product<T>();
    }
};
#endif

/// The ways to arrange the products. Which is fastest depends on the library and the shape.
struct Layout {
    bool model_from_copy;  ///< The copy is the basis, stored transposed.
    bool sums_from_copy;
    bool joint_sums;  ///< One product gives both sums of the Itakura-Saito update.
};

template <class T>
class Solver {
public:
    Solver(const PeerProblem<T>& p, Layout layout, Product<T> (*plan)(ProductShape))
        : p_(p),
          layout_(layout),
          basis_(Eigen::Map<const Dense<T>>(p.basis_start, p.bins, p.atoms)),
          copy_(basis_.transpose()),
          ratios_(p.bins, 2 * p.frames),
          sums_(p.atoms, 2 * p.frames),
          basis_sums_(p.bins, p.atoms),
          inverse_totals_(basis_.colwise().sum().cwiseInverse().transpose()),
          model_(plan({p.bins, p.frames, p.atoms,
                       layout.model_from_copy ? Transposed::left : Transposed::neither})),
          project_(plan({p.atoms, layout.joint_sums ? 2 * p.frames : p.frames, p.bins,
                         layout.sums_from_copy ? Transposed::neither : Transposed::left})),
          correlate_(p.update_basis ? plan({p.bins, p.atoms, p.frames, Transposed::right})
                                    : model_) {}

    [[nodiscard]] bool is_possible() const { return model_ && project_ && correlate_; }

    void operator()(int iterations) {
        const detail::ScopedFlushDenormals flush;
        std::copy_n(p_.activations_start, p_.atoms * p_.frames, p_.activations);
        if (p_.update_basis) {
            std::copy_n(p_.basis_start, basis_.size(), basis_.data());
            refresh();
        }
        for (int i = 0; i < iterations; ++i) {
            if (p_.update_activations) update_activations();
            if (p_.update_basis) update_basis();
        }
        if (p_.update_basis) std::copy_n(basis_.data(), basis_.size(), p_.basis);
    }

private:
    using Flat = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>;
    using ConstFlat = Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, 1>>;

    void find_ratios() {
        const int size = p_.bins * p_.frames;
        Flat first(ratios_.data(), size);
        model_((layout_.model_from_copy ? copy_ : basis_).data(), p_.activations, first.data());
        if (p_.itakura_saito) {
            Flat second(first.data() + size, size);
            second = first.inverse();
            first = ConstFlat(p_.data, size) * second.square();
        } else {
            first = ConstFlat(p_.data, size) / first;
        }
    }

    void update_activations() {
        find_ratios();
        const T* const basis = (layout_.sums_from_copy ? copy_ : basis_).data();
        const int size = p_.atoms * p_.frames;
        project_(basis, ratios_.data(), sums_.data());
        if (p_.itakura_saito) {
            if (!layout_.joint_sums) project_(basis, &ratios_(0, p_.frames), &sums_(0, p_.frames));
            Flat(p_.activations, size) *=
                Flat(sums_.data(), size) / Flat(sums_.data() + size, size);
        } else {
            for (int t = 0; t < p_.frames; ++t) {
                Flat(p_.activations + Eigen::Index{t} * p_.atoms, p_.atoms) *=
                    sums_.col(t).array() * inverse_totals_;
            }
        }
    }

    void update_basis() {
        find_ratios();
        correlate_(ratios_.data(), p_.activations, basis_sums_.data());
        Flat totals(sums_.data(), p_.atoms);
        totals.setZero();
        for (Eigen::Index t = 0; t < p_.frames; ++t)
            totals += Flat(p_.activations + t * p_.atoms, p_.atoms);
        for (int j = 0; j < p_.atoms; ++j) {
            basis_.col(j).array() *= basis_sums_.col(j).array() * (1 / totals[j]);
        }
        refresh();
    }

    void refresh() {
        if (layout_.model_from_copy || (layout_.sums_from_copy && p_.update_activations)) {
            copy_ = basis_.transpose();
        }
        if (p_.update_activations)
            inverse_totals_ = basis_.colwise().sum().cwiseInverse().transpose();
    }

    PeerProblem<T> p_;
    Layout layout_;
    Dense<T> basis_;
    Dense<T> copy_;
    Dense<T> ratios_;
    Dense<T> sums_;
    Dense<T> basis_sums_;
    Eigen::Array<T, Eigen::Dynamic, 1> inverse_totals_;
    Product<T> model_;
    Product<T> project_;
    Product<T> correlate_;
};

/// Times every layout, and keeps the fastest.
template <class Library, class T>
PeerSolver fastest_solver(const PeerProblem<T>& problem) {
    using Clock = std::chrono::steady_clock;
    Library::prepare();
    std::vector<std::shared_ptr<Solver<T>>> solvers;
    for (unsigned bits = 0; bits < (problem.itakura_saito ? 8U : 4U); ++bits) {
        const Layout layout{(bits & 1U) != 0, (bits & 2U) != 0, (bits & 4U) != 0};
        auto solver = std::make_shared<Solver<T>>(problem, layout, Library::template plan<T>);
        if (solver->is_possible()) solvers.push_back(solver);
    }
    if (solvers.empty()) throw std::runtime_error("the library has no kernel for this shape");
    std::shared_ptr<Solver<T>> best;
    auto least = Clock::duration::max();
    for (int round = 0; round < 8; ++round) {
        for (const auto& solver : solvers) {
            (*solver)(1);
            const auto start = Clock::now();
            (*solver)(problem.frames == 1 ? 10 : 2);
            const auto time = Clock::now() - start;
            if (time < least) best = solver;
            least = std::min(least, time);
        }
    }
    return [best](int iterations) {
        Library::prepare();
        (*best)(iterations);
    };
}

template <class Library>
NmfPeer peer(const std::string& name, const std::string& version) {
    return {name, version, fastest_solver<Library, float>, fastest_solver<Library, double>};
}

}  // namespace

std::vector<NmfPeer> BLANCH_PEERS() {
    std::vector<NmfPeer> peers{peer<EigenLibrary>(
        "Eigen", std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) +
                     "." + std::to_string(EIGEN_MINOR_VERSION) + ", " +
                     std::to_string(8 * sizeof(Eigen::internal::packet_traits<float>::type)) +
                     "-bit vectors")};
#ifdef BLANCH_HAS_OPENBLAS
    openblas_set_num_threads(1);
    OpenBlasLibrary::prepare();
    peers.push_back(peer<OpenBlasLibrary>(
        "OpenBLAS", std::string(OPENBLAS_VERSION).substr(sizeof(" OpenBLAS")) + "with the " +
                        openblas_get_corename() + " kernel"));
#endif
#ifdef BLANCH_HAS_LIBXSMM
    libxsmm_init();
    peers.push_back(peer<XsmmLibrary>(
        "libxsmm", std::string(LIBXSMM_VERSION) + ", target " + libxsmm_get_target_arch()));
#endif
    return peers;
}

}  // namespace blanch::bench
