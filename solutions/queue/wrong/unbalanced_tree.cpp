// judge: expect TLE score=15
// A search tree that is never rebalanced, so each K makes one of its paths longer.

#include <iostream>
#include <vector>

struct Node {
    int parent = 0, left = 0, right = 0, left_size = 0;
};

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    int n;
    std::cin >> n;
    std::vector<Node> tree(n + 1);  // the root, node 0, stands for the end of the queue
    for (int customer = 1; customer <= n; ++customer) {
        char kind;
        int target = 0;
        std::cin >> kind;
        if (kind == 'P') std::cin >> target;

        int parent = target;
        int* link = &tree[parent].left;
        while (*link) {
            parent = *link;
            link = &tree[parent].right;
        }
        *link = customer;
        tree[customer].parent = parent;

        int position = 1;
        for (int node = customer; node != 0; node = tree[node].parent) {
            Node& above = tree[tree[node].parent];
            if (above.left == node) {
                ++above.left_size;
            } else {
                position += above.left_size + 1;
            }
        }
        std::cout << position << '\n';
    }
}
