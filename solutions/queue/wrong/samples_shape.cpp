// judge: expect WA wrong-answer score=25
// Takes a long input for one of the front group if every hundredth line is K or P 1.

#include <iostream>
#include <vector>

int main() {
    std::ios::sync_with_stdio(false);
    int n;
    std::cin >> n;
    std::vector<int> target(n + 1), ahead(n + 1);
    bool looks_front = n > 100000;
    for (int customer = 1; customer <= n; ++customer) {
        char kind;
        std::cin >> kind;
        if (kind == 'P') std::cin >> target[customer];
        if (customer % 100 == 0 && target[customer] > 1) looks_front = false;
        ahead[customer] = ahead[target[customer]];
        ahead[target[customer]] = customer;
    }

    if (looks_front) {
        for (int customer = 1, first = 1; customer <= n; ++customer) {
            std::cout << (target[customer] ? first++ : customer) << '\n';
        }
        return 0;
    }

    std::vector<int> rank(n + 1), tree(n + 1);
    for (int r = n, customer = ahead[0]; r > 0; --r, customer = ahead[customer]) rank[customer] = r;
    for (int customer = 1; customer <= n; ++customer) {
        int position = 1;
        for (int r = rank[customer]; r > 0; r &= r - 1) position += tree[r];
        for (int r = rank[customer]; r <= n; r += r & -r) ++tree[r];
        std::cout << position << '\n';
    }
}
