// generator N SPOILERS SEED: rivals from two hidden teams, and SPOILERS pairs from within one.
#include <cstdio>
#include <random>
#include <string>

int main(int, char* argv[]) {
    int n = std::stoi(argv[1]), spoilers = std::stoi(argv[2]);
    std::mt19937 rng(std::stoul(argv[3]));  // the same numbers with every compiler
    std::printf("%d %d\n", n, 2 * n + spoilers);
    for (int left = 2 * n + spoilers; left > 0;) {
        int a = rng() % n, b = rng() % n;
        if (a == b || (a % 2 == b % 2) != (left <= spoilers)) continue;
        std::printf("%d %d\n", a + 1, b + 1);
        left--;
    }
}
