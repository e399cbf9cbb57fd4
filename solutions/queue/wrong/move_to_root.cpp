// judge: expect TLE score=25
// A splay tree with single rotations only. Random input keeps it shallow; a sweep does not.

#include <cstdio>

constexpr int MOST = 350001;
int child[MOST][2], parent[MOST], size[MOST];

void attach(int above, int side, int below) {
    child[above][side] = below;
    parent[below] = above;
    if (above) size[above] = size[child[above][0]] + size[child[above][1]] + 1;
}

void rotate(int node) {
    int above = parent[node], top = parent[above], side = child[above][1] == node;
    attach(above, side, child[node][!side]);
    attach(node, !side, above);
    attach(top, child[top][1] == above, node);
}

int main() {
    int n, x;
    char kind;
    if (std::scanf("%d", &n) != 1) return 1;
    for (int customer = 1; customer <= n && std::scanf(" %c", &kind) == 1; ++customer) {
        if (kind == 'P' && std::scanf("%d", &x) == 1) {
            while (parent[x]) rotate(x);
            attach(customer, 0, child[x][0]);
            attach(x, 0, 0);
            attach(customer, 1, x);
        } else {
            attach(customer, 0, customer - 1);  // the last arrival is always the root
        }
        std::printf("%d\n", size[child[customer][0]] + 1);
    }
}
