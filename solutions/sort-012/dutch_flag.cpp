// The Dutch national flag method: one get and at most one swap for each value.

#include <iostream>

int get(int i) {
    std::cout << "get " << i << std::endl;
    int value = 0;
    std::cin >> value;
    return value;
}

// There is no reply to wait for, so no flush.
void swap(int i, int j) { std::cout << "swap " << i << ' ' << j << '\n'; }

int main() {
    std::ios::sync_with_stdio(false);
    int n;
    std::cin >> n;

    // The 0s are before low, the 1s from low up to middle, and the 2s after high.
    int low = 1, middle = 1, high = n;
    while (middle <= high) {
        int value = get(middle);
        if (value == 0) {
            swap(low++, middle++);
        } else if (value == 1) {
            ++middle;
        } else {
            swap(middle, high--);
        }
    }
    std::cout << "Sorted!\n";
}
