// Read everything, then make the fewest swaps possible: at most N + floor(2N/3) queries.

#include <algorithm>
#include <iostream>
#include <vector>

int get(int i) {
    std::cout << "get " << i << std::endl;
    int value = 0;
    std::cin >> value;
    return value;
}

// There is no reply to wait for, so no flush.
void swap(int i, int j) { std::cout << "swap " << i << ' ' << j << '\n'; }

int pop(std::vector<int>& positions) {
    int last = positions.back();
    positions.pop_back();
    return last;
}

int main() {
    std::ios::sync_with_stdio(false);
    int n;
    std::cin >> n;
    std::vector<int> values(n);
    for (int i = 0; i < n; ++i) values[i] = get(i + 1);
    std::vector<int> sorted = values;
    std::sort(sorted.begin(), sorted.end());

    // places[has][needs] lists the positions that hold one value and should hold the other.
    std::vector<int> places[3][3];
    for (int i = 0; i < n; ++i) places[values[i]][sorted[i]].push_back(i + 1);

    for (int a = 0; a < 3; ++a) {
        for (int b = a + 1; b < 3; ++b) {
            while (!places[a][b].empty() && !places[b][a].empty()) {
                swap(pop(places[a][b]), pop(places[b][a]));
            }
        }
    }

    // What is left forms cycles of three, which all turn the same way.
    for (int b : {1, 2}) {
        int c = 3 - b;
        while (!places[0][b].empty()) {
            int i = pop(places[0][b]), j = pop(places[b][c]), k = pop(places[c][0]);
            swap(i, j);
            swap(j, k);
        }
    }
    std::cout << "Sorted!\n";
}
