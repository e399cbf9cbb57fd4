"""A sorting problem, and a quicksort whose worst case on n items is n(n-1)/2 comparisons."""

INTERACTOR = """
from judge import Index, Interactor, answer, generator, query

class Compare(Interactor):
    def interact(self, test):
        self.n = test.int()
        self.a = [0, *test.ints(self.n)]
        self.send(self.n)
        self.serve(limit=LIMIT)

    @query("?")
    def less(self, i: Index, j: Index) -> int:
        return int(self.a[i] < self.a[j])

    @answer("!")
    def finish(self) -> None:
        pass

@generator(max_size=20)
def uniform(rng, n):
    yield n
    yield rng.permutation(n)

LIMIT = 190
"""
QUICKSORT = r"""
#include <stdio.h>
int a[21];
void swap(int i, int j) { int kept = a[i]; a[i] = a[j]; a[j] = kept; }
void sort(int low, int high) {
    if (low >= high) return;
    swap((low + high) / 2, high);
    int next = low;
    for (int i = low, less; i < high; i++) {
        printf("? %d %d\n", a[i], a[high]);
        fflush(stdout);
        if (scanf("%d", &less) == 1 && less) swap(next++, i);
    }
    swap(next, high);
    sort(low, next - 1);
    sort(next + 1, high);
}
int main(void) {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    for (int i = 1; i <= n; i++) a[i] = i;
    sort(1, n);
    puts("!");
}
"""
