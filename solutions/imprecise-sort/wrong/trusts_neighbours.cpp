// judge: expect WA early-exit
// Takes a long array for sorted if no value is above the next, but neighbours tie from 99 on.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

int n;
std::vector<int> where;  // where[v] ends as the position of the value v
std::vector<int> twins;  // the lower of each pair 100k - 1, 100k that was left in any order
std::mt19937 rng(1);

int ask(char kind, int i, int j) {
    std::cout << kind << ' ' << i << ' ' << j << std::endl;
    int reply;
    if (!(std::cin >> reply) || (kind == 'S' && reply == 1)) std::exit(0);
    return reply;
}

int reach(int value) { return value + value / 99; }

void exchange(int a, int b) { std::swap(where[a], where[b]); }

// Orders the values low..high, given that all smaller ones are in order.
void quicksort(int low, int high) {
    if (low >= high) return;
    if (high == low + 1 && low % 100 == 99) return twins.push_back(low);

    // A narrow range would tie with its own pivot, so it takes a smaller value.
    int middle = (low + high - 1) / 2;
    bool narrow = low >= 100 && high - low <= low / 40 + 1;
    int pivot = narrow ? std::min(middle - middle / 100, low - 1) : low + rng() % (high - low + 1);
    int pivot_position = where[pivot];

    int tied = low, above = high + 1;
    for (int next = low; next < above;) {
        int result = ask('C', where[next], pivot_position);
        if (result < 0) exchange(tied++, next++);
        if (result == 0) ++next;
        if (result > 0) exchange(next, --above);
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
    int rising = 1;
    while (n > 8000 && rising < n && ask('C', rising, rising + 1) <= 0) ++rising;
    if (rising == n) return ask('S', 1, 1);

    where.resize(n + 1);
    std::iota(where.begin(), where.end(), 0);
    quicksort(1, n);

    std::vector<int> doubtful;
    for (int twin : twins) {
        if (reach(twin) >= n) {
            doubtful.push_back(twin);
        } else if (ask('C', where[twin], where[reach(twin) + 1]) == 0) {
            exchange(twin, twin + 1);
        }
    }

    std::vector<int> value_at(n + 1);
    for (int value = 1; value <= n; ++value) value_at[where[value]] = value;
    for (int position = 1; position <= n; ++position) {
        while (value_at[position] != position) {
            ask('S', position, value_at[position]);
            std::swap(value_at[position], value_at[value_at[position]]);
        }
    }
    ask('S', 1, 1);
    for (int round = 0; round < 2; ++round) {
        for (int twin : doubtful) ask('S', twin, twin + 1);
    }
}
