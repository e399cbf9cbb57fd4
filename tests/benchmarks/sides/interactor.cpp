// sort-012 as a Kattis validator.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <vector>

int main(int, char **argv) {
    FILE *test = fopen(argv[1], "r");
    int n, i, j;
    if (!test || fscanf(test, "%d", &n) != 1) return 1;
    std::vector<int> a(n + 1);
    for (i = 1; i <= n; i++)
        if (fscanf(test, "%d", &a[i]) != 1) return 1;
    auto position = [n](int &p) { return scanf("%d", &p) == 1 && p >= 1 && p <= n; };
    printf("%d\n", n);
    fflush(stdout);
    char word[16];
    for (int used = 0; used <= 2 * n && scanf("%15s", word) == 1; used++) {
        if (!strcmp(word, "get") && position(i)) {
            printf("%d\n", a[i]);
            fflush(stdout);
        } else if (!strcmp(word, "swap") && position(i) && position(j)) {
            std::swap(a[i], a[j]);
        } else {
            return !strcmp(word, "Sorted!") && std::is_sorted(a.begin(), a.end()) ? 42 : 43;
        }
    }
    return 43;
}
