// judge: expect WA query-limit
// Moves the elements with real swaps while it partitions, which nearly doubles the queries.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <random>
#include <vector>

int n;
std::vector<int> twins;  // the lower of each pair 100k - 1, 100k that was left in any order
std::mt19937 rng(1);

int ask(char kind, int i, int j) {
    std::cout << kind << ' ' << i << ' ' << j << std::endl;
    int reply;
    if (!(std::cin >> reply) || (kind == 'S' && reply == 1)) std::exit(0);
    return reply;
}

int reach(int value) { return value + value / 99; }

void exchange(int a, int b) {
    if (a != b) ask('S', a, b);
}

// Orders the values low..high, given that all smaller ones are in order.
void quicksort(int low, int high) {
    if (low >= high) return;
    if (high == low + 1 && low % 100 == 99) return twins.push_back(low);

    // A narrow range would tie with its own pivot, so it takes a smaller value.
    int middle = (low + high - 1) / 2;
    bool narrow = low >= 100 && high - low <= low / 40 + 1;
    int pivot = narrow ? std::min(middle - middle / 100, low - 1) : low + rng() % (high - low + 1);

    int tied = low, above = high + 1;
    for (int next = low; next < above;) {
        int result = ask('C', next, pivot);
        if (result == 0) {
            ++next;
            continue;
        }
        int other = result < 0 ? tied++ : --above;
        exchange(next, other);
        if (pivot == other) pivot = next;
        if (result < 0) ++next;
    }
    if (narrow && above - 1 != reach(pivot)) {  // the pivot was the wrong one of two twins
        exchange(pivot, pivot % 100 == 99 ? pivot + 1 : pivot - 1);
    }
    quicksort(low, tied - 1);
    quicksort(tied, above - 1);
    quicksort(above, high);
}

int main() {
    std::ios::sync_with_stdio(false);
    std::cin >> n;
    quicksort(1, n);

    std::vector<int> doubtful;
    for (int twin : twins) {
        if (reach(twin) >= n) {
            doubtful.push_back(twin);
        } else if (ask('C', twin, reach(twin) + 1) == 0) {
            exchange(twin, twin + 1);
        }
    }
    ask('S', 1, 1);
    for (int round = 0; round < 2; ++round) {
        for (int twin : doubtful) ask('S', twin, twin + 1);
    }
}
