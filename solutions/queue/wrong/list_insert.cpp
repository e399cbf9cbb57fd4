// judge: expect TLE score=25
// Finds and inserts in a plain list, in O(N) a customer, with a shortcut for the front group.

#include <algorithm>
#include <iostream>
#include <vector>

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    int n;
    std::cin >> n;
    std::vector<int> targets(n + 1);
    for (int customer = 1; customer <= n; ++customer) {
        char kind;
        std::cin >> kind;
        if (kind == 'P') std::cin >> targets[customer];
    }

    if (*std::max_element(targets.begin(), targets.end()) <= 1) {
        for (int customer = 1, first = 1; customer <= n; ++customer) {
            std::cout << (targets[customer] ? first++ : customer) << '\n';
        }
        return 0;
    }

    std::vector<int> queue;
    for (int customer = 1; customer <= n; ++customer) {
        auto place = std::find(queue.begin(), queue.end(), targets[customer]);
        std::cout << place - queue.begin() + 1 << '\n';
        queue.insert(place, customer);
    }
}
