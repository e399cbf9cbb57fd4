// Work out the value at every position with comparisons alone, then swap along the cycles.
//
// A cell is a known interval of values and the positions that hold them. Comparing a cell with
// any pivot cuts it into smaller intervals, and the sizes of the parts say which ones. The lowest
// cell is always cut first, so every smaller value is already placed and can serve as an exact
// pivot: a value p tells those up to reach(p) from those above it.
//
// reach() skips 100k - 1, so no smaller value separates the twins 100k - 1 and 100k. They are
// placed in either order and settled later by larger values, or failing that by trial swaps.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>
#include <set>
#include <vector>

using Cell = std::vector<int>;
using Parts = std::array<Cell, 3>;
enum Part { BELOW, TIED, ABOVE };

// Below this width, as a share of the lowest value, most of a cell ties with a pivot of its own.
constexpr double NARROW = 0.026;

int ask(char kind, int i, int j) {
    std::cout << kind << ' ' << i << ' ' << j << std::endl;
    int reply;
    if (!(std::cin >> reply)) std::exit(1);
    return reply;
}

int compare(int i, int j) { return ask('C', i, j); }

// Exits if the swap sorts the array.
void swap_positions(int i, int j) {
    if (ask('S', i, j) == 1) std::exit(0);
}

// The largest value that ties with this one.
int reach(int value) { return value + value / 99; }

int length(const Cell& cell) { return static_cast<int>(cell.size()); }

Parts three_way(const Cell& cell, int pivot) {
    Parts parts;
    for (int position : cell) {
        parts[TIED + (position == pivot ? 0 : compare(position, pivot))].push_back(position);
    }
    return parts;
}

// Quickselect, with ties taken as equal.
int rough_median(Cell cell) {
    for (int rank = length(cell) / 2;;) {
        int pivot = cell.front();
        auto [below, tied, above] = three_way(cell, pivot);
        if (rank < length(below)) {
            cell = below;
        } else if (rank < length(below) + length(tied)) {
            return pivot;
        } else {
            rank -= length(below) + length(tied);
            cell = above;
        }
    }
}

// The number of ties is known, so once a part is full the rest is free.
Parts cut_exactly(const Cell& cell, int pivot, int ties) {
    Parts parts;
    for (int position : cell) {
        bool is_tied = length(parts[TIED]) < ties &&
                       (length(parts[ABOVE]) == length(cell) - ties || !compare(position, pivot));
        parts[is_tied ? TIED : ABOVE].push_back(position);
    }
    return parts;
}

class Sorter {
public:
    explicit Sorter(int n) : n_(n) {}

    // The cell must hold the lowest values that are not placed yet.
    void place(const Cell& cell) {
        int low = length(where_);
        bool twins = length(cell) == 2 && low % 100 == 99;
        if (twins) unsettled_.insert(low);
        if (twins || length(cell) <= 1) {
            where_.insert(where_.end(), cell.begin(), cell.end());
        } else {
            for (const Cell& part : cut(cell, low)) place(part);
        }
    }

    void settle_remaining() {
        for (int twin : std::set<int>(unsettled_)) {
            int witness = reach(twin) + 1;  // ties with the upper twin only
            if (witness <= n_) settle(twin, compare(where_[twin], where_[witness]) != 0);
        }
    }

    void rearrange() const {
        std::vector<int> value_at(n_ + 1);
        for (int value = 1; value <= n_; ++value) value_at[where_[value]] = value;
        for (int position = 1; position <= n_; ++position) {
            while (value_at[position] != position) {
                int value = value_at[position];
                swap_positions(position, value);
                std::swap(value_at[position], value_at[value]);
            }
        }
        swap_positions(1, 1);  // an array that was sorted from the start still needs a swap

        // At most two pairs are left, and flipping them in turn visits all their orders.
        for (int round = 0; round < 2; ++round) {
            for (int twin : unsettled_) swap_positions(twin, twin + 1);
        }
    }

private:
    Parts cut(Cell cell, int low) {
        // std::shuffle differs between standard libraries, and the queries should not.
        for (int i = 1; i < length(cell); ++i) std::swap(cell[i], cell[rng_() % (i + 1)]);

        // Values under 100 have no smaller value in reach, but they hardly tie either.
        if (low < 100 || length(cell) > NARROW * low + 2) {
            int samples = static_cast<int>(std::sqrt(length(cell)) / 2) | 1;
            return three_way(cell, rough_median(Cell(cell.begin(), cell.begin() + samples)));
        }

        int middle = low + length(cell) / 2 - 1;
        int pivot = std::min(middle - middle / 100, low - 1);  // the first to reach it, if placed
        for (int twin : {pivot - 1, pivot}) {
            if (unsettled_.count(twin)) return cut_and_settle(cell, low, twin);
        }
        return cut_exactly(cell, where_[pivot], reach(pivot) - low + 1);
    }

    // Cuts with one of two twins. The number of ties shows which one it was.
    Parts cut_and_settle(const Cell& cell, int low, int twin) {
        Parts parts = three_way(cell, where_[twin]);
        settle(twin, length(parts[TIED]) == std::max(reach(twin) - low + 1, 0));
        return parts;
    }

    void settle(int twin, bool guessed_right) {
        unsettled_.erase(twin);
        if (!guessed_right) std::swap(where_[twin], where_[twin + 1]);
    }

    int n_;
    std::mt19937 rng_{1};
    std::vector<int> where_{0};  // where_[v] is the position of v, for each value placed so far
    std::set<int> unsettled_;    // the lower twin of each pair placed by guess
};

int main() {
    std::ios::sync_with_stdio(false);
    int n;
    std::cin >> n;
    Cell everything(n);
    std::iota(everything.begin(), everything.end(), 1);

    Sorter sorter(n);
    sorter.place(everything);
    sorter.settle_remaining();
    sorter.rearrange();
}
