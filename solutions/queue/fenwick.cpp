// Build the final order, then count for each customer the earlier arrivals who end up ahead.
//
// Stepping in never reorders those already waiting, so these are exactly the people who were
// ahead on arrival. A Fenwick tree over the final positions counts them in O(log N).

#include <iostream>
#include <vector>

class Fenwick {
public:
    explicit Fenwick(int size) : size_(size), tree_(size + 1) {}

    void insert(int rank) {
        for (; rank <= size_; rank += rank & -rank) ++tree_[rank];
    }

    int count_up_to(int rank) const {
        int count = 0;
        for (; rank > 0; rank &= rank - 1) count += tree_[rank];
        return count;
    }

private:
    int size_;
    std::vector<int> tree_;
};

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);

    int n;
    std::cin >> n;
    std::vector<int> ahead(n + 1);  // a linked list; customer 0 stands for the end of the queue
    for (int customer = 1; customer <= n; ++customer) {
        char kind;
        int target = 0;
        std::cin >> kind;
        if (kind == 'P') std::cin >> target;
        ahead[customer] = ahead[target];
        ahead[target] = customer;
    }

    std::vector<int> final_rank(n + 1);
    for (int rank = n, customer = ahead[0]; rank > 0; --rank, customer = ahead[customer]) {
        final_rank[customer] = rank;
    }

    Fenwick arrived(n);
    for (int customer = 1; customer <= n; ++customer) {
        arrived.insert(final_rank[customer]);
        std::cout << arrived.count_up_to(final_rank[customer]) << '\n';
    }
}
